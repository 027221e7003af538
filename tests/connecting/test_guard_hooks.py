"""Guards from the judge's draft to the hooks' refusals, and what they do to a trial."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learning.agents.hooks.session_state import SessionState
from learning.guards.backtest import backtest
from learning.guards.watch import Watch
from learning.selectors.obedience import guards_json
from learning.services.running.rounds import round_run
from learning.services.storing.messages import messages_store
from tests.builders import learned_rule, settled
from tests.capturing.samples import on_three_days
from tests.connecting.conftest import RULE, Talk, add_rule
from tests.guarding.steps import LINT, NO_PIP, TESTS_TOO, action

COMPLAINTS = ("not pip, we use uv", "why pip again?", "uv add, please")


def test_from_three_complaints_to_a_reminder_and_an_adopted_rule(coding, talk, judge, monkeypatch):
    judge.drafts = {"use uv": {"rule": RULE}}
    judge.answers["label"] = lambda asked: {
        "labels": [{"id": one["id"], "intent": "use uv"} for one in asked["events"]]
    }
    judge.answers["guard"] = lambda asked: {"guards": [{"rule": one["id"], "guard": NO_PIP} for one in asked["rules"]]}
    messages_store(coding, on_three_days(*COMPLAINTS))
    round_run(coding, actor="person")
    rule = coding.rules.get()
    assert (rule.text, rule.guards.get().level) == (RULE, "observe")

    monkeypatch.setattr("learning.selectors.settings.judge_from", lambda _: None)
    for _ in range(2):
        session = talk()
        assert not session.run("cd api && pip install httpx")
        session.end(coding)
    assert rule.guards.get().level == "remind"

    session = talk()
    assert "remind" in session.news and RULE in session.run("pip install rich")
    assert not session.run("uv add rich")
    session.end(coding)
    for _ in range(5):
        session = talk()
        assert not session.run("uv add click")
        session.end(coding)
    rule.refresh_from_db()
    assert rule.status == "adopted"
    (listed,) = guards_json(coding)
    assert (listed["occasions"], listed["breaches"], listed["caught"]) == (8, 2, 1)


def test_three_overrides_suspend_the_rule_and_stop_its_guard(coding, guarded, talk):
    for _ in range(3):
        session = talk()
        assert session.run("pip install a") and session.run("pip install a")
        session.say(f"allow {guarded.code}")
        assert not session.run("pip install a")
        session.end(coding)
    guarded.refresh_from_db()
    assert guarded.status == "suspended" and not talk().run("pip install a")


def test_asking_again_rewords_a_rule_that_has_no_guard_and_keeps_it_in_force(coding):
    rule = settled(learned_rule(coding), 2, recurrence=True)
    assert (rule.status, rule.rewritten) == ("trial", True)
    assert (
        settled(rule, 2, recurrence=True).status == "trial" and coding.proposals.get(status="open").kind == "reinforce"
    )


def test_a_typed_revoke_frees_the_very_next_call(guarded, talk):
    session = talk()
    assert session.run("pip install a")
    session.say(f"revoke {guarded.code}")
    assert not session.run("pip install a")


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("{", "JSON"),
        ('{"on": "commit"}', "on"),
        ('{"on": "command", "comands": ["x"]}', "comands"),
        ('{"on": "edit", "matching": "(a"}', "matching"),
        ("[" * 200_000, "at most"),
    ],
    ids=["no JSON", "no moment", "a misspelt field", "a broken expression", "too large"],
)
def test_a_bad_guard_is_refused_with_its_cause_and_the_old_one_stays(guarded, command, written, cause):
    assert cause in command("guard", "set", guarded.code, stdin=written, status=1)
    assert guarded.guards.get().definition == NO_PIP


def test_the_report_counts_breaches_of_the_users_own_lines_and_names_the_command(coding, folder, command, judge):
    (folder / "AGENTS.md").write_text("- Keep it short.\n- Never force-push.\n")
    guard = {"on": "command", "commands": ["git push"], "matching": r"--force(\s|$)"}
    judge.answers["guard"] = lambda asked: {"guards": [{"rule": asked["rules"][1]["id"], "guard": guard}]}
    report = command("guard", "report", str(Path(__file__).parents[1] / "data/history/sessions"))
    assert "Never force-push." in report and "did otherwise 1 of" in report
    command(*report.partition("To enforce it: smlearn ")[2].splitlines()[0].split())
    assert coding.guards.get().level == "remind"


STEPS = st.sampled_from(
    [
        *(("run", line) for line in ("git commit -m x", "ruff check . && git commit", "pip install a", "uv add a")),
        *((kind, "ruff check") for kind in ("run", "fail")),
        *(("edit", name) for name in ("src/a.py", "tests/a.py", "README.md")),
        ("turn",),
    ]
)


def test_the_hooks_and_the_backtest_agree_on_any_session(coding, talk, folder, command):
    command("guard", "set", add_rule(coding, 1, RULE).code, stdin=json.dumps([LINT, NO_PIP, TESTS_TOO]))
    guards = {guard.key: guard.definition for guard in coding.guards.all()}

    @settings(max_examples=30)
    @given(st.lists(STEPS, min_size=3, max_size=15))
    def check(steps):
        session, actions = talk(), [action(*step) for step in (*steps, ("turn",))]
        for one in actions:
            if one.kind == "command":
                session.call("Bash", command=one.text, fails=one.outcome == "failed")
            elif one.kind == "edit":
                session.call("Edit", file_path=str(folder / one.path), old_string="", new_string=one.text)
            else:
                session.fire("Stop")
        with SessionState(str(folder), f"talk-{Talk.count}") as state:
            hooked = Watch([], state).tallies()
        for key, guard in guards.items():
            found = backtest(guard, [actions])
            assert hooked.get(key, [0, 0, 0]) == [found.occasions, found.breaches, 0]

    check()
