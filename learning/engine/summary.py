"""The few lines that tell the person what a round did."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from smlearn_base.words import Words

KINDS = {
    "question": Words("must-answer question"),
    "preference": Words("preference"),
    "de-emphasis": Words("de-emphasis"),
}


@dataclass(frozen=True)
class NewRule:
    id: str
    home: str
    kind: str
    text: str
    events: int
    targets: int
    on_trial: bool


@dataclass(frozen=True)
class RoundFacts:
    number: int
    events: int
    sessions: int
    targets: int
    groups: int
    new_rules: Sequence[NewRule] = ()
    adopted: Sequence[str] = ()
    suspended: Sequence[str] = ()
    withdrawn: Sequence[tuple[str, str, str]] = ()  # a rule's id, and the id and text of what would replace it
    spot_checks: Sequence[str] = ()
    blocked: Sequence[Words] = ()
    proposals: int = 0
    watched: int = 0
    top_fingerprint: str = ""
    top_lack: Words | None = None
    dropped: int = 0
    escalated: Sequence[Words] = ()
    suggested: Sequence[tuple[str, str]] = ()  # the id and text of each "from now on" that awaits a yes
    texts: Mapping[str, str] = field(default_factory=dict)  # of the rules that are named by id

    def named(self, codes: Sequence[str]) -> list[str]:
        return [f"{code} {self.texts.get(code, '')}".strip() for code in codes]

    @property
    def trials(self) -> bool:
        return any(rule.on_trial for rule in self.new_rules)


def summary(facts: RoundFacts) -> Words:
    return Words.listed([*_started(facts), *_settled(facts), *_waiting(facts)], "\n   ")


def _started(facts: RoundFacts) -> Iterator[Words]:
    yield Words(
        "🧠 SM Learn (round {number}): read {events:event|events} ({sessions:session|sessions} · "
        "{targets:target|targets}) → {groups:group|groups}",
        **vars(facts),
    )
    if facts.trials:
        yield Words("{count:rule|rules} now in force (on trial):", count=len(facts.new_rules))
    elif facts.new_rules:
        yield Words("{count:rule|rules} now in force:", count=len(facts.new_rules))
    for rule in facts.new_rules:
        values = vars(rule) | {"kind": KINDS[rule.kind]}
        yield Words("{id} [{home}] {kind}: {text} ({events:event|events} · {targets:target|targets})", **values)


def _settled(facts: RoundFacts) -> Iterator[Words | str]:
    if facts.adopted:
        yield Words("Adopted:")
        yield from facts.named(facts.adopted)
    if stopped := facts.suspended:
        yield Words(
            '{count} suspended (failed trial; "restore {code}" brings it back):', count=len(stopped), code=stopped[0]
        )
        yield from facts.named(stopped)
    for code, proposal, text in facts.withdrawn:
        yield Words("You changed your mind, so this is suspended: {rule}", rule=facts.named([code])[0])
        yield Words(
            '{proposal} would replace it: {text} (say "adopt {proposal}", or "reject {proposal}" to go back)',
            proposal=proposal,
            text=text,
        )
    yield from facts.escalated
    for reason in facts.blocked:
        yield Words("Blocked. {reason}", reason=reason)


def _waiting(facts: RoundFacts) -> Iterator[Words | str]:
    if facts.spot_checks:
        yield Words("Are you using these? Answer in the dashboard or with `smlearn confirm`:")
        yield from facts.named(facts.spot_checks)
    for code, text in facts.suggested:
        yield Words('{code} could be a rule: {text} (say "adopt {code}")', code=code, text=text)
    if facts.proposals:
        yield Words('{count:proposal|proposals} for you to decide; say "show proposals"', count=facts.proposals)
    if facts.top_lack:
        yield Words(
            'Watching {count:group|groups} (top: “{name}” needs {lack}); say "show watch pool"',
            count=facts.watched,
            name=facts.top_fingerprint,
            lack=facts.top_lack,
        )
    if facts.dropped:
        yield Words("{count:message|messages} over the quota dropped, so counts are lower bounds", count=facts.dropped)
    yield Words('Undo any rule: "revoke L-xxx" · Audit: "show what you learned"')
