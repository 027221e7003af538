"""What only a hook can know: the whole file, the branch, and the person's answer."""

import json

import pytest

from tests.connecting.conftest import add_rule, git
from tests.sharing.conftest import NO_LOG

PUSH = {"on": "command", "commands": ["git push"]}


@pytest.fixture
def under(coding, project, talk, command):
    def start(guard, level="block"):
        command("guard", "set", add_rule(coding, 1, "Mind it.").code, "--level", level, stdin=json.dumps(guard))
        return talk()

    return start


def edits(session, name, old, new):
    return session.call("Edit", file_path=str(session.folder / name), old_string=old, new_string=new)


def test_code_is_read_in_the_file_as_the_edit_leaves_it(under, project):
    project.commit({"a.ts": "/*\nhelp\n*/\nconsole.log(\n  one,\n);\nlet total = sum(2);\n"})
    session = under(NO_LOG)
    assert not edits(session, "a.ts", "help", "console.log(1)") and not edits(session, "a.ts", "one", "two")
    assert edits(session, "a.ts", "sum(", "console.log(")


def test_a_scripts_code_refuses_the_commit(under, project):
    session = under(NO_LOG)
    call = {"tool_name": "Bash", "tool_input": {"command": "./codemod"}}
    session.fire("Stop", hook_event_name="PreToolUse", **call)
    project.write({"a.ts": "console.log(1)\n", "b.ts": "// console.log(1)\n"})
    session.fire("Stop", hook_event_name="PostToolUse", **call)
    assert "in: 'a.ts'. Undo" in session.run("git commit -am x")


def test_unless_matching_looks_at_the_whole_file(under, project):
    project.commit({"1.sql": "BEGIN;\nSELECT 1;\n"})
    session = under({"on": "edit", "paths": ["*.sql"], "unless_matching": "BEGIN"})
    assert not edits(session, "1.sql", "1", "2") and not session.run("echo 'SELECT 3;' >> 1.sql")
    assert edits(session, "1.sql", "BEGIN;", "") and session.run("echo 'SELECT 3;' > 2.sql")


def test_the_branch_is_that_of_the_checkout_in_which_it_acts(under, project):
    git(project.path, "worktree", "add", "-q", ".worktrees/cart")
    session = under(PUSH | {"branches": ["main"]})
    assert session.run("git push") and not session.run("cd .worktrees/cart && git push")


def test_a_read_by_the_agents_tool_reaches_the_hook(under, project):
    session = under({"on": "edit", "paths": ["queries/"], "unless_read": ["schema.sql"]})
    assert edits(session, "queries/a.sql", "", "x")
    session.call("Read", file_path=str(project.path / "schema.sql"))
    assert not edits(session, "queries/a.sql", "", "x")
    hooks = json.loads((project.path / ".claude/settings.local.json").read_text())["hooks"]
    assert "Read" in hooks["PostToolUse"][0]["matcher"] and "Read" not in hooks["PreToolUse"][0]["matcher"]


@pytest.mark.parametrize(
    ("said", "is_read"),
    [("follow @schema.sql.", True), ('照着@"db/schema.sql"，写查询', True), ("me@schema.sql, or @a.sql @.", False)],
)
def test_a_file_named_with_an_at_sign_is_read(under, said, is_read):
    session = under({"on": "edit", "paths": ["queries/"], "unless_read": ["schema.sql"]})
    session.say(said)
    assert bool(edits(session, "queries/a.sql", "", "x")) != is_read


@pytest.mark.parametrize("level", ["remind", "block"])
def test_a_reminder_to_read_is_given_once_a_session(under, level):
    session = under({"on": "edit", "paths": ["queries/"], "unless_read": ["schema.sql"]}, level)
    refused = [bool(edits(session, f"queries/{name}.sql", "", "x")) for name in "aab"]
    session.say("go on")
    assert [*refused, bool(edits(session, "queries/c.sql", "", "x"))] == [True, *[level == "block"] * 3]


def test_an_mcp_tool_is_refused(under):
    session = under({"on": "command", "commands": ["mcp__linear__create_issue"]})
    assert session.call("mcp__linear__create_issue", title="x") and not session.call("mcp__linear__list_issues")


@pytest.mark.parametrize(
    ("agent", "decision"), [("claude-code", "ask"), ("copilot", "ask"), ("codex", "deny"), ("cursor", "deny")]
)
def test_ask_blocks_an_agent_that_cannot_ask(under, fire, agent, decision):
    under(PUSH, "ask")
    event = "preToolUse" if agent == "cursor" else "PreToolUse"
    reply = fire(
        "sessionStart" if agent == "cursor" else "SessionStart",
        agent,
        hook_event_name=event,
        tool_name="Bash",
        tool_input={"command": "git push"},
    )
    assert (reply.get("permission") or reply["hookSpecificOutput"]["permissionDecision"]) == decision


def test_the_person_can_set_ask_in_chat(under, coding):
    (session := under(PUSH, "observe")).say("set L-2026-01-01-01 to ask")
    session.end(coding)
    assert "Let it run?" in session.run("git push")


def test_a_call_that_the_person_let_run_is_no_breach_and_the_next_is_asked_again(under, coding, command):
    session = under(PUSH, "ask")
    assert "Let it run?" in session.run("git push")
    session.fire("Stop", hook_event_name="PostToolUse", tool_name="Bash", tool_input={"command": "git push"})
    assert "Let it run?" in session.run("git push")
    session.end(coding)
    (guard,) = json.loads(command("guard", "list", "--json"))
    assert (guard["occasions"], guard["breaches"], guard["caught"]) == (2, 0, 1)
