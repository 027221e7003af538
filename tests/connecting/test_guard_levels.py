"""A level that the person set falls only by their own hand, and they can see and dispute every breach."""

import json

import pytest

from learning import clock
from learning.guards.actions import Action
from learning.selectors.obedience import guards_json
from learning.services.deciding.rules import rule_edit
from learning.services.forgetting.forget import event_forget
from learning.services.running.rounds import round_run
from learning.services.storing.actions import actions_store
from tests.builders import learned_rule
from tests.connecting.conftest import add_rule
from tests.guarding.steps import LINT, NO_PIP

NO_CONDA = {"on": "command", "commands": ["conda install"]}


def levels(workspace):
    return [(one["guard"], one["level"]) for one in guards_json(workspace)]


def ran(workspace, *lines, **facts):
    now = clock.now().timestamp()
    done = [
        Action("command", text=line, id=f"c{n}", session="past", at=now - 99 + n, **facts)
        for n, line in enumerate(lines)
    ]
    actions_store(workspace, done)


def test_each_guard_has_its_own_level_and_keeps_it_through_an_edit(coding, guarded, command):
    command("guard", "set", guarded.code, stdin=json.dumps([NO_PIP, LINT]))
    assert levels(coding) == [(NO_PIP, "block"), (LINT, "block")]
    command("guard", "level", guarded.code, "observe", "--guard", "2")
    command("guard", "set", guarded.code, stdin=json.dumps([NO_CONDA, edited := LINT | {"unless_ran": ["mypy"]}]))
    assert levels(coding) == [(NO_CONDA, "block"), (edited, "observe")]
    assert "2 guards" in command("guard", "level", guarded.code, "off", "--guard", "3", status=1)


def test_after_a_rewording_the_block_holds_and_the_judges_new_guard_is_a_proposal(
    coding, guarded, talk, judge, command
):
    judge.answers["guard"] = lambda asked: {"guards": [{"rule": guarded.code, "guard": NO_CONDA}]}
    rule_edit(guarded, text="Add packages with uv, never with conda.", actor="person")
    session = talk()
    assert "reworded" in session.news and session.run("pip install a")
    round_run(coding, actor="person")
    assert levels(coding) == [(NO_PIP, "block")] and "--proposed" in talk().news
    command("guard", "set", guarded.code, "--proposed")
    assert levels(coding) == [(NO_CONDA, "block")]


@pytest.mark.parametrize("worded_in_it", [False, True])
def test_the_block_holds_when_an_event_behind_the_rule_is_forgotten(coding, talk, judge, command, worded_in_it):
    rule = learned_rule(coding, "add packages with uv")
    if worded_in_it:
        rule.evidence.update(raw="something else altogether")
        rule.evidence.filter(pk=rule.evidence.first().pk).update(raw=rule.text)
    command("guard", "set", rule.code, "--level", "block", stdin=json.dumps(NO_PIP))
    judge.answers["guard"] = lambda asked: {"guards": [{"rule": rule.code, "guard": NO_CONDA}]}
    event_forget(rule.evidence.first(), actor="person")
    round_run(coding, actor="person")
    assert (coding.rules.get().text != rule.text) == worded_in_it
    assert levels(coding) == [(NO_PIP, "block")]
    session = talk()
    assert session.run("pip install a") and session.run("pip install a")


def test_a_guard_that_rose_by_itself_must_be_proved_again_after_a_rewording(coding, guarded):
    coding.guards.update(level="remind", raised=True)
    rule_edit(guarded, text="Add packages with poetry.", actor="person")
    assert levels(coding) == [(NO_PIP, "observe")]


def test_a_rule_without_a_guard_gets_one_as_its_level_is_set(coding, talk, command):
    command("guard", "level", add_rule(coding, 1, "never use npm here").code, "block")
    assert talk().run("npm install left-pad")


def test_a_refused_call_is_caught_and_never_a_breach(coding, guarded, command):
    ran(coding, "pip install a", refused=True)
    command("guard", "set", guarded.code, stdin=json.dumps(NO_PIP | {"instead": ["poetry add"]}))
    assert [(one["breaches"], one["caught"]) for one in guards_json(coding)] == [(0, 1)]


def test_a_false_alarm_leaves_the_counts_and_is_shown_to_the_judge(coding, guarded, command, judge):
    ran(coding, "pip install a", "pip install -e .", "uv add b")
    newest, oldest = json.loads(command("guard", "breaches", guarded.code, "--json"))
    assert (newest["text"], oldest["text"], oldest["session"]) == ("pip install -e .", "pip install a", "past")
    command("guard", "breaches", guarded.code, "--false-alarm", newest["id"])
    assert [(one["occasions"], one["breaches"]) for one in guards_json(coding)] == [(2, 1)]
    assert "false alarm" in command("guard", "breaches", guarded.code)

    better = NO_PIP | {"unless_words": ["-e"]}
    judge.answers["guard"] = lambda asked: {
        "guards": [
            {"rule": one["id"], "guard": better} for one in asked["rules"] if one["false_alarms"] == [newest["text"]]
        ]
    }
    round_run(coding, actor="person")
    assert coding.guards.get().proposed == [better]
    command("guard", "breaches", guarded.code, "--count-again", newest["id"])
    assert [(one["occasions"], one["breaches"]) for one in guards_json(coding)] == [(3, 2)]


def test_the_persons_own_wrappers_are_set_aside(guarded, talk, command):
    assert not talk().run("quietly pip install a")
    command("config", "set", "wrappers", "quietly")
    assert talk().run("quietly pip install a")


@pytest.mark.parametrize("cause", ["disableAllHooks", "tool hook"])
def test_the_person_is_told_when_a_block_cannot_act(guarded, talk, folder, command, cause):
    if cause == "disableAllHooks":
        (folder / ".claude/settings.json").write_text('{"disableAllHooks": true}')
    else:
        settings = json.loads((file := folder / ".claude/settings.local.json").read_text())
        del settings["hooks"]["PreToolUse"]
        file.write_text(json.dumps(settings))
    assert cause in command("guard", "level", guarded.code, "block") and cause in talk().news
    assert cause in command("doctor", status=int(cause == "disableAllHooks"))
