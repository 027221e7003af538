import json
import subprocess

from learning import clock
from learning.engine.facts import Candidate, Place
from learning.models import Workspace
from learning.selectors.layout import place_path
from learning.services.changes import changing
from learning.services.storing.writes import next_code, rule_start
from smlearn_base.words import Words

GLOBAL, OVERLAY, TARGET = Place("global"), Place("overlay", "review"), Place("target", "600001_Acme")
PLACES = [GLOBAL, OVERLAY, TARGET]


def fields(number, **changes):
    usual = {"v": 1, "id": f"s1.{number}", "ts": "2026-10-13T09:00", "session": "s1", "skill": "review"}
    return usual | {"type": "correction", "sub": "fmt", "raw": f"Sentence number {number}"} | changes


def line(number, **changes):
    return json.dumps(fields(number, **changes), ensure_ascii=False) + "\n"


def append(path, text):
    with path.open("ab") as file:
        file.write(text.encode())


def read(path):
    return path.read_bytes().decode()


def replace(path, old, new):
    assert old in read(path)
    path.write_bytes(read(path).replace(old, new).encode())


def drop_line(path, holding):
    path.write_bytes("".join(line for line in read(path).splitlines(True) if holding not in line).encode())


def start_rule(workspace, text="Name the source of each figure", place=GLOBAL, *, evidence=(), **candidate):
    with changing(workspace):
        return rule_start(
            workspace,
            Candidate(text, candidate.pop("kind", "preference"), place, homes=("review",), **candidate),
            code=next_code(workspace, "L", clock.now().date()),
            evidence=evidence,
            actor="smlearn",
            reason=Words("asked"),
        )


def file_of(rule):
    return rule.workspace.path / place_path(rule.workspace, rule.place)


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and ".git" not in path.parts
    }


def said(warnings):
    return "\n".join(warning.en for warning in warnings)


def lose_database():
    Workspace.objects.all().delete()


def git(folder, *words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True).stdout.decode()


def commit_everything(folder):
    git(folder, "init", "-q")
    git(folder, "add", "--force", ".")
    git(folder, "commit", "-q", "--allow-empty", "-m", "Everything")
