"""Where each action of a transcript acted, and how it ended."""

import json

import pytest

from learning.capture.transcripts import Transcript, with_side_transcripts
from learning.guards.actions import Action
from learning.guards.backtest import backtest
from learning.services.storing.actions import actions_store
from tests.guarding.steps import LINT

TOP = "/home/dev/shop"
EDIT = ("Edit", {"file_path": f"{TOP}/a.py", "old_string": "a", "new_string": "b"})
COMMIT = ("Bash", {"command": "git commit"})


def read(path, lines):
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    transcript = Transcript(path)
    list(transcript.messages(lambda _: None))
    return transcript.actions


def call(number, tool, given, said="", details=None, failed=False):
    use = {"type": "tool_use", "id": f"t{number}", "name": tool, "input": given}
    result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": said, "is_error": failed}
    where = {"sessionId": "s", "cwd": TOP, "gitBranch": "main"}
    return [
        where | {"type": "assistant", "message": {"content": [use]}},
        where | {"type": "user", "message": {"content": [result]}, "toolUseResult": details},
    ]


def session(tmp_path, *calls):
    lines = [line for n, one in enumerate(calls) for line in (call(n, *one) if isinstance(one, tuple) else one)]
    return read(tmp_path / "s.jsonl", lines)


def test_a_failure_behind_a_pipe_or_in_the_background_is_no_pass(tmp_path):
    piped = ("Bash", {"command": "ruff check | tail"}, "Found 2 errors.")
    behind = ("Bash", {"command": "ruff check"}, "", {"backgroundTaskId": "b1"})
    notice = "<task-notification><task-id>b1</task-id><status>failed</status></task-notification>"
    actions = session(tmp_path, EDIT, piped, COMMIT, behind, [{"type": "user", "message": {"content": notice}}], COMMIT)
    assert backtest(LINT, [actions]).breaches == 2
    assert [one.kind for one in actions].count("finish") == 1


def test_a_subagents_calls_inside_progress_lines_are_read(tmp_path):
    nested = [{"type": "progress", "sessionId": "s", "cwd": TOP, "data": {"message": one}} for one in call(9, *EDIT)]
    assert backtest(LINT, [session(tmp_path, nested, COMMIT)]).breaches == 1


def test_actions_have_their_checkout_and_branch_and_other_tools_only_their_name(tmp_path):
    side = f"{TOP}/.claude/worktrees/side"
    written = ("Write", {"file_path": f"{side}/a.py", "content": " x\ny"}, "", {"type": "update", "originalFile": "x"})
    actions = session(tmp_path, written, ("Read", {"file_path": "b.sql"}), ("mcp__a__b", {"c": "private"}), COMMIT)
    assert [(one.kind, one.text, one.path, one.checkout, one.branch) for one in actions[:3]] == [
        ("edit", "y", "a.py", side, ""),
        ("tool", "", "b.sql", TOP, "main"),
        ("tool", "mcp__a__b", "", TOP, "main"),
    ]
    assert backtest(LINT, [actions]).occasions == 0


@pytest.mark.parametrize(
    ("start", "branch", "top"),
    [
        ("fix/cart", "fix/cart", "fix/cart"),
        ("fix/cart/api", "fix/other", "fix/cart"),
        ("fix", "fix/cart", "fix"),
        ("cart/api", "fix/cart", "cart"),
    ],
)
def test_a_worktree_may_be_named_after_a_branch_with_a_slash(tmp_path, start, branch, top):
    where, top = {"cwd": f"{TOP}/.worktrees/{start}", "gitBranch": branch}, f"{TOP}/.worktrees/{top}"
    lines = [*call(1, "Write", {"file_path": f"{top}/a.py", "content": "x"}), *call(2, *COMMIT)]
    actions = read(tmp_path / "s.jsonl", [line | where for line in lines])
    assert (actions[0].checkout, actions[0].path) == (top, "a.py")
    assert backtest(LINT, [actions]).breaches == 1


ATTACHED = {
    "type": "attachment",
    "uuid": "u",
    "cwd": TOP,
    "attachment": {"type": "file", "filename": f"{TOP}/db/a.sql"},
}


@pytest.mark.parametrize(
    ("first", "breaches"),
    [
        ([ATTACHED], 0),
        (("Grep", {"path": f"{TOP}/db/a.sql", "output_mode": "content"}), 0),
        (("Grep", {"glob": "**/a.sql", "output_mode": "content"}), 0),
        (("Grep", {"glob": "*.sql", "output_mode": "content"}), 1),
        (("Grep", {"path": "db/a.sql"}), 1),
    ],
)
def test_a_file_is_read_by_being_attached_or_searched(tmp_path, first, breaches):
    guard = {"on": "edit", "paths": ["*.py"], "unless_read": ["db/a.sql"]}
    assert backtest(guard, [session(tmp_path, first, EDIT)]).breaches == breaches


def test_a_codex_subagents_rollout_belongs_to_its_parents_session(tmp_path):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "parent"}}}
    item = {"type": "CommandExecution", "id": "c1", "command": "git commit", "cwd": f"{TOP}/api", "exit_code": 0}
    lines = [
        {"type": "session_meta", "payload": {"id": "child", "cwd": TOP, "source": source}},
        {"type": "event_msg", "payload": {"type": "item_completed", "item": item}},
    ]
    (action,) = read(child := tmp_path / "rollout-2-child.jsonl", lines)
    assert (action.session, action.folder) == ("parent", f"{TOP}/api")
    assert child in with_side_transcripts([tmp_path / "rollout-1-parent.jsonl"])


def test_a_breach_at_the_end_of_a_long_edit_is_stored_and_counted(coding):
    added = "total += 1\n" * 2_000 + "breakpoint()\n"
    actions_store(coding, [Action("edit", text=added, path="a.py", session="s", at=1.8e9)])
    stored = [Action("edit", text=row.text, path=row.path) for row in coding.actions.all()]
    assert len(backtest({"on": "edit", "paths": ["*.py"], "matching": "breakpoint"}, [stored]).found) == 1
