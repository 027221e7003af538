import json
import shutil
from datetime import timedelta

import pytest
from click.testing import CliRunner

from learning import clock
from learning.judges.protocol import JudgeFailed
from learning.selectors import settings
from smlearn_site.cli import checkup as command
from smlearn_site.cli import cli
from smlearn_site.cli.checkup import steps
from tests.builders import ScriptedJudge
from tests.capturing.samples import agent_line, user_line, write_lines

# Days before the history's end, which is itself long past.
DEMANDS = {"pin the version": (40, 30, 12, 3), "keep the changelog": (35, 9, 2), "test time zones": (8, 5, 1)}
DEMANDS |= {"name the branch": (50, 45, 41), "far too old": (130, 120, 110)}


class Judge(ScriptedJudge):
    """A message that opens with "Please" demands the words up to its comma."""

    parallel, fails_on = 4, ""

    def answer(self, question):
        if question["kind"] == self.fails_on:
            raise JudgeFailed("claude reported an error: {said}", said="You've hit your limit")
        if question["kind"] == "capture":
            asking = [one for one in question["messages"] if one["text"].startswith("Please")]
            events = [{"id": one["id"], "type": "correction", "raw": one["text"]} for one in asking]
            claims = [{"id": one["id"], "wording": "plain", "held": "pin" not in one["text"]} for one in asking]
            return {"events": events, "complete": True, "claims": claims}
        if question["kind"] == "label":
            named = [(one["id"], one["raw"].removeprefix("Please ").partition(",")[0]) for one in question["events"]]
            return {"labels": [{"id": key, "intent": intent} for key, intent in named]}
        return super().answer(question)


@pytest.fixture
def judge(monkeypatch):
    judge = Judge()
    monkeypatch.setattr(settings, "judge_from", lambda _settings: judge)
    return judge


@pytest.fixture
def history(folder, home):
    """Writes Claude Code's transcripts of the folder, where it keeps them."""

    def write(demands=DEMANDS):
        for demand, days in demands.items():
            for day in days:
                at, session = clock.now() - timedelta(days=200 + day), f"{demand.split()[0]}-{day}"
                about = {"sessionId": session, "cwd": str(folder), "timestamp": at.isoformat()}
                lines = [
                    user_line(f"Add button number {day}", **about),
                    agent_line({"type": "text", "text": "It is done."}) | about,
                    user_line(
                        f"Please {demand}, as in task {day}",
                        **about | {"timestamp": (at + timedelta(minutes=9)).isoformat()},
                    ),
                ]
                write_lines(home.parent / f".claude/projects/work/{session}.jsonl", lines)

    return write


@pytest.fixture
def checkup(db, folder, monkeypatch, tmp_path):
    """Runs the command in this process, with no agent's program on PATH. With `typed`, it is at a terminal."""
    (programs := tmp_path / "programs").mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.setattr(command, "boot", lambda: None)

    def run(*words, typed=None, status=0, at=folder):
        monkeypatch.setattr(steps, "at_a_terminal", lambda: typed is not None)
        done = CliRunner().invoke(cli, ["checkup", "--workspace", str(at), *words], typed, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return json.loads(done.stdout) if "--json" in words else " ".join(done.output.split())

    run.programs = programs
    return run
