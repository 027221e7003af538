"""Writes tests/data/releases/VERSION.zip: what this release stores, which every later one must open.

It holds the database as SQL, a workspace of each profile, the monitor's patterns, and what the lists printed. Queued
work and offers to undo are among it. An argument names the file in place of VERSION.
"""

import json
import os
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import zipfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RELEASES = ROOT / "tests/data/releases"
DEMO = ROOT / "smlearn_site/demo"
HISTORY = ROOT / "tests/data/history"
LEDGERS = {"coding": "engineer", "investor": "analyst"}
LISTS = ("rules", "proposals", "vetoes", "events", "watch")
ELSEWHERE = "/moved"  # stands for the temporary folder
RECORDED_JUDGE = """
import json, pathlib, sys
from smlearn_site.demo.judge import RecordedJudge
print(json.dumps(RecordedJudge(pathlib.Path(sys.argv[1])).ask(json.load(sys.stdin)).answer))
"""


def smlearn(base: Path, *words: object, folder: str = "", typed: str = "") -> str:
    return python(base, "-m", "smlearn_site", *words, folder=folder, typed=typed)


def python(base: Path, *words: object, folder: str = "", typed: str = "") -> str:
    environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    environment |= {"SMLEARN_HOME": str(base / "data"), "TZ": "UTC"}
    command = [sys.executable, "-P", *map(str, words)]
    options = {"cwd": base / folder, "env": environment, "input": typed, "encoding": "utf-8"}
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, **options).stdout


def lists_of(base: Path, folder: str) -> dict[str, list[dict[str, object]]]:
    return {name: json.loads(smlearn(base, name, "--json", folder=folder)) for name in LISTS}


def use_workspace(base: Path, profile: str) -> None:
    (base / profile).mkdir()
    smlearn(base, "init", "--profile", profile, folder=profile)
    judge = [sys.executable, "-c", RECORDED_JUDGE, str(DEMO / f"{LEDGERS[profile]}.answers.json")]
    smlearn(base, "config", "set", "judge.command", shlex.join(judge))
    smlearn(base, "replay", DEMO / f"{LEDGERS[profile]}.jsonl", folder=profile)
    smlearn(base, "config", "unset", "judge.command")
    first, second, *_ = (rule["id"] for rule in lists_of(base, profile)["rules"] if rule["status"] == "trial")
    smlearn(base, "revoke", first, folder=profile)
    smlearn(base, "signal", second, "--session", "later", "--satisfied", folder=profile)
    smlearn(base, "teach", folder=profile, typed="- State the unit beside every figure\n")


def use_instructions_and_guards(base: Path) -> None:
    (rules := base / "coding/.claude/rules").mkdir(parents=True, exist_ok=True)
    shutil.copy(HISTORY / "AGENTS.md.txt", rules / "project.md")
    smlearn(base, "import", *sorted((HISTORY / "sessions").iterdir())[:3], folder="coding")
    smlearn(base, "instructions", folder="coding")
    guarded = json.loads(smlearn(base, "guard", "list", "--json", folder="coding"))
    smlearn(base, "guard", "level", guarded[0]["rule"], "block", folder="coding")


def use_monitor_and_team(base: Path) -> None:
    for _ in range(3):
        decision = smlearn(base, "monitor", "--json", '{"confidence": 0.9, "uncertainty": 0.7, "domain": "sql"}')
        smlearn(base, "monitor", "--outcome", json.loads(decision)["id"], "--wrong")
    smlearn(base, "team", "workspace", "add", "desk", "--profile", "coding")
    smlearn(base, "team", "user", "add", "owner", typed=f"{os.urandom(12).hex()}\n" * 2)
    smlearn(base, "team", "role", "owner", "desk", "owner")
    smlearn(base, "team", "token", "add", "owner", "desk")


def leave_work_unfinished(base: Path) -> None:
    smlearn(base, "config", "set", "judge.command", "false")  # with a judge, pages leave their jobs to the worker
    python(base, ROOT / "scripts/release_pages.py")
    smlearn(base, "config", "unset", "judge.command")


def dump_of(database: sqlite3.Connection) -> str:
    """`iterdump` cannot write a search index so that it loads, so that is made again after the rows."""
    query = "SELECT type, name, sql FROM sqlite_master WHERE name = 'event_search' OR type = 'trigger'"
    parts = database.execute(query).fetchall()
    for kind, name, _ in parts:
        database.execute(f"DROP {kind} {name}")
    rebuild = "INSERT INTO event_search (event_search) VALUES ('rebuild');" if parts else ""
    return "\n".join([*database.iterdump(), *(f"{sql};" for *_, sql in parts), rebuild])


def main() -> None:
    RELEASES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        base = Path(scratch).resolve()
        for profile in LEDGERS:
            use_workspace(base, profile)
        use_instructions_and_guards(base)
        use_monitor_and_team(base)
        leave_work_unfinished(base)
        listed = {profile: lists_of(base, profile) for profile in LEDGERS}
        with closing(sqlite3.connect(base / "data/smlearn.sqlite3")) as database:
            dump = dump_of(database)
        for path in (base, ROOT, Path(sys.executable).parent):
            dump = dump.replace(str(path), ELSEWHERE)
        shutil.copy(base / "data/learned_patterns.json", base)
        shutil.rmtree(base / "data")
        name = sys.argv[1] if sys.argv[1:] else version("smlearn")
        with zipfile.ZipFile(RELEASES / f"{name}.zip", "x", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("database.sql", dump)
            archive.writestr("lists.json", json.dumps(listed, ensure_ascii=False))
            for path in sorted(base.rglob("*")):
                archive.write(path, path.relative_to(base))


if __name__ == "__main__":
    main()
