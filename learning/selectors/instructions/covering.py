"""When the person asked for something that is already written: before it was, or in spite of it."""

from collections import Counter
from collections.abc import Sequence

from learning.engine.covering import Asks
from learning.engine.facts import Evidence
from learning.selectors.instructions.reports import readers_named
from learning.selectors.instructions.sessions import SINCE, UNDATED, UNLOADED, Audience
from learning.selectors.instructions.standings import asked_for
from learning.selectors.instructions.written import shown_name


def asks_of(audience: Audience, covered: str, events: Sequence[Evidence]) -> Asks | None:
    """None where dates have no bearing: for a mentor's item, and for what a skill of the pack says."""
    if any(event.src == "mentor" for event in events):
        return None
    if not (row := audience.wordings.quoted_by(covered)):
        return Asks(undated=len(events)) if audience.workspace.profile.layout == "plain" else None
    sides = Counter(audience.side(row, event.session, event.at) for event in events)
    missed_by = audience.missed_by(row)
    unseen_by = readers_named(missed_by) if missed_by else None
    return Asks(sides[SINCE], sides[UNDATED], sides[UNLOADED], shown_name(row.file), unseen_by)


def asked_in_spite(audience: Audience) -> set[int]:
    """The primary keys of the events that asked for what an instruction said in that session."""
    if not (asked := asked_for(audience)):
        return set()
    return {
        pk
        for row in audience.rows
        for pk, (session, at) in asked.get(row.code, {}).items()
        if audience.side(row, session, at) == SINCE
    }
