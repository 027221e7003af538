"""How `smlearn forget` grows with the database: one event of 10,000 and of 100,000, and then all of them.

Each figure is the processor time of the real command, less the start of Python. The sweep and the search after it each
read every row once, so ten times the events should cost ten times as much at most.
"""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.rounds import PLACES, THINGS, TIMED, VERBS

FEW, MANY = 10_000, 100_000
SECRET = "keep the launch date of the quokka project out of the changelog"


def measure() -> list[tuple[str, float, float | None]]:
    (one_few, all_few), (one_many, all_many) = _seconds(FEW), _seconds(MANY)
    return [
        ("forget one event, 100,000 stored against 10,000", one_many / one_few, 11.0),
        ("forget --all, 100,000 stored against 10,000", all_many / all_few, 12.0),
        ("seconds to forget one event of 100,000", one_many, None),
        ("seconds to forget all 100,000", all_many, None),
    ]


def _seconds(count: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as top:
        home, folder = Path(top, "home"), Path(top, "work")
        folder.mkdir()

        def run(*words: str) -> float:
            environment = os.environ | {"SMLEARN_HOME": str(home), "HOME": top}
            command = [sys.executable, "-c", TIMED, *words]
            done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=True)
            seconds, start, _ = map(float, done.stderr.splitlines()[-1].split())
            return seconds - start

        run("init", "--profile", "coding")
        event = {"v": 1, "id": "s.1", "session": "s", "skill": "docs", "type": "correction", "raw": SECRET}
        ledger = folder / ".learning/question-ledger.jsonl"
        ledger.write_text(json.dumps(event | {"ts": datetime.now().isoformat()}) + "\n")
        run("status")
        _multiply(home / "smlearn.sqlite3", count)
        one = run("forget", "s.1")
        if any(b"quokka" in path.read_bytes() for path in Path(top).rglob("*") if path.is_file()):
            raise SystemExit("forget left the sentence behind")
        return one, run("forget", "--all", "--yes")


def _multiply(database: Path, count: int) -> None:
    """Copies of the stored event with sentences of their own. Importing them would take most of the time."""
    verbs, things, places = VERBS.split(), THINGS.split(), PLACES.split()
    with sqlite3.connect(database) as stored:
        cursor = stored.execute("SELECT * FROM learning_event")
        row = dict(zip([column[0] for column in cursor.description], cursor.fetchone(), strict=True))
        del row["id"]
        start = datetime.now() - timedelta(days=400)
        rows = (
            row
            | {"key": f"s{n // 5}.{n}", "session": f"s{n // 5}", "target": f"feat/{n % 300}"}
            | {"raw": f"{verbs[n % 18]} the {things[n % 27]} in the {places[n % 13]} for case {n}"}
            | {"at": str(start + timedelta(minutes=5 * n)), "processed": True}
            for n in range(count - 1)
        )
        names = ", ".join(f'"{name}"' for name in row)
        stored.executemany(f"INSERT INTO learning_event ({names}) VALUES ({', '.join(f':{n}' for n in row)})", rows)
    stored.close()
