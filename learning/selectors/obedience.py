"""How well rules and norms are obeyed, as their guards have counted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum

from learning.capture.redact import redact
from learning.guards.backtest import Breach, Findings, backtest
from learning.guards.watch import LEVELS
from learning.guards.wording import in_plain_words
from learning.models import Event, Guard, GuardTally, Rule, Signal, Workspace
from learning.selectors.actions import acted_sessions
from learning.selectors.guards import Instruction, guards_in_force

MOST_INTERRUPTIONS = 5  # a session, for a guard that rises by itself
EXAMPLES = 5
WEEKS = 16
SESSIONS_FOR_EXAMPLES = 50


@dataclass(frozen=True)
class Counts:
    sessions: int = 0
    occasions: int = 0
    breaches: int = 0
    caught: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(**{name: value + getattr(other, name) for name, value in asdict(self).items()})

    @property
    def kept(self) -> int:
        return self.occasions - self.breaches - self.caught

    @property
    def percent_broken(self) -> int:
        return round(100 * self.breaches / self.occasions) if self.occasions else 0

    @property
    def noisy(self) -> bool:
        return self.breaches + self.caught > MOST_INTERRUPTIONS * self.sessions


@dataclass
class Standing:
    """One instruction with its guards. `before` is the backtest, and `since` the sessions that ran under it."""

    code: str
    text: str
    guards: list[Guard] = field(default_factory=list)
    before: Counts = Counts()
    since: Counts = Counts()

    @property
    def total(self) -> Counts:
        return self.before + self.since

    @property
    def level(self) -> str:
        return max((guard.level for guard in self.guards), key=LEVELS.index)


def counts_of(guards: Iterable[Guard]) -> dict[tuple[int, bool], Counts]:
    """By the guard's primary key, and whether the sessions ran under it."""
    sums = {f"all_{name}": Sum(name) for name in ("occasions", "breaches", "caught")}
    rows = GuardTally.objects.filter(guard__in=guards).values_list("guard", "live").annotate(n=Count("pk"), **sums)
    return defaultdict(Counts, {(guard, live): Counts(*figures) for guard, live, *figures in rows})


def counts_by_week(guards: Iterable[Guard]) -> dict[date, Counts]:
    """By each week's Monday, for the latest weeks in which they applied."""
    weeks: dict[date, Counts] = defaultdict(Counts)
    for at, *figures in GuardTally.objects.filter(guard__in=guards).values_list(
        "at", "occasions", "breaches", "caught"
    ):
        day = at.astimezone().date()
        weeks[day - timedelta(days=day.weekday())] += Counts(1, *figures)
    return dict(sorted(weeks.items())[-WEEKS:])


def signal_tallies(rules: QuerySet[Rule]) -> dict[int, tuple[int, int]]:
    """For rules without a guard: the sessions that followed each, of those in which it applied."""
    uses = Signal.objects.filter(rule__in=rules).exclude(satisfied=None).values_list("rule")
    counted = uses.annotate(kept=Count("pk", filter=Q(satisfied=True)), uses=Count("pk"))
    return {rule: (kept, total) for rule, kept, total in counted}


def standings(guards: Iterable[Guard]) -> list[Standing]:
    """The most broken first."""
    guards = list(guards)
    counts, found = counts_of(guards), dict[str, Standing]()
    for guard in guards:
        standing = found.setdefault(guard.code, Standing(guard.code, (guard.rule or guard).text))
        standing.guards.append(guard)
        standing.before += counts[guard.pk, False]
        standing.since += counts[guard.pk, True]
    return sorted(found.values(), key=lambda one: (-one.total.breaches, -one.total.occasions, one.code))


def breaches_of(
    workspace: Workspace, guards: Sequence[Guard], *, sessions: int = SESSIONS_FOR_EXAMPLES
) -> list[Breach]:
    """Those of the latest sessions whose actions are still stored, newest first."""
    broken = GuardTally.objects.filter(guard__in=guards, breaches__gt=0).order_by("-at")
    acted = list(acted_sessions(workspace, set(broken.values_list("session", flat=True)[:sessions])))
    found = [breach for guard in guards for breach in backtest(guard.definition, acted).found]
    return sorted(found, key=lambda breach: -breach.action.at)


def complained_of(instruction: Instruction, breaches: Sequence[Breach]) -> int:
    """A complaint is an event behind the instruction. It is about the last breach before it in its session."""
    if instruction.rule:
        events = instruction.rule.evidence.all()
    else:
        asked = instruction.workspace.proposals.filter(kind="reinforce", findings__covered__icontains=instruction.text)
        events = Event.objects.filter(proposals__in=asked)
    noticed = set()
    for session, at in events.filter(session__in={one.action.session for one in breaches}).values_list("session", "at"):
        earlier = [one.action for one in breaches if one.action.session == session and one.action.at <= at.timestamp()]
        noticed |= {(session, max(earlier, key=lambda action: action.at).id)} if earlier else set()
    return len(noticed)


def examples_json(breaches: Iterable[Breach], most: int = EXAMPLES) -> list[dict[str, str]]:
    """The newest, each text once."""
    examples: dict[str, dict[str, str]] = {}
    for one in sorted(breaches, key=lambda breach: -breach.action.at):
        if len(examples) < most and one.shown not in examples:
            at = datetime.fromtimestamp(one.action.at, UTC).astimezone().isoformat(timespec="seconds")
            examples[one.shown] = {"session": one.action.session, "at": at, "text": redact(one.shown)}
    return list(examples.values())


def findings_json(findings: Sequence[Findings], most: int = EXAMPLES) -> dict[str, Any]:
    return {
        "occasions": sum(one.occasions for one in findings),
        "breaches": sum(one.breaches for one in findings),
        "examples": examples_json([breach for one in findings for breach in one.found], most),
        "noisy": any(one.interruptions > MOST_INTERRUPTIONS for one in findings),
    }


def guards_json(workspace: Workspace) -> list[dict[str, Any]]:
    guards = list(guards_in_force(workspace))
    counts = counts_of(guards)
    return [
        {
            "rule": guard.code,
            "text": (guard.rule or guard).text,
            "level": guard.level,
            "guard": guard.definition,
            "words": in_plain_words(guard.definition).in_language(workspace.profile.language),
            "source": guard.source,
            **asdict(counts[guard.pk, False] + counts[guard.pk, True]),
            "backtest": asdict(counts[guard.pk, False]),
        }
        for guard in guards
    ]
