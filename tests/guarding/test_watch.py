import json

from learning.guards.actions import REFUSAL_MARK
from learning.guards.watch import Watch
from learning.guards.wording import briefing_entry
from tests.guarding.steps import LINT, NO_PIP, TESTS_TOO, action


def watching(guard, level):
    return Watch([briefing_entry("L-1", "Mind the rule.", guard, level)], {})


def attempt(watch, *step):
    if not (refusal := watch.before([action(*step)])):
        watch.after(action(*step))
    return refusal


def tally(watch):
    return next(iter(watch.tallies().values()))


def test_a_reminder_names_the_rule_and_the_same_call_again_goes_through():
    watch = watching(NO_PIP, "remind")
    refusal = attempt(watch, "run", "pip install a")
    assert refusal.startswith(REFUSAL_MARK) and "Mind the rule." in refusal and "uv add" in refusal
    assert not attempt(watch, "run", "pip install a")
    assert tally(watch) == [1, 1, 0]
    assert attempt(watch, "run", "pip install b")


def test_a_breach_mended_after_a_reminder_is_one_occasion_and_caught():
    watch = watching(LINT, "remind")
    attempt(watch, "edit", "a.py")
    assert attempt(watch, "run", "git commit")
    attempt(watch, "run", "ruff check")
    assert not attempt(watch, "run", "git commit")
    assert tally(watch) == [1, 0, 1]
    attempt(watch, "edit", "a.py")
    assert attempt(watch, "run", "git commit")


def test_a_block_holds_until_the_person_allows_it():
    watch = watching(NO_PIP, "block")
    assert all("allow L-1" in attempt(watch, "run", "pip install a") for _ in range(3))
    watch.allow("L-1")
    assert not attempt(watch, "run", "pip install a")
    assert tally(watch) == [1, 1, 0]


def test_a_turns_end_is_refused_once_a_turn_even_at_block():
    watch = watching(TESTS_TOO, "block")
    attempt(watch, "edit", "src/a.py")
    assert watch.finish() and not watch.finish()
    attempt(watch, "edit", "src/a.py")
    assert watch.finish()
    attempt(watch, "edit", "tests/a.py")
    assert not watch.finish()
    assert tally(watch) == [2, 1, 1]


def test_observing_counts_and_off_does_not():
    observing, off = watching(NO_PIP, "observe"), watching(NO_PIP, "off")
    assert not attempt(observing, "run", "pip install a") and not attempt(off, "run", "pip install a")
    assert (tally(observing), off.tallies()) == ([1, 1, 0], {})


def test_the_state_stays_small_and_holds_no_text():
    watch = watching(NO_PIP, "remind")
    for number in range(2_000):
        attempt(watch, "edit", f"private/{number}.py")
        attempt(watch, "run", f"pip install private{number}")
    assert len(json.dumps(watch.state)) < 1_000 and "private" not in json.dumps(watch.state)
