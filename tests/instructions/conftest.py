import json
import os
import subprocess
from datetime import timedelta
from itertools import count

import pytest

from learning import clock
from tests.connecting.conftest import command, feed, fire, judge, launched  # noqa: F401

SIGN = "Always use `-s` when committing."


def ago(days):
    return (clock.now() - timedelta(days=days)).replace(microsecond=0)


class Repository:
    def __init__(self, root):
        self.root = root
        self.git("init", "-q", "-b", "main")

    def git(self, *words, at=None):
        dates = {f"GIT_{who}_DATE": at.isoformat() for who in ("AUTHOR", "COMMITTER") if at}
        line = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *map(str, words)]
        subprocess.run(line, cwd=self.root, env=os.environ | dates, check=True, capture_output=True)

    def write(self, files):
        for name, text in files.items():
            (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if text is None else path.write_text(text, encoding="utf-8")

    def commit(self, days_ago, files):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-qm", "Change", "--allow-empty", at=(at := ago(days_ago)))
        return at


@pytest.fixture
def repo(folder):
    return Repository(folder)


@pytest.fixture
def project(coding, repo):
    return repo


@pytest.fixture
def session(tmp_path, folder):
    """Write one of Claude Code's transcripts, whose steps are commands, or the paths of edited files."""
    (transcripts := tmp_path / "transcripts").mkdir()
    numbers = count()

    def write(days_ago, *steps, cwd=folder):
        name, lines = f"session-{next(numbers)}", [("user", "please go on with the next task")]
        for number, step in enumerate(steps):
            edit = {"name": "Edit", "input": {"file_path": str(folder / step), "old_string": "", "new_string": "x"}}
            call = {"name": "Bash", "input": {"command": step}} if " " in step else edit
            lines.append(("assistant", [{"type": "tool_use", "id": f"{name}-{number}", **call}]))
            lines.append(("user", [{"type": "tool_result", "tool_use_id": f"{name}-{number}", "content": "ok"}]))
        records = (
            {"type": role, "uuid": f"{name}-{place}", "sessionId": name, "cwd": str(cwd)}
            | {"timestamp": (ago(days_ago) + timedelta(seconds=place)).isoformat()}
            | {"message": {"role": role, "content": content}}
            for place, (role, content) in enumerate(lines)
        )
        (transcripts / f"{name}.jsonl").write_text("".join(f"{json.dumps(one)}\n" for one in records))
        return name

    write.folder = transcripts
    return write


@pytest.fixture
def listed(command, session):  # noqa: F811
    """What `smlearn instructions --json` says, once the transcripts are read."""

    def run():
        output = command("instructions", "--json", *([str(session.folder)] if any(session.folder.iterdir()) else []))
        return json.loads(output[output.index("[") :])

    return run
