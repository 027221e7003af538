"""What each release stored opens, whole, with today's code."""

import json
import sqlite3
import zipfile
from contextlib import closing

import pytest

from scripts.release_fixture import RELEASES, lists_of, smlearn

OWN_TABLES = (
    "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'django%' AND name NOT LIKE 'sqlite%'"
)


def row_counts(path):
    with closing(sqlite3.connect(path)) as database:
        tables = [name for (name,) in database.execute(OWN_TABLES)]
        return {name: database.execute(f'SELECT count(*) FROM "{name}"').fetchone()[0] for name in tables}


def test_there_is_a_release_to_open():
    assert (RELEASES / "0.1.0.zip").is_file()


@pytest.mark.parametrize("release", sorted(RELEASES.glob("*.zip")), ids=lambda path: path.stem)
def test_a_releases_database_and_workspaces_open_whole(release, tmp_path):
    with zipfile.ZipFile(release) as archive:
        archive.extractall(tmp_path)
    (tmp_path / "data").mkdir()
    stored = tmp_path / "data/smlearn.sqlite3"
    with closing(sqlite3.connect(stored)) as database:
        database.executescript((tmp_path / "database.sql").read_text(encoding="utf-8"))
    (tmp_path / "learned_patterns.json").rename(tmp_path / "data/learned_patterns.json")
    before = row_counts(stored)

    for folder, listed_then in json.loads((tmp_path / "lists.json").read_text(encoding="utf-8")).items():
        smlearn(tmp_path, "init", folder=folder)
        listed_now = lists_of(tmp_path, folder)
        assert listed_then["rules"] and listed_then["vetoes"]
        for name, items in listed_then.items():
            for then, now in zip(items, listed_now[name], strict=True):
                then.pop("strength", None)  # it fades as days pass
                assert then.items() <= now.items()

    after = row_counts(stored)
    assert [name for name, count in before.items() if after.get(name, 0) < count] == []
    assert json.loads(smlearn(tmp_path, "calibration", "--domain", "sql", "--json"))["n"] == 3
