"""A data folder and a workspace on disk, the commands run on them, and what must hold after any fault."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

LEDGER = ".learning/question-ledger.jsonl"
GLOBAL_RULES = ".learning/learned-rules.md"
OWN_LINE = "Keep this line: the person wrote it."
DEMANDS = (
    "name the unit beside every figure",
    "describe the rollback plan for each migration",
    "link the ticket from the pull request",
    "put imports in alphabetical order",
    "print timestamps in UTC",
)


@dataclass
class Done:
    code: int
    stdout: str
    stderr: str
    seconds: float
    steps: list
    renamed: list  # path and text of each file that was put in place
    sockets: list


def environment_for(user_folder, home):
    kept = {
        name: value for name, value in os.environ.items() if not name.startswith(("CLAUDE_", "CODEX_", "DATABASE_"))
    }
    return kept | {
        "HOME": str(user_folder),
        "TMPDIR": str(user_folder),
        "SMLEARN_HOME": str(home),
        "OPENBLAS_NUM_THREADS": "1",
    }


@contextmanager
def forking(scratch):
    """Yields a function from a request to what came of it."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("forking.py"))]
    environment = environment_for(scratch, scratch / "unused")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, text=True) as parent:

        def ask(request):
            print(json.dumps(request), file=parent.stdin, flush=True)
            return Done(**json.loads(parent.stdout.readline()))

        yield ask


class Site:
    def __init__(self, base, ask):
        self.base, self.ask = base, ask
        self.home, self.folder = base / "data", base / "work"
        self.today = datetime.now().replace(hour=12, minute=0, second=0, microsecond=0)
        self.now = self.today

    def attempt(self, *words, **faults):
        place = {"folder": str(self.folder), "home": str(self.home), "now": self.now.isoformat()}
        done = self.ask({"words": list(map(str, words)), **place, **faults})
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def run(self, *words, **faults):
        done = self.attempt(*words, **faults)
        assert done.code == 0, done.stderr
        return done

    def start(self, database=b""):
        """Two rules, delivered to an agent, and lines of the person's own in the files that hold them."""
        self.home.mkdir(mode=0o700, parents=True)
        (self.home / "smlearn.sqlite3").write_bytes(database)
        self.folder.mkdir()
        (self.folder / "AGENTS.md").write_text(f"{OWN_LINE}\n")
        self.run("init", "--profile", "coding")
        self.run("connect", "codex")
        self.append(self.demand(DEMANDS[0], "general") + self.demand(DEMANDS[1], "review"))
        self.run("learn")
        with (self.folder / GLOBAL_RULES).open("a", encoding="utf-8") as rules:
            rules.write(f"\n{OWN_LINE}\n")
        self.run("status")
        assert len(self.active_rules()) == 2

    def event(self, key, raw, days_ago=1, **fields):
        at = (self.today - timedelta(days=days_ago)).isoformat()
        given = {"id": f"{key}.1", "ts": at, "session": key, "target": key, "skill": "review", "type": "correction"}
        return given | {"raw": raw} | fields

    def demand(self, raw, skill):
        return [self.event(f"d{DEMANDS.index(raw)}-{days}", raw, days, skill=skill, intent=raw) for days in (30, 9, 2)]

    def append(self, events, path=LEDGER):
        with (self.folder / path).open("a", encoding="utf-8") as ledger:
            ledger.writelines(json.dumps(event) + "\n" for event in events)

    def save(self, copy):
        shutil.copytree(self.base, copy)

    def restore(self, copy):
        shutil.rmtree(self.base)
        shutil.copytree(copy, self.base)
        self.now = self.today

    def rows(self, query):
        with closing(sqlite3.connect(self.home / "smlearn.sqlite3")) as database:
            return sorted(database.execute(query))

    def event_ids(self):
        return [key for (key,) in self.rows("SELECT key FROM learning_event")]

    def active_rules(self):
        return dict(self.rows("SELECT code, text FROM learning_rule WHERE status IN ('trial', 'extended', 'adopted')"))

    def records(self):
        return {
            "events": self.rows("SELECT key, raw, processed FROM learning_event"),
            "messages": self.rows("SELECT key, text FROM learning_message"),
            "bad lines": self.rows("SELECT source, number FROM learning_badline"),
            "rules": self.rows("SELECT code, status, text FROM learning_rule"),
            "evidence": self.rows("SELECT COUNT(*) FROM learning_rule_evidence"),
            "proposals": self.rows("SELECT code, kind, status, text FROM learning_proposal"),
            "vetoes": self.rows("SELECT code, kind FROM learning_veto"),
            "history": self.rows("SELECT action, actor FROM learning_history WHERE action != 'rebuilt'"),
        }

    def files(self):
        found = (path for path in self.folder.rglob("*") if path.is_file())
        return {path.relative_to(self.folder).as_posix(): path.read_text("utf-8", "replace") for path in found}

    def assert_sound(self):
        """The database is whole, and the files that agents load hold the person's lines and the active rules alone."""
        assert self.rows("PRAGMA integrity_check") == [("ok",)]
        files = self.files()
        assert not [path for path in files if path.endswith(".tmp")], "stray drafts"
        assert OWN_LINE in files["AGENTS.md"] and OWN_LINE in files[GLOBAL_RULES], "the person's line is gone"
        rule_files = "".join(text for path, text in files.items() if path == GLOBAL_RULES or ".overlay." in path)
        active = self.active_rules()
        for (code,) in self.rows("SELECT code FROM learning_rule"):
            for name, text in (("the rule files", rule_files), ("AGENTS.md", files["AGENTS.md"])):
                assert text.count(code) == (code in active), f"{code} is {text.count(code)} times in {name}"
        assert not self.rows("SELECT action FROM learning_history WHERE actor = 'person (file edit)'"), "a false edit"
