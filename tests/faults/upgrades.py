"""What a release stored, on either database, and upgrades, backups and restores of it that are killed on the way."""

import json
import shutil
import signal
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing, contextmanager, nullcontext
from itertools import groupby
from pathlib import Path
from urllib.parse import urlsplit

from tests.faults.sites import environment_for
from tests.serving.processes import DATABASE_URL, empty_postgresql

SQLITE_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
POSTGRESQL_TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
DERIVED = ("django_", "event_search")  # the search index is made from the events, and only in SQLite
MOVED = ("learning_backtest",)  # its rows became jobs
INTO_POSTGRESQL = """
import pathlib, sys
from smlearn_site.boot import start_django
start_django()
from django.db import connections
from django.db.migrations.executor import MigrationExecutor
from smlearn_site.backups import sqlite_opened
from smlearn_site.row_copy import migrations_applied, rows_copy
with sqlite_opened(pathlib.Path(sys.argv[1])) as stored:
    MigrationExecutor(connections["default"]).migrate(migrations_applied(stored))
    rows_copy(stored, connections["default"])
"""


def row_counts(database, tables=SQLITE_TABLES):
    names = [name for (name,) in database.execute(tables).fetchall()]
    return {name: database.execute(f'SELECT count(*) FROM "{name}"').fetchone()[0] for name in names}


def row_counts_in(path):
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return row_counts(database)


def none_lost(before, after):
    kept = {name: count for name, count in before.items() if not name.startswith(DERIVED + MOVED)}
    return all(after.get(name, 0) >= count for name, count in kept.items())


@contextmanager
def released(release, scratch, ask):
    """On PostgreSQL when DATABASE_URL names a server."""
    place = empty_postgresql if DATABASE_URL else nullcontext
    with place() as url, place() as saved_url:
        yield Released(release, scratch, ask, url, saved_url)


class Released:
    def __init__(self, release, scratch, ask, url, saved_url):
        self.base, self.copy, self.ask, self.url, self.saved_url = (
            scratch / "site",
            scratch / "saved",
            ask,
            url,
            saved_url,
        )
        self.home, self.stored = self.base / "data", scratch / "stored.sqlite3"
        with zipfile.ZipFile(release) as archive:
            archive.extractall(self.base)
        self.home.mkdir()
        (self.base / "learned_patterns.json").rename(self.home / "learned_patterns.json")
        self.lists = json.loads((self.base / "lists.json").read_text(encoding="utf-8"))
        with closing(sqlite3.connect(self.stored)) as database:
            database.executescript((self.base / "database.sql").read_text(encoding="utf-8"))
        if url:
            environment = environment_for(scratch, self.home) | {"DATABASE_URL": url}
            subprocess.run([sys.executable, "-c", INTO_POSTGRESQL, self.stored], env=environment, check=True)
        else:
            shutil.copy(self.stored, self.home / "smlearn.sqlite3")
        self.save()

    def attempt(self, *words, folder="", **faults):
        place = {"folder": str(self.base / folder), "home": str(self.home), "database_url": self.url}
        done = self.ask({"words": list(map(str, words)), "watched": str(self.base), **place, **faults})
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def run(self, *words, **options):
        done = self.attempt(*words, **options)
        assert done.code == 0, done.stderr
        return done

    def steps_of(self, *words):
        """By number. Of a run of like statements, the first."""
        self.reset()
        numbered = enumerate(self.run(*words, kill_at=0).steps, 1)
        return dict(next(run) for _, run in groupby(numbered, key=lambda step: step[1]))

    def kill(self, number, *words):
        assert self.attempt(*words, kill_at=number).code == -signal.SIGKILL, "the step was never reached"

    def save(self):
        _folder_copy(self.base, self.copy)
        _database_copy(self.url, self.saved_url)

    def reset(self):
        _folder_copy(self.copy, self.base)
        _database_copy(self.saved_url, self.url)

    def connected(self):
        if not self.url:
            return closing(sqlite3.connect(self.home / "smlearn.sqlite3", isolation_level=None))
        import psycopg

        return psycopg.connect(self.url, autocommit=True)

    def row_counts(self):
        with self.connected() as database:
            return row_counts(database, POSTGRESQL_TABLES if self.url else SQLITE_TABLES)

    def backups(self, kind):
        return sorted(self.home.glob(f"backups/{kind}-*.sqlite3"))

    def assert_nothing_lost_or_left(self):
        """After any command, which needs no help."""
        self.run("team", "list")
        assert none_lost(row_counts_in(self.stored), self.row_counts()), "rows are lost"
        assert not list(self.base.rglob(".smlearn-*")), "a hidden copy stays"
        for backup in (*self.backups("before"), *self.base.glob("*.sqlite3")):
            assert none_lost(row_counts_in(self.stored), row_counts_in(backup)), f"{backup.name} is not whole"

    def assert_opens_whole(self):
        self.assert_nothing_lost_or_left()
        for folder, listed_then in self.lists.items():
            self.run("init", folder=folder)
            assert listed_then["rules"] and listed_then["vetoes"]
            for name, items in listed_then.items():
                listed_now = json.loads(self.run(name, "--json", folder=folder).stdout)
                for then, now in zip(items, listed_now, strict=True):
                    then.pop("strength", None)  # it fades as days pass
                    assert then.items() <= now.items()
        assert json.loads(self.run("calibration", "--domain", "sql", "--json").stdout)["n"] == 3


def _folder_copy(source: Path, target: Path):
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source, target)


def _database_copy(source_url, target_url):
    if source_url:
        import psycopg

        source, target = (urlsplit(url).path[1:] for url in (source_url, target_url))
        with psycopg.connect(DATABASE_URL, autocommit=True) as server:
            server.execute(f"DROP DATABASE {target} WITH (FORCE)")
            server.execute(f"CREATE DATABASE {target} TEMPLATE {source}")
