import io
import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner

from learning.agents import hook
from learning.agents.hooks import launch, typed_commands
from learning.selectors import settings
from learning.services.changes import changing
from learning.services.running.rounds import rounds_run_due
from smlearn_site.cli import cli
from tests.builders import ScriptedJudge
from tests.guarding.steps import NO_PIP

RULE = "Add packages with uv, never with pip."
PAYLOADS = json.loads((Path(__file__).parents[1] / "data/agents/hook-payloads.json").read_text(encoding="utf-8"))


def payload_for(agent, event, folder, **fields):
    sample = PAYLOADS[agent][event]
    return sample | ({"workspace_roots": [str(folder)]} if agent == "cursor" else {"cwd": str(folder)}) | fields


def add_rule(workspace, number, text, *, layer="global", name="", status="trial"):
    with changing(workspace):
        return workspace.rules.create(
            code=f"L-2026-01-01-{number:02}", text=text, layer=layer, place_name=name, status=status
        )


def context_of(reply):
    return reply.get("additional_context") or reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def files_in(folder):
    """Everything but the product's own folder and git's objects."""
    found = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    return {name: path.is_file() and path.read_bytes() for name, path in found.items() if ".learning" not in name}


def git(folder, *words):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    return subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def launched(monkeypatch):
    """The commands that hooks would have started in the background."""
    commands = []
    for module in (launch, typed_commands):
        monkeypatch.setattr(module, "launch", lambda root, home, *words, queued=False: commands.append(" ".join(words)))
    return commands


@pytest.fixture
def feed(monkeypatch, capsys, launched):
    """Give the hook these bytes on stdin, and return its reply."""

    def run(stdin, *argv):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capsys.readouterr()
        hook.main(list(argv))
        printed = capsys.readouterr()
        assert printed.err == ""
        return json.loads(printed.out or "{}")

    return run


@pytest.fixture
def fire(feed, folder):
    def run(event, agent="claude-code", *, at=folder, handler=None, **fields):
        return feed(json.dumps(payload_for(agent, event, at, **fields)).encode(), "--agent", handler or agent)

    return run


@pytest.fixture
def command(db, folder):
    """Run a command in this process."""

    def run(*words, at=folder, status=0, stdin=""):
        result = CliRunner().invoke(cli, ["--workspace", str(at), *words], input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run


@pytest.fixture
def judge(monkeypatch):
    """The configured judge of every round and check. It hears a demand in every message."""

    def capture(question):
        heard = [{"id": one["id"], "type": "correction", "raw": one["text"]} for one in question["messages"]]
        return {"events": heard}

    judge = ScriptedJudge(answers={"capture": capture})
    monkeypatch.setattr(settings, "judge_from", lambda _: judge)
    return judge


def repository(path, **files):
    """With one commit, which holds these Markdown files."""
    path.mkdir(parents=True, exist_ok=True)
    git(path, "init", "-q", "-b", "main")
    for name, text in files.items():
        (path / f"{name}.md").write_text(text, encoding="utf-8")
    git(path, "add", "-A")
    git(path, "commit", "-qm", "Begin", "--allow-empty")
    return path


class Talk:
    """One session of an agent, as its hooks see it."""

    count = 0

    def __init__(self, fire, folder):
        Talk.count += 1
        self.folder = folder
        self.fire = partial(fire, session_id=f"talk-{Talk.count}", transcript_path="", stop_hook_active=False)
        self.news = self.fire("SessionStart").get("systemMessage", "")

    def call(self, tool, *, fails=False, **arguments):
        """The refusal, if there is one."""
        fields = {"tool_name": tool, "tool_input": arguments}
        if reply := self.fire("Stop", hook_event_name="PreToolUse", **fields):
            return reply["hookSpecificOutput"]["permissionDecisionReason"]
        self.fire("Stop", hook_event_name="PostToolUseFailure" if fails else "PostToolUse", **fields)
        return ""

    def run(self, line):
        return self.call("Bash", command=line)

    def say(self, text):
        return self.fire("UserPromptSubmit", prompt=text)

    def end(self, workspace):
        self.fire("Stop")
        self.fire("SessionEnd")
        rounds_run_due(workspace)


@pytest.fixture
def talk(fire, folder, command):
    command("connect", "claude-code")
    return lambda: Talk(fire, folder)


@pytest.fixture
def guarded(coding, command):
    rule = add_rule(coding, 1, RULE)
    command("guard", "set", rule.code, "--level", "block", stdin=json.dumps(NO_PIP))
    return rule
