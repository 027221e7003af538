"""Has this group been met before, as a rule, a proposal or a veto?"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from learning.engine.facts import ACTIVE, KnownProposal, KnownRule, KnownVeto
from learning.engine.fates import Fate, watch
from learning.engine.groups import Group
from smlearn_base.words import Words

Record = KnownRule | KnownProposal | KnownVeto
LIGHT_PROPOSALS = ("mentor", "suggestion")  # these do not hold a group back
_NEVER_OFFERED = ("user-revoked", "merged")  # a veto, or the rule that it went into, answers for it


class Memory:
    """Records by intent and by evidence, so that they follow their events through merges and splits."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._by_intent: dict[str, list[Record]] = defaultdict(list)
        self._by_event: dict[str, list[Record]] = defaultdict(list)
        self._by_id: dict[str, list[Record]] = defaultdict(list)
        for record in records:
            self._by_intent[record.intent].append(record)
            self._by_id[record.id].append(record)
            for event in record.events:
                self._by_event[event].append(record)

    def matching(self, group: Group) -> list[Record]:
        sharing = {id(record): record for event in group.events for record in self._by_event.get(event.id, ())}
        mostly = [record for record in sharing.values() if 2 * len(record.events & group.ids) > len(group.ids)]
        return [*self._by_intent.get(group.intent, ()), *mostly]

    def named(self, record_id: str) -> list[Record]:
        return self._by_id.get(record_id, [])


@dataclass(frozen=True)
class Returning:
    """A vetoed idea with enough new evidence to be put to the person again."""

    veto: KnownVeto


def seen_before(group: Group, records: Sequence[Record]) -> Fate | Returning | None:
    rules = [record for record in records if isinstance(record, KnownRule)]
    proposals = [record for record in records if isinstance(record, KnownProposal)]
    vetoes = [record for record in records if isinstance(record, KnownVeto)]

    for rule in rules:
        if rule.status in ACTIVE and _reaches(rule, group):
            return _seen("rule", rule, Words("{id} already says it.", id=rule.id))
    for proposal in proposals:
        overtaken = vetoes and proposal.status in ("deferred", "dismissed") and proposal.kind != "returned"
        if not overtaken and (fate := _held_by(proposal, group)):
            return fate
    for veto in vetoes:
        if veto.kind == "blocked":
            return _seen("veto", veto, Words("It was blocked as {id}.", id=veto.id))
    if vetoes:
        veto = max(vetoes, key=lambda veto: veto.at)
        if _may_return(asked_since(veto, group)):
            return Returning(veto)
        return _seen("veto", veto, Words("You {kind} {id}.", kind=veto.kind, id=veto.id), joins=False)
    stopped = [rule for rule in rules if rule.status not in ACTIVE and rule.retire_reason not in _NEVER_OFFERED]
    return _stopped(max(stopped, key=lambda rule: rule.id), group) if stopped else None


def _reaches(rule: KnownRule, group: Group) -> bool:
    named = {event.target for event in group.events} - {""}
    return rule.place.layer != "target" or not named or rule.place.name in named


def _seen(what: str, record: Record, reason: Words, *, joins: bool = True) -> Fate:
    return Fate("seen", what, reason, record=record.id, joins=joins)


def _held_by(proposal: KnownProposal, group: Group) -> Fate | None:
    name = proposal.id
    if proposal.status == "open" and proposal.kind not in LIGHT_PROPOSALS:
        return _seen("proposal", proposal, Words("{name} awaits your decision.", name=name))
    if proposal.status == "queued":
        return watch("slot", Words("a free trial slot for {name}, which you adopted", name=name))
    if proposal.status == "adopted" and proposal.kind == "new-skill":
        return _seen("proposal", proposal, Words("{name} became a skill.", name=name))
    if proposal.status in ("deferred", "dismissed") and group.ids <= proposal.events:
        return watch("events", Words("new evidence since you put {name} aside", name=name))
    return None


def asked_since(veto: KnownVeto, group: Group) -> Group:
    """What the veto answered is no new evidence, even if a clock that was set back dates the veto before it."""
    later = group.after(veto.at)
    return replace(later, events=tuple(event for event in later.events if event.id not in veto.events))


def _may_return(since: Group) -> bool:
    limits = since.profile.thresholds
    return since.taught or (
        len(since.counted) >= limits.return_events
        and len(since.targets) >= limits.return_targets
        and since.days >= limits.return_days
    )


def _stopped(rule: KnownRule, group: Group) -> Fate:
    asked_again = rule.stopped_at is None or group.after(rule.stopped_at).ids - rule.events
    if asked_again and not rule.restore_offered:
        reason = Words("You asked for it again after {id} stopped.", id=rule.id)
        return Fate("propose", "restore", reason, record=rule.id)
    return _seen("rule", rule, Words("{code} is {status}.", code=rule.id, status=rule.status), joins=False)
