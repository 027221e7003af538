"""A round's decisions: each group, strongest first, is checked against what is known, counted, drafted and gated."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Protocol

from learning.capture.standing import says_from_now_on, withdraws
from learning.engine.candidates import first_status
from learning.engine.caps import Meter, lacks_slot, overflow, rules_in, to_retire
from learning.engine.counts import count_lack
from learning.engine.facts import ACTIVE, Candidate, Draft, Evidence, KnownProposal, KnownRule, KnownVeto
from learning.engine.fates import Fate, watch
from learning.engine.gates import GATES, Case, pass_gates
from learning.engine.groups import Group, group_by_intent
from learning.engine.minds import Pair, overruled, pairs_found, withdrawn
from learning.engine.people import concerns, sides
from learning.engine.seen import LIGHT_PROPOSALS, Memory, Record, Returning, asked_since, seen_before
from learning.profiles.schema import Profile
from smlearn_base.words import Words

AWAITS_DRAFT = watch("judge", Words("the judge's draft"))
AWAITS_SLOT = watch("slot", Words("a free trial slot"))
AWAITS_ROUND = watch("slot", Words("the next round, since only a few rules start in each"))
OFFER = "checkup"  # the kind of proposal that a checkup makes of a group which could start
COUNTING_GATES = ("standing", "targets", "spread", "judge", "confidence")
ALL_BUT_CONSTRAINTS = tuple(GATES)[1:]


@dataclass(frozen=True)
class Snapshot:
    profile: Profile
    now: datetime
    events: tuple[Evidence, ...]  # those within the window
    rules: tuple[KnownRule, ...] = ()
    proposals: tuple[KnownProposal, ...] = ()
    vetoes: tuple[KnownVeto, ...] = ()
    replaying: bool = False  # so another round is sure to follow one that changes something
    least_confidence: float = 0
    personal: bool = False  # its events come from several workspaces, and its rules go to all
    ids_elsewhere: frozenset[str] = frozenset()  # of rules in other workspaces, which a new id must not repeat
    opposed: frozenset[Pair] = frozenset()
    offering: bool = False  # what could start is put to the person, however many there are


class Drafter(Protocol):
    def __call__(self, group: Group, rules: Sequence[KnownRule], *, fresh: bool) -> Draft | None:
        """None while the judge has not answered. A `fresh` draft has seen these very rules."""


def plan_round(snapshot: Snapshot, drafter: Drafter, meter: Meter) -> list[tuple[Group, Fate]]:
    groups = group_by_intent(snapshot.events, snapshot.profile)
    while True:
        planner = _Planner(snapshot, groups, drafter, meter)
        parts = [
            part
            for group in groups
            for side in sides(group, planner.memory.matching(group))
            for part in planner.parts(side)
        ]
        decided = [(group, planner.decide(group)) for group in sorted(parts, key=lambda group: -group.rank)]
        # A draft may show that the person has turned against a group which was decided before it.
        planner.opposed |= pairs_found(decided, planner.rules)
        acted_on = (group for group, fate in decided if fate.action in ("activate", "propose"))
        if planner.opposed == snapshot.opposed or not any(map(planner.overruled, acted_on)):
            return [(group, fate) for group, fate in decided if fate.action != "watch" or _worth_watching(group)]
        snapshot = replace(snapshot, opposed=planner.opposed)


def _worth_watching(group: Group) -> bool:
    """One message that nobody has read is no group: most of them hold no demand at all."""
    return len(group.counted) > 1 or any(event.standing or not event.unread for event in group.events)


def _only_withdraws(event: Evidence) -> bool:
    return withdraws(event.raw) and not says_from_now_on(event.raw)


def next_id(letter: str, day: date, taken: Iterable[str]) -> str:
    prefix = f"{letter}-{day.isoformat()}-"
    numbers = (code.removeprefix(prefix) for code in taken if code.startswith(prefix))
    return f"{prefix}{max((int(number) for number in numbers if number.isdecimal()), default=0) + 1:02d}"


def as_known_rule(code: str, candidate: Candidate, profile: Profile, today: date, support: int) -> KnownRule:
    status = first_status(candidate.place, profile)
    return KnownRule(
        id=code,
        status=status,
        text=candidate.text,
        place=candidate.place,
        kind=candidate.kind,
        started=today,
        support=support,
        homes=candidate.homes,
        holds_slot=status == "trial",
    )


class _Planner:
    def __init__(self, snapshot: Snapshot, groups: Sequence[Group], drafter: Drafter, meter: Meter) -> None:
        self.profile, self.today = snapshot.profile, snapshot.now.date()
        self.drafter, self.meter, self.replaying = drafter, meter, snapshot.replaying
        self.least_confidence, self.ids_elsewhere = snapshot.least_confidence, snapshot.ids_elsewhere
        self.personal, self.offering, self.opposed = snapshot.personal, snapshot.offering, snapshot.opposed
        self.groups = {group.intent: group for group in groups}
        self.said_at = {event.id: event.at for event in snapshot.events}
        self.offered = {one.intent for one in snapshot.proposals if (one.kind, one.status) == (OFFER, "open")}
        self.rules = list(snapshot.rules)
        self.memory = Memory([*snapshot.rules, *snapshot.proposals, *snapshot.vetoes])
        self.approved = {(event.home, event.section) for event in snapshot.events if event.type == "approval"}
        self.activated: list[KnownRule] = []
        self.restores: set[str] = set()
        # A mentor's proposal stays open after its events leave the window, and keeps its place in the inbox.
        self.inbox = Counter(
            proposal.kind for proposal in snapshot.proposals if proposal.status == "open" and not proposal.events
        )
        del self.inbox["suggestion"]

    def parts(self, group: Group) -> list[Group]:
        """A target's rule answers for its target alone. The same demand on other targets is a group of its own."""
        rules = [record for record in self._matching(group) if isinstance(record, KnownRule)]
        served = {rule.place.name for rule in rules if rule.place.layer == "target" and rule.status in ACTIVE}
        if not served:
            return [group]
        parts = group.where(lambda e: e.target in served), group.where(lambda e: e.target not in served)
        return [part for part in parts if part.events]

    def decide(self, group: Group) -> Fate:
        fate = self._seen(group, seen_before(group, self._matching(group))) or self.overruled(group)
        if fate is None:
            # A mentor's item never completes a count, or it would start a rule without being confirmed.
            asked = group.where(lambda event: event.src != "mentor") if group.taught else group
            fate = count_lack(asked, self.approved) or self._earned(group)
            lacking = fate.action == "watch" and fate not in (AWAITS_DRAFT, AWAITS_SLOT, AWAITS_ROUND)
            if not self.personal and (lacking or fate.detail == "suggestion"):
                fate = self._invited(group) or fate
        for code in fate.findings.get("suspends", ()):
            self.rules = [replace(rule, status="suspended") if rule.id == code else rule for rule in self.rules]
        return self._admitted(fate)

    def overruled(self, group: Group) -> Fate | None:
        return overruled(group, self._rivals(group))

    def _rivals(self, group: Group) -> list[Group]:
        """The groups that contradict it, less those that were vetoed and, on a team, other people's."""
        names = sorted(name for pair in self.opposed if group.intent in pair for name in pair - {group.intent})
        return [
            rival
            for rival in filter(None, map(self.groups.get, names))
            if rival.person == group.person and not any(isinstance(one, KnownVeto) for one in self._matching(rival))
        ]

    def _matching(self, group: Group) -> list[Record]:
        return [record for record in self.memory.matching(group) if concerns(record, group)]

    def _rules_for(self, group: Group) -> list[KnownRule]:
        return [rule for rule in self.rules if concerns(rule, group)]

    def _seen(self, group: Group, seen: Fate | Returning | None) -> Fate | None:
        if not isinstance(seen, Returning):
            return seen
        draft = self.drafter(group, self._rules_for(group), fresh=False)
        if draft is None:
            return AWAITS_DRAFT
        fate = pass_gates(Case.of(group, draft, self._rules_for(group)), ALL_BUT_CONSTRAINTS)
        if fate.action == "block":
            return fate
        veto, day = seen.veto, seen.veto.at.astimezone().date()
        since = len(asked_since(veto, group).counted)
        reason = Words(
            "You {kind} this on {day} ({id}), and have asked for it {count} more times since.",
            kind=veto.kind,
            day=day,
            id=veto.id,
            count=since,
        )
        disclosed = {"veto": {"id": veto.id, "kind": veto.kind, "at": veto.at.isoformat(), "text": veto.text}}
        return replace(fate, action="propose", detail="returned", reason=reason, findings=fate.findings | disclosed)

    def _gated(self, group: Group, *, fresh: bool = False, waived: Sequence[str] = ()) -> Fate:
        draft = self.drafter(group, self._rules_for(group), fresh=fresh)
        if draft is None:
            return AWAITS_DRAFT
        same = [*self.memory.named(draft.same_as), *(rule for rule in self.activated if rule.id == draft.same_as)]
        same = [record for record in same if concerns(record, group)]
        case = Case.of(group, draft, self._rules_for(group), self.least_confidence)
        fate = pass_gates(replace(case, for_all_projects=self.personal), waived)
        # A forbidden demand must not become the evidence of an allowed rule, whatever it is said to be the same as.
        if fate.action == "block" and not any(isinstance(record, KnownVeto) for record in same):
            return fate
        return self._seen(group, seen_before(group, same)) or self._turned(case, fate) or fate

    def _turned(self, case: Case, fate: Fate) -> Fate | None:
        earlier = [rule for rule in self._rules_for(case.group) if rule not in self.activated]
        counted = not count_lack(case.group, self.approved)
        stopped = withdrawn(case.group, case.draft, earlier, self.said_at, counted=counted)
        if not stopped or self.personal or fate.action == "block":
            return None
        codes = [rule.id for rule in stopped]
        reason = Words("You turned against {ids}, so neither is in force until you decide.", ids=", ".join(codes))
        findings = case.findings | {"suspends": codes}
        return replace(fate, action="propose", detail="amendment", reason=reason, record=codes[0], findings=findings)

    @property
    def _spent(self) -> bool:
        return len(self.activated) >= self.profile.thresholds.activations

    def _earned(self, group: Group) -> Fate:
        if self.offering:
            return self._offered(group, self._gated(group))
        if self._spent and self.replaying:
            return AWAITS_ROUND  # a draft made now would have to be made again beside the next round's rules
        fate = self._placed(group, self._gated(group))
        if fate.action == "activate":
            fate = self._placed(group, self._gated(group, fresh=True))
        if fate.action == "activate" and (waiting := self._beside_an_offer(group)):
            return waiting
        if fate.action == "activate":
            rule = replace(self._as_rule(group, fate), intent=group.intent, person=group.person)
            self.rules.append(rule)
            self.activated.append(rule)
            return replace(fate, detail=rule.status, record=rule.id)
        return fate

    def _offered(self, group: Group, fate: Fate) -> Fate:
        """Slots and caps are looked at when the person starts it."""
        if fate.action != "activate":
            return fate
        if waiting := self._beside_an_offer(group):
            return waiting
        self.offered.add(group.intent)
        return replace(fate, action="propose", detail=OFFER, reason=Words("You keep asking for this."))

    def _beside_an_offer(self, group: Group) -> Fate | None:
        rival = next((rival.intent for rival in self._rivals(group) if rival.intent in self.offered), "")
        return watch("inbox", Words("your decision on its opposite, “{name}”", name=rival)) if rival else None

    def _as_rule(self, group: Group, fate: Fate) -> KnownRule:
        assert fate.candidate
        code = next_id("L", self.today, [*self.ids_elsewhere, *(rule.id for rule in self.rules)])
        return as_known_rule(code, fate.candidate, self.profile, self.today, len(group.counted))

    def _placed(self, group: Group, fate: Fate) -> Fate:
        if fate.action != "activate":
            return fate
        if self._spent:
            return AWAITS_ROUND
        new = self._as_rule(group, fate)
        neighbours = rules_in(new.place, self.rules)
        if lacks_slot(new, neighbours, self.profile):
            return AWAITS_SLOT
        if reason := overflow(new.place, [*neighbours, new], self.profile, self.meter):
            retire = to_retire(new, neighbours, self.profile, self.meter, self.today)
            return replace(fate, action="propose", detail="cap", reason=reason, findings={"retire": retire})
        return fate

    def _invited(self, group: Group) -> Fate | None:
        """A mentor's item, or a "from now on", is put to the person without waiting for repeats."""
        if group.taught:
            fate = self._gated(group, waived=COUNTING_GATES)
            reason = Words("It comes from a mentor's list.")
        elif any(event.standing for event in group.events):
            fate = self._gated(group, waived=ALL_BUT_CONSTRAINTS)
            reason = Words("You gave it as a standing instruction.")
            if fate.action == "block":
                return None  # one sentence is too little to block an idea for good
            if fate.action == "activate" and all(_only_withdraws(event) for event in group.events if event.standing):
                return None  # it takes back something that never was a rule
        else:
            return None
        return replace(fate, action="propose", detail="mentor", reason=reason) if fate.action == "activate" else fate

    def _admitted(self, fate: Fate) -> Fate:
        if fate.action == "propose" and fate.detail in LIGHT_PROPOSALS:
            self.inbox[fate.detail] += 1
            if self.inbox[fate.detail] > self.profile.thresholds.inbox:
                return watch("inbox", Words("room in the inbox"))
        if fate.action == "propose" and fate.detail == "restore":
            if fate.record in self.restores:
                return Fate("seen", "rule", fate.reason, record=fate.record)
            self.restores.add(fate.record)
        return fate
