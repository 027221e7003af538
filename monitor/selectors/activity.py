"""What the log holds, counted by the database. Each function makes one query."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date

from django.db.models import Avg, Count, F, Q, QuerySet, Value
from django.db.models.functions import Floor, Least, TruncDate

from monitor.models import LoggedDecision
from monitor.policy import Verdict
from monitor.report import MOST_PERIODS, Counted, period_start
from monitor.selectors.outcomes import counted
from monitor.values import EDGE_TOLERANCE, LEARNER_DOMAIN, domain_key
from smlearn_base.shares import wilson_interval

NOVELTY_BANDS = 5
Decisions = QuerySet[LoggedDecision]


@dataclass(frozen=True)
class Alarms:
    """Overconfidence in a group of decisions: as alarms, and as the gap that outcomes showed."""

    label: str
    decisions: int
    alarms: int
    outcomes: int
    rights: int
    confidence: float | None

    @property
    def share(self) -> float:
        return self.alarms / self.decisions

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.alarms, self.decisions)

    @property
    def gap(self) -> float | None:
        return None if self.confidence is None else self.confidence - self.rights / self.outcomes


def decisions_in(scope: str, domain: str = "") -> Decisions:
    """Stated confidences. Without a domain, all but the learner's, whose confidence is not the agent's."""
    decisions = LoggedDecision.objects.filter(domain__scope=scope, domain__inferred=False)
    return decisions.filter(domain__key=domain_key(domain)) if domain else decisions.exclude(domain__key=LEARNER_DOMAIN)


def outcomes_counted(decisions: Decisions) -> list[Counted]:
    return [Counted(*row) for row in counted(decisions.annotate(day=TruncDate("at")), "domain__name", "day")]


def verdicts_by_period(decisions: Decisions) -> dict[date, Counter[str]]:
    rows = list(decisions.exclude(verdict="").values_list(TruncDate("at"), "verdict").annotate(n=Count("pk")))
    start_of = period_start({day for day, _verdict, _n in rows})
    periods: dict[date, Counter[str]] = defaultdict(Counter)
    for day, verdict, n in rows:
        periods[start_of(day)][verdict] += n
    return dict(sorted(periods.items())[-MOST_PERIODS:])


def alarms_by_domain(decisions: Decisions) -> list[Alarms]:
    groups = [Alarms(*row) for row in _alarms(decisions, "domain__name")]
    return sorted(groups, key=lambda group: (-group.alarms, -group.decisions, group.label))


def alarms_by_novelty(decisions: Decisions) -> list[Alarms]:
    band = Least(Floor(F("novelty") * NOVELTY_BANDS + EDGE_TOLERANCE), Value(NOVELTY_BANDS - 1.0))
    rows = _alarms(decisions.filter(novelty__isnull=False).annotate(band=band), "band").order_by("band")
    return [Alarms(f"{band / NOVELTY_BANDS:.1f}–{(band + 1) / NOVELTY_BANDS:.1f}", *rest) for band, *rest in rows]


def _alarms(decisions: QuerySet, group: str) -> QuerySet:
    judged = Q(correct__isnull=False, confidence__isnull=False)
    groups = decisions.exclude(verdict="").values_list(group)
    return groups.annotate(
        n=Count("pk"),
        alarms=Count("pk", filter=Q(verdict=Verdict.OVERCONFIDENT.value)),
        judged=Count("pk", filter=judged),
        rights=Count("pk", filter=judged & Q(correct=True)),
        stated=Avg("confidence", filter=judged),
    )
