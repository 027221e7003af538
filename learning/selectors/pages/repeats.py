"""How often, per session, the person asked for something that they had asked for in an earlier session."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from learning.models import Event, Rule, Session

LATEST_SESSIONS = 200  # bounds the work, whatever the length of the history
DAILY_UP_TO_DAYS = 21


@dataclass(frozen=True)
class Period:
    start: date
    end: date  # the first day after it
    sessions: int
    repeats: int
    despite_a_rule: int = 0  # of the repeats, those whose session had a rule or an instruction for it

    @property
    def rate(self) -> float:
        return round(self.repeats / self.sessions, 2)


def repeats_by_period(
    sessions: QuerySet[Session], events: QuerySet[Event], in_spite: Collection[int] = ()
) -> list[Period]:
    """Days, or weeks when the latest sessions span more than three; those without a session are left out.

    `in_spite` are the events that asked for what one of the person's own instructions said by then.
    """
    latest = sessions.order_by("-started_at").values_list("key", "started_at", "historical")[:LATEST_SESSIONS]
    starts, imported = {key: at for key, at, _ in latest}, {key for key, _, historical in latest if historical}
    days = {key: started.astimezone().date() for key, started in starts.items()}
    if not days:
        return []
    earlier = Event.objects.filter(intent=OuterRef("intent"), at__lt=OuterRef("at")).exclude(
        session=OuterRef("session")
    )
    repeats = events.filter(Exists(earlier), session__in=days).exclude(src="mentor")
    # A rule that a replay learned has a date in the past, but no session of that past was given it.
    rules = Rule.objects.filter(intent=OuterRef("intent")).annotate(given=Coalesce("delivered_at", "created_at"))
    ruled = Subquery(rules.order_by("given").values("given")[:1])
    asked = [
        (key, pk in in_spite or bool(given and given < starts[key] and key not in imported))
        for pk, key, given in repeats.values_list("pk", "session", ruled)
    ]

    last = max(days.values())
    length = 1 if (last - min(days.values())).days <= DAILY_UP_TO_DAYS else 7
    # Weeks are counted back from the last day, so that the latest one is never a stub.
    periods_ago = {key: (last - day).days // length for key, day in days.items()}
    repeat_counts = Counter(periods_ago[key] for key, _ in asked)
    ruled_counts = Counter(periods_ago[key] for key, had_rule in asked if had_rule)
    return [
        Period(
            start=last - timedelta(days=(ago + 1) * length - 1),
            end=last - timedelta(days=ago * length - 1),
            sessions=count,
            repeats=repeat_counts[ago],
            despite_a_rule=ruled_counts[ago],
        )
        for ago, count in sorted(Counter(periods_ago.values()).items(), reverse=True)
    ]
