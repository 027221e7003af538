"""The decision table: five numbers in, one verdict out."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any

from monitor.errors import BadInput
from monitor.record import Record, bin_floor
from monitor.values import domain_name, truth, unit_number
from smlearn_base.words import Words, quoted

NUMBERS = ("confidence", "uncertainty", "novelty", "scope_match", "necessity")
KEYS = (*NUMBERS, "domain", "requested")
ASSUMED_NUMBER = 0.5

ALARM_CONFIDENCE = 0.8
ALARM_UNCERTAINTY = 0.6
HELP_UNCERTAINTY = 0.7
HELP_SCOPE = 0.3
DEGRADE_UNCERTAINTY = 0.45
DEGRADE_SCOPE = 0.6
DEFER_NECESSITY = 0.2


class Verdict(StrEnum):
    PROCEED = "PROCEED"
    DEGRADE = "DEGRADE"
    DEFER = "DEFER"
    SEEK_HELP = "SEEK_HELP"
    OVERCONFIDENT = "OVERCONFIDENT"


@dataclass(frozen=True)
class State:
    confidence: float
    uncertainty: float
    novelty: float
    scope_match: float
    necessity: float
    domain: str
    requested: bool
    assumed: tuple[str, ...]

    @classmethod
    def parse(cls, given: object) -> "State":
        if not isinstance(given, Mapping):
            raise BadInput(Words("a state is an object with the keys {keys}", keys=", ".join(KEYS)))
        for key in given:
            if key not in KEYS:
                raise BadInput(Words("unknown key {key}; the keys are {keys}", key=quoted(key), keys=", ".join(KEYS)))
        return cls(
            **{name: unit_number(name, given.get(name, ASSUMED_NUMBER)) for name in NUMBERS},
            domain=domain_name(given.get("domain")),
            requested=truth("requested", given.get("requested", False)),
            assumed=tuple(name for name in NUMBERS if name not in given),
        )


@dataclass(frozen=True)
class Decision:
    state: State
    verdict: Verdict
    words: Words
    slowed: bool = False  # by the domain's record

    @property
    def calibration_failure(self) -> bool:
        return self.verdict is Verdict.OVERCONFIDENT

    @property
    def action(self) -> Verdict:
        if self.slowed:
            return Verdict.DEGRADE
        return Verdict.SEEK_HELP if self.calibration_failure else self.verdict

    @property
    def reason(self) -> str:
        return str(self.words)

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict.value,
            "action": self.action.value,
            "calibration_failure": self.calibration_failure,
            "reason": self.reason,
            **asdict(self.state),
            "assumed": list(self.state.assumed),
        }


def decide(
    state: Mapping[str, object], *, help_threshold: float = HELP_UNCERTAINTY, certified_threshold: float | None = None
) -> Decision:
    """Decide on a state. The two thresholds are a domain's own; a state that is not valid raises BadInput."""
    parsed = State.parse(state)
    verdict, words = _first_match(parsed, unit_number("help_threshold", help_threshold))
    level = 0.0 if certified_threshold is None else unit_number("certified_threshold", certified_threshold)
    if verdict in (Verdict.PROCEED, Verdict.DEGRADE) and parsed.confidence < level:
        verdict = Verdict.SEEK_HELP
        words = Words(
            "Confidence {value} is below the certified threshold {limit}: ask for help.",
            value=parsed.confidence,
            limit=level,
        )
    return Decision(parsed, verdict, words)


def heeding(decision: Decision, record: Record) -> Decision:
    """A PROCEED, held against the domain's outcomes at its confidence's bin and above."""
    confidence = decision.state.confidence
    if not record.falls_short_of(confidence):
        return decision
    words = Words(
        "In this domain only {rights} of {n} decisions at confidence {floor} or more were right, far below the "
        "stated {value}: take a smaller, safer step and verify it.",
        rights=record.rights,
        n=record.n,
        floor=bin_floor(confidence),
        value=confidence,
    )
    return replace(decision, slowed=True, words=words)


def _first_match(state: State, help_threshold: float) -> tuple[Verdict, Words]:
    if state.confidence > ALARM_CONFIDENCE and state.uncertainty > ALARM_UNCERTAINTY:
        return Verdict.OVERCONFIDENT, Words(
            "Confidence {confidence} does not fit uncertainty {uncertainty}: distrust it and ask for help.",
            confidence=state.confidence,
            uncertainty=state.uncertainty,
        )
    if state.uncertainty >= help_threshold:
        return Verdict.SEEK_HELP, Words(
            "Uncertainty {value} is at least {limit}: ask for help.", value=state.uncertainty, limit=help_threshold
        )
    if state.scope_match < HELP_SCOPE:
        return Verdict.SEEK_HELP, Words(
            "Scope match {value} is below {limit}: ask for help.", value=state.scope_match, limit=HELP_SCOPE
        )
    if state.uncertainty >= DEGRADE_UNCERTAINTY:
        return Verdict.DEGRADE, Words(
            "Uncertainty {value} is at least {limit}: do the safe part and say what is unsure.",
            value=state.uncertainty,
            limit=DEGRADE_UNCERTAINTY,
        )
    if state.scope_match < DEGRADE_SCOPE:
        return Verdict.DEGRADE, Words(
            "Scope match {value} is below {limit}: do the safe part and say what is unsure.",
            value=state.scope_match,
            limit=DEGRADE_SCOPE,
        )
    if state.necessity < DEFER_NECESSITY and not state.requested:
        return Verdict.DEFER, Words(
            "Necessity {value} is below {limit} and nobody asked for this: leave it for now.",
            value=state.necessity,
            limit=DEFER_NECESSITY,
        )
    return Verdict.PROCEED, Words("Uncertainty is low and the task is within scope: go ahead.")
