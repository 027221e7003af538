from datetime import timedelta
from types import SimpleNamespace

import pytest

from learning.engine.effect import effect_of
from learning.engine.verdicts import trial_verdict
from learning.profiles.schema import Thresholds

SIGNALS = {
    "S": (True, False, False),  # satisfied
    "u": (False, False, False),  # unsatisfied
    "R": (True, True, False),  # satisfied, yet asked again
    "r": (None, True, False),  # asked again, in a session that is no use
    "I": (True, False, True),  # satisfied, but ignored
}


@pytest.mark.parametrize(
    ("status", "sessions", "days", "verdict"),
    [
        ("trial", "r", 1, None),
        ("trial", "rr", 1, "suspended"),
        ("trial", "II", 1, None),
        ("trial", "III", 1, "suspended"),
        ("trial", "SSSS", 1, None),
        ("trial", "SSSSS", 1, "adopted"),
        ("trial", "SuSIS", 1, "adopted"),
        ("trial", "SuSuS", 1, "extended"),
        ("trial", "SISIS", 1, "extended"),
        ("trial", "SSRSS", 1, "extended"),
        ("trial", "SSSSSr", 1, "extended"),
        ("extended", "SSSSS", 1, "adopted"),
        ("extended", "SuSuS", 1, "suspended"),
        ("trial", "SS", 89, None),
        ("trial", "SS", 90, "adopted"),
        ("trial", "", 90, "adopted"),
        ("trial", "Su", 90, None),
        ("trial", "r", 90, None),
    ],
)
def test_the_verdict_table(status, sessions, days, verdict):
    names = ("satisfied", "recurrence", "ignored")
    signals = [SimpleNamespace(**dict(zip(names, SIGNALS[letter], strict=True))) for letter in sessions]
    found = trial_verdict(status, signals, timedelta(days=days), Thresholds())
    assert (found and found.status) == verdict


@pytest.mark.parametrize(
    ("counts", "verdict"),
    [((8, 10, 0, 4), "too-early"), ((3, 20, 0, 10), "too-early"), ((8, 10, 0, 10), "fewer"), ((1, 20, 9, 10), "more")],
)
def test_an_effect_is_claimed_only_when_the_interval_excludes_no_change(counts, verdict):
    assert effect_of(*counts).verdict == verdict


def test_the_interval_is_wilsons():
    assert effect_of(8, 10, 0, 0).before_interval == pytest.approx((0.4902, 0.9433), abs=1e-4)
