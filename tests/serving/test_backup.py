import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from learning.workspace.ledger import append_events
from smlearn_base.errors import Refused
from smlearn_site.backups import backup_restore, backup_save
from smlearn_site.launcher import marked_running, sole_launcher
from tests.serving.processes import DATABASE_URL, empty_postgresql
from tests.teams.desk import DATES, PNPM, thrice


def change(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


@pytest.fixture
def learned(smlearn, folder):
    smlearn("init")
    append_events(folder, thrice(PNPM))
    smlearn("learn")


def test_a_backup_replaces_a_damaged_database_and_newer_files_lose_nothing(smlearn, learned, folder, home):
    saved = Path(smlearn("backup").stdout.strip())
    assert os.name != "posix" or saved.stat().st_mode & 0o077 == 0
    append_events(folder, thrice(DATES))
    smlearn("learn")
    for file in home.glob("smlearn.sqlite3*"):
        file.write_bytes(b"not a database" * 100)

    assert "damaged-" in smlearn("backup", "--restore", saved).stderr

    texts = sorted(rule["text"].lower() for rule in json.loads(smlearn("rules", "--json").stdout))
    assert len(texts) == 2 and "pnpm" in texts[0] and "iso format" in texts[1]


def test_a_migration_is_preceded_by_a_backup(smlearn, home):
    undo = "from smlearn_site.boot import boot; boot(); import django.core.management as m; "
    subprocess.run([sys.executable, "-c", undo + "m.call_command('migrate', 'team', 'zero')"], check=True)
    smlearn("team", "list")
    (saved,) = (home / "backups").glob("before-migration-*")
    assert change(saved, "SELECT name FROM django_migrations WHERE app = 'team'") == []
    assert change(home / "smlearn.sqlite3", "SELECT count(*) FROM team_token") == [(0,)]


def test_a_newer_releases_data_is_refused(db, smlearn, home):
    change(
        home / "smlearn.sqlite3", "INSERT INTO django_migrations VALUES (999, 'learning', '9999_next', '2030-01-01')"
    )
    assert "newer release" in smlearn("team", "list", check=False).stderr
    with pytest.raises(Refused, match="newer release"):
        backup_restore(home / "smlearn.sqlite3")


@pytest.mark.parametrize(("content", "cause"), [(b"", "not a backup of SM Learn"), (b"text" * 50, "not a usable")])
def test_another_file_is_not_restored(db, tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(Refused, match=cause):
        backup_restore(tmp_path / "file")


def test_a_file_is_never_written_over(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(Refused, match="exists already"):
        backup_save(tmp_path / "notes")


def test_nothing_is_restored_under_a_running_server(smlearn, home):
    with sole_launcher():
        assert "stop it before" in smlearn("backup", "--restore", home / "smlearn.sqlite3", check=False).stderr


@pytest.mark.skipif(not DATABASE_URL, reason="needs PostgreSQL")
def test_an_installation_moves_to_postgresql_and_back(smlearn, learned, folder, home, tmp_path, monkeypatch):
    def contents(path):
        tables = change(path, "SELECT name FROM sqlite_master WHERE name GLOB '[lmt]*_*' AND type = 'table'")
        return {name: change(path, f"SELECT id FROM {name} ORDER BY id") for (name,) in tables}

    rules = smlearn("rules", "--json").stdout
    change(home / "smlearn.sqlite3", "UPDATE learning_event SET note = 'a' || char(0) || 'b'")
    smlearn("backup", tmp_path / "out")
    with empty_postgresql() as url:
        monkeypatch.setenv("DATABASE_URL", url)
        smlearn("backup", "--restore", tmp_path / "out")
        smlearn("backup", tmp_path / "back")
        assert contents(tmp_path / "back") == contents(tmp_path / "out")
        assert smlearn("rules", "--json").stdout == rules
        append_events(folder, thrice(DATES))
        smlearn("learn")  # new rows get new ids
        assert len(json.loads(smlearn("rules", "--json").stdout)) == 2


def test_a_restore_is_refused_while_a_web_or_worker_process_runs(smlearn):
    saved = smlearn("backup").stdout.strip()
    with marked_running():
        assert "stop it first" in smlearn("backup", "--restore", saved, check=False).stderr
    smlearn("backup", "--restore", saved)
