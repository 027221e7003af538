"""Rules reach worktrees, subagents and resumed sessions, and only a person's prompts are heard."""

import json
import os
import shutil
import subprocess
from datetime import date

import pytest

from learning.agents.connected import connected_agents
from learning.agents.connecting.program import shell_line
from learning.agents.connecting.worktrees import GIT_HOOK
from learning.agents.local.callers import caller_take
from learning.agents.local.spool import spooled_files, spooled_record
from learning.selectors.vouching import needs_person
from tests.connecting.conftest import add_rule, context_of, git, repository

RULE = "Keep money in Decimal."


def spooled(folder, kind):
    return [record for record in map(spooled_record, spooled_files(str(folder))) if record["kind"] == kind]


def test_a_worktree_inside_the_checkout_is_told_what_the_checkouts_file_holds(coding, folder, command, fire):
    repository(folder)
    command("connect", "claude-code")
    rule = add_rule(coding, 1, RULE)
    git(folder, "worktree", "add", "-q", ".claude/worktrees/feat")
    assert context_of(fire("SessionStart", at=folder / ".claude/worktrees/feat")).count(RULE) == 1
    assert spooled(folder, "start")[0]["given"] == [rule.code]
    assert not (folder / GIT_HOOK).exists(), "its hooks reach a worktree by themselves"


def test_a_file_that_the_starting_folder_hides_gives_no_rule(coding, folder, command, fire):
    repository(folder, AGENTS="Prices are in euros.\n")
    command("connect", "codex", "--tracked")
    command("connect", "claude-code")
    add_rule(coding, 1, RULE)
    (folder / "api").mkdir()
    (folder / "api/CLAUDE.md").write_text("Be brief.")
    told = [context_of(fire("SessionStart", at=at, session_id=at.name)).count(RULE) for at in (folder, folder / "api")]
    assert told == [0, 1]


def test_a_subagent_is_told_what_it_neither_loads_nor_inherits(coding, folder, command, feed, tmp_path):
    repository(folder)
    for agent in ("claude-code", "codex"):
        command("connect", agent)
    rule = add_rule(coding, 1, RULE)
    (forked := tmp_path / "rollout-forked.jsonl").write_text(json.dumps({"text": f"Rules:\n- {RULE} [{rule.code}]"}))
    cases = [
        ("claude-code", {"agent_type": "Explore"}, 1),
        ("claude-code", {"agent_type": "general-purpose"}, 0),
        ("codex", {"transcript_path": str(tmp_path / "rollout-fresh.jsonl")}, 1),
        ("codex", {"transcript_path": str(forked)}, 0),
    ]
    for number, (agent, fields, times) in enumerate(cases):
        start = {"hook_event_name": "SubagentStart", "session_id": "s", "agent_id": f"a{number}", "cwd": str(folder)}
        assert context_of(feed(json.dumps(start | fields).encode(), "--agent", agent)).count(RULE) == times, fields


def test_worktrees_old_and_new_get_the_hooks_and_lose_them_again(coding, folder, command, tmp_path):
    repository(folder)
    old, new = tmp_path / "old", tmp_path / "new"
    git(folder, "worktree", "add", "-q", str(old))
    command("connect", "codex")
    git(folder, "worktree", "add", "-q", str(new))
    assert [(connected_agents(top), git(top, "status", "--porcelain")) for top in (old, new)] == [(["codex"], "")] * 2
    command("disconnect", "codex")
    assert not any(path.exists() for path in (old / ".codex", new / ".codex", folder / GIT_HOOK))


def test_the_persons_own_git_hook_stays_and_doctor_names_a_worktree_without_hooks(coding, folder, command, tmp_path):
    repository(folder)
    (folder / GIT_HOOK).write_text("#!/bin/sh\n")
    assert "git hooks are left alone" in command("connect", "copilot")
    git(folder, "worktree", "add", "-q", str(tmp_path / "new"))
    assert (folder / GIT_HOOK).read_text() == "#!/bin/sh\n"
    assert f"no hook runs in the worktree {tmp_path / 'new'}" in command("doctor")


@pytest.mark.parametrize("run", ["claude -p", "codex exec", "codex's own thread"])
def test_a_scripts_prompt_counts_only_if_the_person_says_so(coding, folder, command, fire, monkeypatch, tmp_path, run):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    (rollout := tmp_path / "rollout-a.jsonl").write_text(json.dumps({"payload": {"source": "exec"}}))
    agent = "claude-code" if run == "claude -p" else "codex"
    fields = {"transcript_path": str(rollout) if run == "codex exec" else None}
    for prompt in ("No, use uv.", "revoke L-2026-01-01-01"):
        assert fire("UserPromptSubmit", agent, prompt=prompt, **fields) == {}
    assert spooled_files(str(folder)) == []
    command("config", "set", "capture.scripts", "True")
    fire("UserPromptSubmit", agent, prompt="No, use uv.", **fields)
    assert len(spooled(folder, "message")) == 1


@pytest.mark.parametrize("shell", ["sh", "bash", "pwsh"])
def test_a_hooks_line_runs_in_each_shell_and_fails_open(tmp_path, shell):
    if not (found := shutil.which(shell)):
        pytest.skip(f"{shell} is not installed")
    program = tmp_path / "Jo O'Neil $HOME (张) & `co`" / "smlearn"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\nprintf "%s|" "$@"; cat; exit 3\n')
    program.chmod(0o755)
    line = shell_line([str(program), "--home", str(program.parent)]) + " ; exit 0"
    for printed in (f"--home|{program.parent}|payload", ""):
        quiet = os.environ | {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
        done = subprocess.run([found, "-c", line], input="payload", capture_output=True, text=True, env=quiet)
        assert (done.returncode, done.stdout.strip()) == (0, printed), done.stderr
        program.unlink(missing_ok=True)


def test_each_mcp_call_is_known_by_the_session_that_announced_it(coding, folder, feed):
    for session, satisfied in (("one", True), ("two", False)):
        call = {"tool_name": "mcp__smlearn__report_signal", "tool_input": {"rule": "L-1", "satisfied": satisfied}}
        feed(json.dumps({"hook_event_name": "PreToolUse", "session_id": session, "cwd": str(folder)} | call).encode())
    asked = [{"rule": "L-1", "satisfied": satisfied, "note": ""} for satisfied in (True, False, False)]
    assert [caller_take(str(folder), "report_signal", one) for one in asked] == ["one", "two", ""]


def test_advice_on_a_tracked_server_file_works(coding, folder, command):
    (folder / ".mcp.json").write_text("{}")
    repository(folder)
    assert "Approve" not in command("connect", "claude-code")
    assert "`smlearn connect claude-code --user` installs that" in command("doctor")
    command("connect", "claude-code", "--user")
    assert "the MCP server is installed" in command("doctor")


@pytest.mark.parametrize(
    ("texts", "is_weak"),
    [
        (["Fix the failing build. The log is attached."] * 3, True),
        (["Fix the failing build. The log is attached."] * 3 + ["the build fails again"], False),
        (["No, we never use floats for prices here."] * 3, False),
    ],
)
def test_a_buttons_sentence_alone_starts_no_rule(coding, texts, is_weak):
    events = []
    for number, text in enumerate(texts):
        placed = {"key": str(number), "session": f"s{number}", "at": coding.created_at}
        message = coding.messages.create(text=text, read_at=coding.created_at, **placed)
        events.append(coding.events.create(message=message, raw=text, type="correction", day=date.today(), **placed))
    assert needs_person(events, "Run the build before handing back.", "command") == is_weak
