"""A guard at `block` in ordinary work: pipes, the shell, worktrees, subagents, and a disk that is full."""

import io
import json
import os
import subprocess
import time

import pytest

from learning.agents.hook import handle, main
from learning.agents.hooks.large_payloads import abridged
from learning.agents.hooks.payloads import Call
from learning.agents.local.local_files import write_briefing
from learning.guards.wording import briefing_entry
from learning.workspace.marker import MARKER, register
from tests.guarding.steps import LINT, NO_PIP, TESTS_TOO

PROTECTED = {"on": "edit", "paths": ["gen/"]}
NO_PRINT = {"on": "edit", "paths": ["*.py"], "matching": r"print\("}
COMMIT = "git commit -am x"


class Desk:
    """A repository under guards, and an agent whose calls have the effects that a test gives them."""

    def __init__(self, place):
        self.root, self.home = place / "shop", place / "data"
        for name in ("a.py", "gen/b.txt", "src/c.txt", MARKER):
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text('{"id": "shop"}' if name == MARKER else "print(0)\n")
            os.utime(self.root / name, (1e9, 1e9))
        (self.root / ".learning/.gitignore").write_text("*")
        register(self.home, "shop", self.root)
        self.shell("git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a")

    def shell(self, line):
        subprocess.run(line, shell=True, cwd=self.root, check=True, capture_output=True)

    def guard(self, guard, level="block"):
        write_briefing(str(self.root), {"guards": [briefing_entry("L-1", "Mind it.", guard, level)]})

    def fire(self, event, agent="claude-code", **fields):
        payload = {"hook_event_name": event, "session_id": "s", "cwd": str(self.root)} | fields
        reply = handle(Call(abridged([json.dumps(payload, default=str).encode()]), agent), str(self.home))
        return reply.get("reason") or reply.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")

    def call(self, tool, arguments, *, does="", result="", fails=False, **fields):
        fields |= {"tool_name": tool, "tool_input": arguments}
        if refusal := self.fire("PreToolUse", **fields):
            return refusal
        if does:
            self.shell(does)
        ended = {"error": result} if fails else {"tool_response": result}
        return self.fire("PostToolUseFailure" if fails else "PostToolUse", **ended, **fields)

    def run(self, line, **more):
        return self.call("Bash", {"command": line}, **more)

    def edit(self, path, new="x = 1", old="", **more):
        return self.call("Edit", {"file_path": self.root / path, "old_string": old, "new_string": new}, **more)


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.setattr("learning.agents.hooks.launch.catch_up", lambda *_, **__: None)
    return Desk(tmp_path)


@pytest.mark.parametrize(
    ("check", "ended", "at_remind"),
    [
        ("ruff check 2>&1 | tail", {"result": {"stdout": "make: *** [lint] Error 1"}}, True),
        ("ruff check | tail", {"result": {"stdout": "All checks passed!"}}, False),
        ("ruff check || true", {}, False),
        ("ruff check", {"result": {"backgroundTaskId": "b1"}}, False),
        ("ruff check && git commit", {"fails": True, "result": "Exit code 1\nFound 2 errors."}, True),
        ("ruff check --version", {}, True),
    ],
)
def test_a_check_that_was_not_seen_to_pass_does_not_open_a_block(desk, check, ended, at_remind):
    desk.guard(LINT)
    desk.edit("a.py")
    assert not desk.run(check, **ended)
    assert ("exit status shows" in (refusal := desk.run(COMMIT))) != at_remind and refusal
    desk.guard(LINT, "remind")
    assert bool(desk.run("git commit")) == at_remind
    desk.guard(LINT)
    assert not desk.run("set -o pipefail; ruff check | tail") and not desk.run(COMMIT)


@pytest.mark.parametrize(("status", "refused"), [("completed", False), ("failed", True)])
def test_a_run_in_the_background_counts_once_its_end_is_reported(desk, status, refused):
    desk.guard(LINT)
    desk.edit("a.py")
    desk.run("ruff check", result={"backgroundTaskId": "b1"})
    desk.fire("UserPromptSubmit", prompt=f"<task-notification><task-id>b1</task-id><status>{status}</status>")
    assert bool(desk.run(COMMIT)) == refused


def test_an_edit_by_a_script_needs_the_check_too_but_the_checks_own_edit_does_not(desk):
    desk.guard(LINT)
    desk.run("ruff check")
    desk.run("./codemod", does="echo 1 >> a.py")
    assert desk.run(COMMIT)
    desk.run("ruff check --fix", does="echo 2 >> a.py")
    assert not desk.run(COMMIT)


@pytest.mark.parametrize("does", ["echo 1 >> gen/b.txt", "rm gen/b.txt", "touch 'gen/新 的.txt'"])
def test_a_protected_file_that_a_tool_changed_holds_the_commit_and_the_turn_until_it_is_undone(desk, does):
    desk.guard(PROTECTED)
    assert not desk.call("mcp__files__write", {}, does=does)
    assert "gen/" in desk.run(COMMIT) and "Undo" in desk.run(COMMIT) and "Undo" in desk.fire("Stop")
    desk.run("git restore gen", does="git checkout gen && git clean -fq gen")
    assert not desk.run(COMMIT)


def test_what_the_person_changed_is_not_held_against_the_agent(desk):
    desk.guard(NO_PRINT)
    desk.shell("echo 'print(1)' >> a.py")
    desk.run("./codemod", does="echo 'x = 1' >> a.py")
    (desk.root / "mine.py").write_text("print(2)\n")
    os.utime(desk.root / "mine.py", (time.time() + 60,) * 2)
    assert not desk.run(COMMIT)
    desk.run("./codemod", does="echo 'print(3)' >> a.py")
    assert "'a.py'" in (refusal := desk.run(COMMIT)) and "mine.py" not in refusal


def test_a_line_that_was_there_is_not_added(desk):
    desk.guard(NO_PRINT)
    assert not desk.call("Write", {"file_path": "a.py", "content": "if x:\n    print(0)\n"})
    assert not desk.edit("a.py", "\tprint(0)", old="print(0)")
    assert desk.edit("a.py", "print(0)\nprint(0)", old="print(0)")


@pytest.mark.parametrize("worktree", ["../side", ".claude/worktrees/side"])
def test_an_action_belongs_to_the_checkout_in_which_it_acts(desk, worktree):
    desk.shell(f"git worktree add -q {worktree} && git init -q ../notes")
    side, notes = desk.root / worktree, desk.root / "../notes"
    desk.guard(PROTECTED)
    assert desk.edit(f"{worktree}/gen/b.txt") and desk.edit("gen/b.txt", cwd=side) and desk.edit("gen/b.txt", cwd=notes)
    assert not desk.edit("../notes/gen/b.txt")
    desk.guard(LINT)
    desk.edit("a.py")
    assert not desk.run("cd ../notes && git commit") and not desk.run("git -C ../notes commit")
    assert not desk.run(COMMIT, cwd=side) and not desk.run("ruff check", cwd=side)
    assert desk.run(COMMIT) and desk.run(f"cd {desk.root} && {COMMIT}", cwd=notes)


def test_each_subagent_gets_its_own_reminder(desk):
    desk.guard(NO_PIP, "remind")
    assert desk.run("pip install a", agent_id="one") and desk.run("pip install a", agent_id="two")
    assert not desk.run("pip install a", agent_id="one")


def test_a_copilot_subagents_edit_is_its_sessions_and_a_bare_patch_is_read(desk):
    desk.guard(LINT)
    patch = "*** Begin Patch\n*** Update File: a.py\n+x\n*** End Patch"
    desk.call("Edit", patch, agent="copilot", session_id="sub", parent_agent_id="s")
    assert desk.run(COMMIT, agent="copilot")


def test_a_script_that_holds_a_patch_and_a_commit_is_read_whole(desk):
    desk.guard(LINT)
    assert desk.run(
        f"apply_patch <<'E'\n*** Begin Patch\n*** Update File: a.py\n+x\n*** End Patch\nE\n{COMMIT}", agent="codex"
    )


def test_a_tasks_notice_begins_no_turn_and_a_pause_for_a_subagent_ends_none(desk):
    desk.guard(TESTS_TOO)
    desk.edit("src/c.txt")
    assert not desk.fire("Stop", background_tasks=[{"id": "a1", "type": "subagent", "status": "running"}])
    desk.fire("UserPromptSubmit", prompt="<task-notification><task-id>a1</task-id></task-notification>")
    assert desk.fire("Stop", background_tasks=[{"id": "b1", "type": "shell", "status": "running"}])


def test_a_call_of_any_size_is_still_tested(desk):
    desk.guard(PROTECTED)
    assert desk.call("Write", {"content": '长"\\\n' * 1_000_000, "file_path": "gen/big.txt"})
    desk.guard(NO_PIP)
    assert desk.run("cat > rows <<E\n" + "| a | b | c | d | e | f |\n" * 400_000 + "E\npip install a")


def test_a_refusal_is_given_though_nothing_can_be_written(desk, monkeypatch):
    desk.guard(TESTS_TOO)
    desk.edit("src/c.txt")

    def full(*_, **__):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "makedirs", full)
    assert desk.fire("Stop")


def test_a_hook_that_fails_lets_the_call_through_and_says_so(desk, monkeypatch, capsys):
    write_briefing(str(desk.root), {"guards": [{"damaged": True}]})
    call = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(desk.root), "tool_name": "Bash"}
    payload = json.dumps(call | {"tool_input": {"command": "ls"}}).encode()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(payload)))
    main(["--home", str(desk.home)])
    assert "went through" in json.loads(capsys.readouterr().out)["systemMessage"]
