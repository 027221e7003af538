import json
import shlex
import tomllib

import pytest

from learning.agents.connecting.program import shell_line
from learning.models import Workspace
from learning.selectors.settings import setting_get
from smlearn_site.cli import agent_offers
from tests.connecting.conftest import files_in, git

THEIR_FILES = {
    ".claude/settings.local.json": b'\xef\xbb\xbf{\r\n\t"permissions": {"allow": ["Bash(ls)"]}, "hooks": {"Stop": '
    b'[{"matcher": "", "hooks": [{"type": "command", "command": "say done"}]}], "SessionEnd": []}}',
    ".mcp.json": b'{"mcpServers":{"db":{"command":"db-mcp"}}}',
    ".codex/hooks.json": b'{"hooks": {}}',
    ".codex/config.toml": b'# mine\r\nmodel = "small"  # cheap\r\n\r\n[mcp_servers.db]\r\ncommand = "db-mcp"',
    ".cursor/hooks.json": b'{"version": 1, "hooks": {"sessionStart": [{"command": "./mine.sh"}]}}',
    ".cursor/mcp.json": b"",
    "AGENTS.md": "\ufeff# Ours\r\n不要改这里".encode(),
}
AGENTS = ["claude-code", "codex", "copilot", "cursor"]


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)


@pytest.mark.parametrize("agent", [*AGENTS, "harness"])
@pytest.mark.parametrize("theirs", [{}, THEIR_FILES], ids=["empty folder", "their files"])
def test_disconnect_gives_back_the_very_bytes(command, folder, agent, theirs):
    git(folder, "init", "-q")
    write(folder, theirs)
    before = files_in(folder)
    command("connect", agent)
    assert files_in(folder) != before
    command("connect", agent)
    command("disconnect", agent)
    assert files_in(folder) == before


def test_their_hooks_servers_and_comments_stay_beside_ours(command, folder):
    write(folder, THEIR_FILES)
    for agent in AGENTS:
        command("connect", agent)
    claude = json.loads((folder / ".claude/settings.local.json").read_bytes())
    assert claude["permissions"] == {"allow": ["Bash(ls)"]}
    assert [group["hooks"][0]["command"].count(" hook ") for group in claude["hooks"]["Stop"]] == [0, 1]
    assert list(json.loads((folder / ".mcp.json").read_bytes())["mcpServers"]) == ["db", "smlearn"]
    assert len(json.loads((folder / ".cursor/hooks.json").read_bytes())["hooks"]["sessionStart"]) == 2
    codex = (folder / ".codex/config.toml").read_bytes()
    assert codex.startswith(THEIR_FILES[".codex/config.toml"])
    assert list(tomllib.loads(codex.decode())["mcp_servers"]) == ["db", "smlearn"]
    assert (folder / "AGENTS.md").read_bytes().startswith(THEIR_FILES["AGENTS.md"])


def test_codex_servers_written_inline_are_merged(command, folder):
    theirs = 'mcp_servers = { db = { command = "x" } }\nmodel = "small"\n'
    write(folder, {".codex/config.toml": theirs.encode()})
    command("connect", "codex")
    merged = tomllib.loads((folder / ".codex/config.toml").read_text())
    assert merged["mcp_servers"].pop("smlearn")["args"][-3:] == ["mcp", "--workspace", str(folder)]
    assert merged == tomllib.loads(theirs)


def test_what_they_added_since_survives_disconnect(command, folder):
    command("connect", "claude-code")
    path = folder / ".claude/settings.local.json"
    settings = json.loads(path.read_text())
    settings["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "say done"})
    path.write_text(json.dumps(settings | {"model": "small"}))
    command("connect", "claude-code")
    command("disconnect", "claude-code")
    theirs = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}, "model": "small"}
    assert json.loads(path.read_text()) == theirs


@pytest.mark.parametrize(
    ("agent", "name", "content", "cause"),
    [
        ("claude-code", ".claude/settings.local.json", b'{"hooks": {},}', "does not parse"),
        ("claude-code", ".claude/settings.local.json", b'{"hooks": []}', '"hooks" is not an object'),
        ("claude-code", ".claude/settings.local.json", b'{"hooks": {"Stop": "x"}}', "is not a list"),
        ("claude-code", ".mcp.json", b"[" * 100_000, "does not parse"),
        ("cursor", ".cursor/mcp.json", "{}".encode("utf-16"), "not UTF-8"),
        ("codex", ".codex/config.toml", b"model = ", "does not parse"),
        ("codex", ".codex/config.toml", b'mcp_servers.db.command = "x"\nmodel = "small"\n', "dotted keys"),
        ("harness", "CLAUDE.md", b"<!-- smlearn:begin -->\nmine\n", "smlearn:end"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_merged_is_refused_and_nothing_changes(command, folder, agent, name, content, cause):
    write(folder, {name: content})
    before = files_in(folder)
    said = command("connect", agent, status=1)
    assert name in said and cause in said
    assert files_in(folder) == before
    assert not Workspace.objects.exists()


def test_settings_that_lead_out_of_the_workspace_are_refused(command, folder, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (folder / ".claude").symlink_to(tmp_path / "elsewhere")
    assert "outside the workspace" in command("connect", "claude-code", status=1)
    assert not list((tmp_path / "elsewhere").iterdir())


def test_a_dry_run_says_what_would_change_and_changes_nothing(command, folder):
    said = command("connect", "cursor", "--dry-run")
    assert "Would register" in said and "Would create .cursor/rules/smlearn.mdc" in said
    assert not list(folder.iterdir())
    command("connect", "cursor")
    before = files_in(folder)
    assert "Would remove .cursor/hooks.json" in command("disconnect", "cursor", "--dry-run")
    assert files_in(folder) == before


def test_connecting_twice_changes_nothing(command, folder):
    assert "/hooks" in command("connect", "codex")
    before = files_in(folder)
    assert "in place already" in command("connect", "codex")
    assert files_in(folder) == before


def test_files_that_name_this_machine_stay_out_of_git(command, folder):
    git(folder, "init", "-q")
    command("connect", "claude-code")
    command("connect", "cursor")
    assert git(folder, "status", "--short") == ""


def test_a_worktree_gets_hooks_of_its_own_and_shares_the_workspace(command, folder, tmp_path):
    git(folder, "init", "-q")
    git(folder, "commit", "-q", "--allow-empty", "-m", "first")
    git(folder, "worktree", "add", "-q", tmp_path / "side")
    command("connect", "claude-code", at=tmp_path / "side")
    assert Workspace.objects.get().root == str(folder)
    assert {".claude/settings.local.json", ".mcp.json"} <= files_in(tmp_path / "side").keys()
    command("disconnect", "claude-code", at=tmp_path / "side")
    assert [path.name for path in (tmp_path / "side").iterdir()] == [".git"]


def test_the_harness_is_refused_in_a_coding_workspace(command, coding):
    assert "Investor Harness" in command("connect", "harness", status=1)


@pytest.mark.parametrize("windows", [False, True])
def test_a_path_with_spaces_stays_one_word(windows):
    program = r"C:\Users\Li Wei\smlearn.exe" if windows else "/home/li wei/it's $HOME/smlearn"
    assert shlex.split(shell_line([program, "hook"], windows=windows)) == [program.replace("\\", "/"), "hook"]


@pytest.mark.parametrize(("agreed", "preset"), [(True, "claude"), (False, "")])
def test_the_agent_becomes_the_judge_only_on_a_yes(coding, folder, monkeypatch, capsys, agreed, preset):
    monkeypatch.setattr("click.confirm", lambda *question, default: agreed)
    agent_offers.make_offers(folder, "claude-code")
    assert "sends Anthropic your redacted messages" in capsys.readouterr().out
    assert setting_get("judge.preset") == preset


def test_past_conversations_are_read_on_a_yes(coding, folder, home, monkeypatch):
    line = {"type": "user", "uuid": "u", "sessionId": "s", "timestamp": "2026-01-01T10:00:00Z", "cwd": str(folder)}
    project = home.parent / ".claude/projects" / "".join(each if each.isalnum() else "-" for each in str(folder))
    project.mkdir(parents=True)
    (project / "s.jsonl").write_text(json.dumps(line | {"message": {"role": "user", "content": "Always use uv."}}))
    monkeypatch.setattr("click.confirm", lambda question, default: "Read" in question)
    agent_offers.make_offers(folder, "claude-code")
    assert coding.messages.get().text == "Always use uv."
