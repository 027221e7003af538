from pathlib import Path

import pytest

from learning.capture.finding import find_transcripts
from learning.services.running.workspaces import workspace_register
from tests.capturing.samples import user_line, write_lines
from tests.connecting.conftest import git, repository


def claude(name, cwd, base=None):
    lines = [{"type": "file-history-snapshot"}, user_line("hi", cwd=str(cwd))]
    return write_lines((base or Path.home() / ".claude") / "projects/lossy-name" / name, lines)


def codex(name, line):
    return write_lines(Path.home() / ".codex" / name, [line])


def test_sessions_of_the_folder_and_its_subfolders_are_found(coding, folder):
    legacy = {"type": "message", "content": [{"type": "input_text", "text": f"<cwd>{folder}</cwd>"}]}
    mine = {
        claude("a.jsonl", folder),
        claude("b.jsonl", folder / "deleted/since"),
        codex("sessions/2026/01/02/rollout-a.jsonl", {"type": "session_meta", "payload": {"cwd": str(folder)}}),
        codex("archived_sessions/rollout-b.jsonl", legacy),
    }
    assert set(find_transcripts(folder).paths) == mine


def test_neighbours_subagents_and_nested_workspaces_are_left_out(coding, folder):
    (folder / "inner").mkdir()
    workspace_register(folder / "inner")
    claude("a.jsonl", f"{folder}-other")
    claude("b.jsonl", folder / "inner")
    claude("a/subagents/agent-1.jsonl", folder)
    assert find_transcripts(folder).paths == []


def test_a_moved_settings_folder_is_followed(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "moved"))
    path = claude("a.jsonl", folder, base=tmp_path / "moved")
    assert find_transcripts(folder).paths == [path]


DEEP = [f"src/cart/part{number}.py" for number in range(8)]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    root = tmp_path_factory.mktemp("shop")
    (root / "src/cart").mkdir(parents=True)
    for name in DEEP:
        (root / name).touch()
    repository(root, README="A shop.")
    for branch in ("fix-tests", "round-to-cents"):
        git(root, "branch", branch)
    git(root, "commit", "--allow-empty", "-qm", "Merge pull request #7 from shop/vat")
    return root


def session_in(folder, *, branch="main", files=(), output=""):
    calls = [{"type": "tool_use", "name": "Read", "input": {"file_path": f"{folder}/{name}"}} for name in files]
    lines = [user_line("hi", cwd=str(folder), gitBranch=branch), {"message": {"content": [*calls, output]}}]
    return write_lines(Path.home() / ".claude/projects/lossy-name" / f"{Path(folder).name}.jsonl", lines)


@pytest.mark.parametrize(
    ("traces", "is_tied"),
    [
        ({"output": "[gone HEAD] Round"}, True),
        ({"branch": "round-to-cents"}, True),
        ({"branch": "fix-tests", "files": DEEP[:1]}, True),
        ({"branch": "vat", "files": DEEP[:1]}, True),
        ({"branch": "squashed-and-deleted", "files": DEEP}, True),
        ({"files": ["README.md", *DEEP[:2]]}, False),
        ({"branch": "fix-tests"}, False),
        ({"branch": "round-to-cents", "files": ["lib/other.rb"]}, False),
        ({"output": "[main HEAD] Made in passing", "files": ["lib/other.rb"]}, False),
        ({"output": "[gone 0123abc] Round"}, False),
    ],
)
def test_a_removed_worktree_is_tied_by_what_its_sessions_did(shop, tmp_path, traces, is_tied):
    output = traces.get("output", "").replace("HEAD", git(shop, "rev-parse", "--short", "HEAD").strip())
    path = session_in(tmp_path / "removed", **traces | {"output": output})
    found = find_transcripts(shop)
    assert (found.paths, found.recovered, found.untied) == (([path], 1, 0) if is_tied else ([], 0, 1))


def test_what_is_left_out_is_counted_by_its_reason_before_the_folder_is_a_workspace(shop, tmp_path):
    git(shop, "worktree", "add", "-q", str(tmp_path / "beside"))
    mine = session_in(tmp_path / "beside")
    for folder in (other := repository(tmp_path / "other"), other / ".worktrees/removed"):
        session_in(folder, branch="round-to-cents")
    session_in(tmp_path / "unknown")
    claude("nowhere.jsonl", "")
    found = find_transcripts(shop)
    assert found.paths == find_transcripts(tmp_path / "beside").paths == [mine]
    assert found.words.en == (
        "Found 1 session of this project. Left out: 2 from other projects; 1 from folders that are gone, with no "
        "commit, branch or files of this repository; 1 with no folder named."
    )
