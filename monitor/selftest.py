"""Known states and their verdicts, run against the installed code."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from monitor import BadInput, calibration_error, decide

CALM = {"confidence": 0.7, "uncertainty": 0.1, "novelty": 0.1, "scope_match": 0.9, "necessity": 0.9}
REFUSED = "refused"
# (what differs from CALM, the domain's thresholds, the verdict)
CASES: list[tuple[dict[str, Any], dict[str, float], str]] = [
    ({}, {}, "PROCEED"),
    ({"confidence": 0.9, "uncertainty": 0.65}, {}, "OVERCONFIDENT"),
    ({"uncertainty": 0.7}, {}, "SEEK_HELP"),
    ({"scope_match": 0.2}, {}, "SEEK_HELP"),
    ({"uncertainty": 0.45}, {}, "DEGRADE"),
    ({"scope_match": 0.5}, {}, "DEGRADE"),
    ({"necessity": 0.1}, {}, "DEFER"),
    ({"necessity": 0.1, "requested": True}, {}, "PROCEED"),
    ({"novelty": 1}, {}, "PROCEED"),
    ({"uncertainty": 0.65}, {"help_threshold": 0.65}, "SEEK_HELP"),
    ({}, {"certified_threshold": 0.8}, "SEEK_HELP"),
    ({"confidence": float("nan")}, {}, REFUSED),
    ({"uncertainty": 1.5}, {}, REFUSED),
    ({"mood": 1}, {}, REFUSED),
]


class Check(NamedTuple):
    name: str
    expected: str
    found: str

    @property
    def passed(self) -> bool:
        return self.expected == self.found


def run_checks() -> Iterator[Check]:
    for changes, thresholds, expected in CASES:
        try:
            found = decide(CALM | changes, **thresholds).verdict.value
        except BadInput:
            found = REFUSED
        name = ", ".join(f"{key}={value}" for key, value in (changes | thresholds).items())
        yield Check(name or "a calm state", expected, found)
    ece = calibration_error([(0.9, True), (0.6, False), (0.8, True), (0.3, False)])
    yield Check("ECE of four pairs", "0.3", f"{ece:g}")
