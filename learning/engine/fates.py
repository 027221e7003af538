"""What a round makes of a group, and why."""

from dataclasses import dataclass, field
from typing import Any, Literal

from learning.engine.facts import Candidate
from smlearn_base.words import Words


@dataclass(frozen=True)
class GateResult:
    gate: str
    passed: bool
    reason: Words

    def as_json(self) -> dict[str, Any]:
        return {"gate": self.gate, "passed": self.passed, "reason": self.reason.as_json()}


@dataclass(frozen=True)
class Fate:
    action: Literal["seen", "watch", "block", "propose", "activate"]
    # seen: rule, proposal or veto. watch: what it waits for. propose: the kind of proposal. activate: the status.
    detail: str
    reason: Words
    record: str = ""  # the id of what it was seen in, is about, or becomes
    candidate: Candidate | None = None
    findings: dict[str, Any] = field(default_factory=dict)
    gates: tuple[GateResult, ...] = ()
    joins: bool = False  # its events join the evidence of the record that it was seen in


def watch(waiting_for: str, lack: Words) -> Fate:
    return Fate("watch", waiting_for, lack)
