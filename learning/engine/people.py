"""On a team, what is one person's own does not decide for the others, and is not shown to them."""

from collections.abc import Sequence
from dataclasses import replace

from learning.engine.facts import ACTIVE, KnownProposal, KnownRule
from learning.engine.groups import Group
from learning.engine.seen import LIGHT_PROPOSALS, Record


def sides(group: Group, matching: Sequence[Record]) -> list[Group]:
    """Sets apart the events of each person who taught this line, vetoed it, or has a rule for it beside another's."""
    active = [record for record in matching if isinstance(record, KnownRule) and record.status in ACTIVE]
    confirmed = {key for rule in active for key in rule.events}
    apart = {event.person for event in group.events if event.src == "mentor" and event.id not in confirmed}
    apart |= {record.person for record in matching if not _joinable(record) and not _is_light(record)}
    apart |= {rule.person for rule in active if rule.person != active[0].person}
    apart.discard("")
    alone = [replace(group.by(person), private=True) for person in sorted(apart)]
    return [side for side in (*alone, group.where(lambda event: event.person not in apart)) if side.events]


def concerns(record: Record, group: Group) -> bool:
    """Another person's rule in force, or open proposal, becomes the team's when this group really asks for it too."""
    return record.person in ("", group.person) or (not group.private and _joinable(record))


def _joinable(record: Record) -> bool:
    if isinstance(record, KnownProposal):
        return record.status in ("open", "queued") and not _is_light(record)
    return isinstance(record, KnownRule) and record.status in ACTIVE and not record.kept_private


def _is_light(record: Record) -> bool:
    """Such a proposal holds nobody's events back, and an adopted one is answered for by its rule."""
    return isinstance(record, KnownProposal) and (
        record.status == "adopted" or (record.status == "open" and record.kind in LIGHT_PROPOSALS)
    )
