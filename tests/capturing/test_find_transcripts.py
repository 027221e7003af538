from pathlib import Path

from learning.capture.transcripts import find_transcripts
from learning.services.running.workspaces import workspace_register
from tests.capturing.samples import user_line, write_lines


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
    assert set(find_transcripts(folder)) == mine


def test_neighbours_subagents_and_nested_workspaces_are_left_out(coding, folder):
    (folder / "inner").mkdir()
    workspace_register(folder / "inner")
    claude("a.jsonl", f"{folder}-other")
    claude("b.jsonl", folder / "inner")
    claude("a/subagents/agent-1.jsonl", folder)
    assert find_transcripts(folder) == []


def test_a_moved_settings_folder_is_followed(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "moved"))
    path = claude("a.jsonl", folder, base=tmp_path / "moved")
    assert find_transcripts(folder) == [path]
