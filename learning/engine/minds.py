"""A change of mind. The person's later words win, in whatever order history is read."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, time

from learning.capture.standing import withdraws
from learning.engine.facts import ACTIVE, Draft, KnownRule
from learning.engine.fates import Fate, watch
from learning.engine.groups import Group
from smlearn_base.words import Words

Pair = frozenset[str]  # two intents that contradict each other


def turned_at(group: Group) -> datetime:
    """When the person took this side: its first event, or the last that said so outright."""
    return max([group.events[0].at, *(event.at for event in group.events if event.standing)])


def overruled(group: Group, rivals: Iterable[Group]) -> Fate | None:
    later = next((rival for rival in rivals if turned_at(rival) > group.events[-1].at), None)
    if later is None or group.taught:
        return None
    return watch("events", Words("a sign that you still want it, as you later asked for “{name}”", name=later.intent))


def pairs_found(plan: Iterable[tuple[Group, Fate]], rules: Sequence[KnownRule]) -> set[Pair]:
    intents = {rule.id: rule.intent for rule in rules}
    return {
        frozenset((group.intent, intents[code]))
        for group, fate in plan
        for code in (fate.candidate.contradicts if fate.candidate else ())
        if intents.get(code, "") not in ("", group.intent)
    }


def withdrawn(
    group: Group, draft: Draft, rules: Sequence[KnownRule], said_at: Mapping[str, datetime], *, counted: bool
) -> list[KnownRule]:
    """The rules in force that this group turns against. `said_at` dates the events, and `counted` is its count met."""
    # Letters alone may see a contradiction in any "from now on", so without a judge it takes an outright withdrawal.
    outright = any(event.standing and (draft.sure or withdraws(event.raw)) for event in group.events)
    if not (group.profile.escalates and (counted or outright)) or draft.one_off or draft.hearsay or group.taught:
        return []
    return [
        rule
        for rule in rules
        if rule.id in draft.contradicts
        and rule.status in ACTIVE
        and rule.person == group.person  # one member does not stop the team's rule
        and _last_wanted(rule, said_at) < turned_at(group)
    ]


def _last_wanted(rule: KnownRule, said_at: Mapping[str, datetime]) -> datetime:
    moments = [said_at[event] for event in rule.events if event in said_at]
    started = datetime.combine(rule.started, time.min).astimezone()
    return max(moments if moments and rule.auto else [*moments, started])
