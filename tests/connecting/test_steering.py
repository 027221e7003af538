"""The chat is enough: rules by their words, "allow it", levels, and news of what was caught."""

import errno
import json
import os
import time

import pytest

from learning.agents.hooks import typed_commands
from learning.agents.hooks.pointing import pointing_phrase
from learning.agents.local.names import write_names
from learning.agents.local.spool import spooled_files
from learning.selectors.pages.loading import loading_of
from learning.services.listening.chat import Speaker, command_run
from smlearn_base.errors import Refused
from tests.connecting.conftest import add_rule, context_of, repository

DRAFT, LINT, TYPES, TABS, TESTS, NPM = (*(f"L-2026-01-01-0{number}" for number in range(1, 6)), "N-0A1B2C")
NAMES = {
    DRAFT: ["Open pull requests as draft PRs.", "guarded"],
    LINT: ["Run the linter before committing.", "unguarded"],
    TYPES: ["Check types before each commit.", "unguarded"],
    TABS: ["Indent with tabs.", "stopped"],
    TESTS: ["提交前先跑单元测试。", "guarded"],
    NPM: ["Never use npm; use pnpm.", "guarded"],
    "N-3D4E5F": ["The types live in `web/`.", "unguarded"],
}


@pytest.mark.parametrize(
    ("typed", "phrase"),
    [
        ("undo the rule about draft PRs", f"revoke {DRAFT}"),
        ("Please revoke the draft PR rule.", f"revoke {DRAFT}"),
        ('forget "indent with tabs"', None),
        ("bring back the rule about tabs", f"restore {TABS}"),
        ("enforce the instruction about npm", f"block {NPM}"),
        ("set the linter rule to remind", f"remind {LINT}"),
        ("stop enforcing the npm rule", f"observe {NPM}"),
        (f"block {DRAFT} and {NPM}", f"block {DRAFT} {NPM}"),
        (f"turn off {NPM.lower()}", f"off {NPM}"),
        (f"revoke {NPM}", f"revoke {NPM}"),
        (f"allow {DRAFT} and open it", f"allow {DRAFT}"),
        ("撤销单元测试那条", f"hint revoke {TESTS}"),
        ("把单元测试的那一条撤销", f"hint revoke {TESTS}"),
        ("删掉风险提示那条", None),
        (f"放行{NPM}，然后继续", f"allow {NPM}"),
        ("撤销关于单元测试的规则", f"revoke {TESTS}"),
        ("把提交前跑测试那条规则设为拦截", f"block {TESTS}"),
        ("请把 npm 的指令改成提醒吧", f"remind {NPM}"),
        (f"把 {DRAFT} 设为关闭", f"off {DRAFT}"),
        ("undo the rule about commits", f"which revoke {LINT} {TYPES}"),
        ("undo the rule about draft emails", f"hint revoke {DRAFT}"),
        ("undo the rule about semicolons", "hint revoke"),
        ("remove the rule about the linter", f"hint revoke {LINT}"),
        (f"allow {DRAFT} only if the tests pass", None),
        (f"don't block {DRAFT}", None),
        (f"why did you block {DRAFT}?", None),
        ("undo the change to the rules engine", None),
        ("undo the change to the linter rule", None),
        ("revoke the firewall rule", None),
        ("disable the no-console rule", None),
        ("add a rule about draft PRs to the docs", None),
        ("撤销对规则引擎的修改", None),
        ("撤销对单元测试规则的修改", None),
        ("yes, allow it", None),
        ("I changed my mind, undo the linter rule", f"revoke {LINT}"),
        ("Actually, forget the linter rule. I've changed my mind.", f"revoke {LINT}"),
        ("can you get rid of that linter rule? I changed my mind", f"hint revoke {LINT}"),
        ("undo the linter rule if I changed my mind", None),
        ("undo that rule", f"hint revoke {TESTS}"),
        ("delete that rule", None),
        ("enforce the types rule", f"block {TYPES}"),
    ],
)
def test_what_a_message_is_taken_for(tmp_path, typed, phrase):
    write_names(str(tmp_path), NAMES)
    assert (" ".join(pointing_phrase(typed, str(tmp_path), "s") or ()) or None) == phrase


@pytest.fixture
def chat(coding, folder, command, fire, feed):
    """A connected repository whose own instruction against npm is at block."""
    repository(folder, CLAUDE="- Never run `npm install` here.\n")
    command("connect", "claude-code")

    class Chat:
        code = json.loads(command("instructions", "--json"))[0]["id"]

        def say(self, prompt):
            reply = fire("UserPromptSubmit", prompt=prompt, session_id="s")
            command("rules")  # as the background would
            return reply

        def run(self, line):
            call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": line}}
            return not feed(json.dumps(call | {"session_id": "s", "cwd": str(folder)}).encode())

    command("guard", "set", Chat.code, "--level", "block", stdin='{"on": "command", "commands": ["npm install"]}')
    return Chat()


@pytest.mark.parametrize("answer", ["Yes, allow it.", "好的，放行吧"])
def test_allow_it_answers_only_the_refusal_just_before_it(chat, answer):
    assert not chat.run("npm install")
    chat.say("Why do you need that?")
    assert chat.say(answer) == {} and not chat.run("npm install")
    assert "npm install" in chat.say(answer)["systemMessage"]
    assert chat.run("npm install")


def test_a_level_is_set_by_words_and_an_instruction_is_revoked_as_far_as_it_can_be(chat, folder):
    chat.say("stop enforcing the rule about npm")
    assert chat.run("npm install")
    chat.say(f"block {chat.code}")
    assert not chat.run("npm install a")
    chat.say(f"revoke {chat.code}")
    assert chat.run("npm install b") and "npm install" in (folder / "CLAUDE.md").read_text()
    assert "still reads it" in chat.say("Go on.")["systemMessage"]


@pytest.mark.parametrize(("wish", "runs"), [("enforce the pip rule", False), ("undo the rule about pip", True)])
def test_a_rule_can_be_named_before_it_has_started(chat, coding, fire, wish, runs):
    fire("UserPromptSubmit", prompt="remember: never run `pip install`; use `uv add`.", session_id="s")
    assert pointing_phrase("enforce the pip rule", coding.root, "another") is None
    assert "never run `pip install`" in chat.say(wish)["systemMessage"]
    assert (chat.run("pip install requests"), coding.rules.get().is_active) == (runs, not runs)


def test_when_two_rules_fit_nothing_changes_until_one_is_picked(chat, coding):
    rules = [add_rule(coding, 1, NAMES[LINT][0]), add_rule(coding, 2, NAMES[TYPES][0])]
    asked = chat.say("undo the rule about commits")["systemMessage"]
    assert all(rule.text in asked for rule in rules) and not coding.rules.filter(status="retired")
    chat.say("2")
    assert list(coding.rules.filter(status="retired")) == rules[1:]
    assert "changed nothing" in chat.say("remove the rule about the linter")["systemMessage"]
    assert [message.text for message in coding.messages.all()] == ["remove the rule about the linter"]


def test_what_is_enforced_and_was_caught_is_told_and_opens_one_session_a_week(chat, command, fire, folder):
    def opening(session):
        return fire("SessionStart", session_id=session).get("systemMessage", "")

    assert opening("s") == "" and not chat.run("npm install")
    fire("Stop", session_id="s")
    for told in (command("status"), context_of(chat.say("show what you learned"))):
        assert f"{chat.code} [block] Never run `npm install` here. (refused 1 time, last on " in told
    assert "learned 0 rules and caught 1 slip" in opening("second") and opening("third") == ""
    os.utime(folder / ".learning/agents/week-shown", (0, time.time() - 8 * 24 * 3600))
    assert "caught 1 slip" in opening("fourth")


def test_the_agent_can_neither_set_nor_lower_a_guard(chat, coding, command):
    rule = add_rule(coding, 1, "Use uv.")
    command("guard", "set", rule.code, "--level", "block", stdin='{"on": "command", "commands": ["pip install"]}')
    for actor in ("agent", "member (agent)"):
        for name in ("off", "block", "allow", "revoke"):
            with pytest.raises(Refused, match="only the user"):
                command_run(coding, name, rule.code, Speaker(actor, "s"))
    refused = [f"smlearn guard level {rule.code} off", f"cd api && uv run smlearn revoke {rule.code}"]
    passed = ["smlearn guard list", "grep 'smlearn guard level' docs", "smlearn revoke L-2026-01-01-09"]
    assert [line for line in refused + passed if chat.run(line)] == passed


@pytest.mark.parametrize("typed", [f"revoke {DRAFT}", "remember: use uv"])
def test_a_command_that_cannot_be_saved_is_said_to_have_failed(coding, fire, monkeypatch, typed):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(typed_commands, "spool_write", full)
    assert "nothing changed: No space left on device" in fire("UserPromptSubmit", prompt=typed)["systemMessage"]


def test_a_saved_command_that_nothing_carries_out_is_reported(coding, folder, fire):
    fire("UserPromptSubmit", prompt="remember: use uv")
    assert fire("UserPromptSubmit", prompt="Go on.") == {}
    os.rename(spooled_files(str(folder))[0], folder / ".learning/spool" / f"{1:020d}-0-remember.json")  # noqa: PTH104
    assert "has not been carried out" in fire("UserPromptSubmit", prompt="And on.")["systemMessage"]


def test_a_rules_page_names_the_way_by_which_each_agent_gets_it(coding, folder, command):
    repository(folder)
    rule = add_rule(coding, 1, "Use uv.")
    assert [way.en for way in loading_of(rule, coding).ways] == ["No agent is connected, so none is given it yet."]
    for agent in ("claude-code", "codex"):
        command("connect", agent)
    loading = loading_of(rule, coding)
    assert loading.line in (folder / ".claude/rules/smlearn.md").read_text().splitlines()
    assert [way.en for way in loading.ways] == [
        "Codex is told it as a session starts.",
        "Claude Code loads it from .claude/rules/smlearn.md.",
    ]
