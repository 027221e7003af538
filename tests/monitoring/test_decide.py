import math
import subprocess
import sys

import pytest

from monitor import BadInput, decide
from tests.monitoring.samples import CALM


def below(value):
    return math.nextafter(value, 0)


def above(value):
    return math.nextafter(value, 1)


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({"confidence": above(0.8), "uncertainty": 0.65}, "OVERCONFIDENT"),
        ({"confidence": 0.8, "uncertainty": 0.65}, "DEGRADE"),
        ({"confidence": 0.9, "uncertainty": above(0.6)}, "OVERCONFIDENT"),
        ({"confidence": 0.9, "uncertainty": 0.6}, "DEGRADE"),
        ({"uncertainty": 0.7}, "SEEK_HELP"),
        ({"uncertainty": below(0.7)}, "DEGRADE"),
        ({"scope_match": below(0.3)}, "SEEK_HELP"),
        ({"scope_match": 0.3}, "DEGRADE"),
        ({"uncertainty": 0.45}, "DEGRADE"),
        ({"uncertainty": below(0.45)}, "PROCEED"),
        ({"scope_match": below(0.6)}, "DEGRADE"),
        ({"scope_match": 0.6}, "PROCEED"),
        ({"necessity": below(0.2)}, "DEFER"),
        ({"necessity": 0.2}, "PROCEED"),
        ({"necessity": 0, "requested": True}, "PROCEED"),
        ({"novelty": 1}, "PROCEED"),
        ({"confidence": 1, "uncertainty": 1, "scope_match": 0, "necessity": 0}, "OVERCONFIDENT"),
        ({"uncertainty": 0.5, "scope_match": 0, "necessity": 0}, "SEEK_HELP"),
        ({"uncertainty": 0.5, "necessity": 0}, "DEGRADE"),
    ],
)
def test_each_boundary_on_both_sides(changes, verdict):
    decision = decide(CALM | changes)
    assert decision.verdict == verdict
    assert decision.calibration_failure == (verdict == "OVERCONFIDENT")
    assert decision.action == ("SEEK_HELP" if verdict == "OVERCONFIDENT" else verdict)


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({"confidence": 0.8}, "PROCEED"),
        ({"confidence": below(0.8)}, "SEEK_HELP"),
        ({"uncertainty": 0.5}, "SEEK_HELP"),
        ({"necessity": 0.1}, "DEFER"),
    ],
)
def test_a_certified_threshold_stops_what_would_go_ahead(changes, verdict):
    assert decide(CALM | changes, certified_threshold=0.8).verdict == verdict


def test_missing_numbers_are_reported_as_assumed():
    answer = decide({"confidence": 0.9, "novelty": 0}).as_json()
    assert answer["assumed"] == ["uncertainty", "scope_match", "necessity"]
    assert (answer["uncertainty"], answer["verdict"]) == (0.5, "DEGRADE")


@pytest.mark.parametrize("value", [math.nan, math.inf, -0.01, 1.01, 10**400, "0.5", None, True, [0.5]])
def test_a_bad_number_is_an_error(value):
    with pytest.raises(BadInput, match="uncertainty must be a number from 0 to 1"):
        decide(CALM | {"uncertainty": value})


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        ({"uncertainy": 0.9}, "unknown key 'uncertainy'"),
        ({"requested": "no"}, "requested must be true or false"),
        ({"domain": "x" * 81}, "domain must be"),
        ({"domain": "a\x00b"}, "domain must be"),
        ({"domain": "\ud800"}, "domain must be"),
        ([0.5], "a state is an object"),
    ],
)
def test_a_bad_state_names_its_cause(state, cause):
    with pytest.raises(BadInput, match=cause):
        decide(state)


def test_the_library_needs_no_django():
    code = (
        "import sys, monitor; monitor.decide({}); assert 'numpy' not in sys.modules;"
        "pairs = [(0.9, True), (0.6, False), (0.8, True), (0.3, False)];"
        "print(monitor.calibration_error(pairs), 'django' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["0.3", "False"]
