"""Every breach of a rule or an instruction, as the stored actions show it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from learning.guards.backtest import Breach, played
from learning.selectors.actions import acted_sessions
from learning.selectors.instructions.sessions import SINCE
from learning.selectors.instructions.standings import Standing
from smlearn_base.digests import digest_of
from smlearn_base.words import Words

ID_CHARACTERS = 8


@dataclass
class Listed:
    breach: Breach
    guards: dict[str, int]  # the key and the number of each guard that it breaks
    counts: bool  # false in a session that did not have the rule, or is not known to have had it
    false_alarm: bool

    @property
    def place(self) -> list[str]:
        return [self.breach.action.session, self.breach.action.id]

    @property
    def id(self) -> str:
        return digest_of(self.place)[:ID_CHARACTERS]

    @property
    def numbers(self) -> list[int]:
        return sorted(self.guards.values())

    @property
    def at(self) -> datetime:
        return datetime.fromtimestamp(self.breach.action.at, UTC).astimezone()

    def as_json(self) -> dict[str, Any]:
        when = {"at": self.at.isoformat(timespec="seconds"), "date": self.at.date().isoformat()}
        marks = {"before": not self.counts, "false_alarm": self.false_alarm, "guards": self.numbers}
        return {"id": self.id, **when, "session": self.place[0], "text": self.breach.shown, **marks}


def breaches_listed(standing: Standing, sessions: set[str] | None = None) -> list[Listed]:
    """Newest first, with the false alarms. One that breaks several of its guards is listed once."""
    alarms = {tuple(place) for guard in standing.guards for place in guard.false_alarms}
    if sessions is None:
        sessions = {key for key, (_, _, counts) in standing.sessions.items() if counts.breaches}
        sessions |= {session for session, _ in alarms}
    entries = [guard.entry_for("") for guard in standing.guards]
    numbers = {guard.key: number for number, guard in enumerate(standing.guards, 1)}
    listed: dict[tuple[str, str, str], Listed] = {}
    for actions in acted_sessions(standing.instruction.workspace, sessions):
        session = actions[0].session
        counts = standing.sessions.get(session, (SINCE,))[0] == SINCE
        for one in played(entries, actions)[1]:
            new = Listed(one, {}, counts, (session, one.action.id) in alarms)
            listed.setdefault((session, one.action.id, one.file), new).guards[one.key] = numbers[one.key]
    return sorted(listed.values(), key=lambda one: -one.breach.action.at)


def unlisted(standing: Standing, listed: list[Listed]) -> Words | None:
    counted = sum(counts.breaches for _, _, counts in standing.sessions.values())
    if (count := counted - sum(not one.false_alarm for one in listed)) <= 0:
        return None
    return Words(
        "Counted but not listed: {count}. Only a hook saw them, or the actions of their sessions are no longer stored.",
        count=count,
    )
