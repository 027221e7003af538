"""What is enforced and what it has caught, for a person who never opens the dashboard."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import F, Q, QuerySet

from learning import clock
from learning.agents.local.names import GUARDED, STOPPED, UNGUARDED
from learning.engine.facts import ACTIVE
from learning.guards.fields import LEVELS
from learning.guards.wording import LEVEL_NAMES
from learning.models import GuardTally, Workspace
from learning.models.prepared import prepared
from learning.selectors.guards import guards_for, guards_in_force
from learning.selectors.personal import rules_in_force
from smlearn_base.words import Words

REFUSING = LEVELS[LEVELS.index("remind") :]
WEEK = timedelta(days=7)


@dataclass(frozen=True)
class Enforced:
    """A rule or an instruction with a guard that refuses."""

    id: str
    text: str
    level: str  # of its strictest guard
    caught: int  # calls and turns' ends that were refused, and did not go through afterwards
    last_caught: datetime | None

    @property
    def words(self) -> Words:
        record = Words("nothing refused in a finished turn")
        if self.last_caught:
            day = self.last_caught.astimezone().date()
            record = Words("refused {count:time|times}, last on {day}", count=self.caught, day=day)
        level = LEVEL_NAMES[self.level]
        return Words("{id} [{level}] {text} ({record})", id=self.id, level=level, text=self.text, record=record)


def enforced_in(workspace: Workspace, *, person: str = "") -> list[Enforced]:
    """What has caught most comes first."""
    refusing = prepared(lambda its, who: guards_for(its, who).filter(level__in=REFUSING), workspace, person)
    strictest = {guard.code: guard for guard in sorted(refusing, key=lambda guard: LEVELS.index(guard.level))}
    catches = defaultdict(list)
    for code, at, count in prepared(_catches, workspace, person) if strictest else ():
        catches[code].append((at, count))
    found = [
        Enforced(
            code,
            " ".join((guard.rule or guard).text.split()),
            guard.level,
            sum(count for _, count in catches[code]),
            max((at for at, _ in catches[code]), default=None),
        )
        for code, guard in strictest.items()
    ]
    return sorted(found, key=lambda one: (-one.caught, one.id))


def is_enforced(workspace: Workspace, codes: list[str]) -> bool:
    return guards_in_force(workspace).filter(code__in=codes, level__in=REFUSING).exists()


def week_facts(workspace: Workspace, *, person: str = "") -> dict[str, list[list[float]]]:
    """Each as its time and a count."""
    since = clock.now() - WEEK
    begun = prepared(lambda its, who: _rules(its, who).order_by("pk").values_list("in_force_at"), workspace, person)
    waiting = prepared(
        lambda its, who: its.proposals.filter(status="open", person__in=("", who)).values("pk"), workspace, person
    )
    ever_caught = prepared(lambda its, who: _catches(its, who)[:1], workspace, person)
    caught = _catches(workspace, person).filter(at__gt=since) if ever_caught else ()
    return {
        "learned": [[at.timestamp(), 1] for (at,) in begun if at > since],
        "caught": [[at.timestamp(), count] for _, at, count in caught],
        "waiting": [[0, len(waiting)]],
    }


def names_of(workspace: Workspace, *, person: str = "") -> dict[str, list[str]]:
    """What the person can name by its words in chat."""

    def texts(select: Callable[[Workspace, str], QuerySet[Any]]) -> list[tuple[str, str]]:
        return prepared(lambda rows, its, who: rows(its, who).values_list("code", "text"), select, workspace, person)

    states = [(_stopped, STOPPED), (_rules, UNGUARDED), *([] if person else [(_written, UNGUARDED)])]
    names = {code: [text, state] for select, state in states for code, text in texts(select)}
    for code, text in texts(guards_for):
        names[code] = [names.get(code, [text])[0], GUARDED]
    return dict(sorted(names.items()))


def _rules(workspace: Workspace, person: str) -> QuerySet[Any]:
    return rules_in_force(workspace).filter(person__in=("", person))


def _stopped(workspace: Workspace, person: str) -> QuerySet[Any]:
    theirs = workspace.rules.filter(person__in=("", person))
    return theirs.exclude(Q(status__in=ACTIVE) | Q(retire_reason="upstreamed"))


def _written(workspace: Workspace, person: str) -> QuerySet[Any]:
    return workspace.instructions.filter(gone=False)


def _catches(workspace: Workspace, person: str) -> "QuerySet[GuardTally, tuple[str, datetime, int]]":
    """In this person's sessions here. A personal rule's guard has tallies from other workspaces too."""
    sessions = workspace.sessions.filter(person=person).values("key")
    tallies = GuardTally.objects.filter(session__in=sessions, hooked=True, caught__gt=F("twice_caught"))
    return tallies.order_by("pk").values_list("guard__code", "at", F("caught") - F("twice_caught"))
