"""Changing the copies of the database that lie in the data folder, whichever release made them."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from django.db import OperationalError, connection

from learning.selectors.pages.search import has_search_index
from smlearn_base.home import data_home
from smlearn_base.words import Words

Row = dict[str, Any]
_REINDEX = "INSERT INTO event_search (event_search) VALUES ('rebuild')"  # it keeps what was deleted until then


def backups_change(change: Callable[[sqlite3.Connection], object]) -> list[Words]:
    """Each is then written afresh, since free pages keep old text. Returns those that could not be changed."""
    faults = []
    for path in backup_files():
        try:
            with closing(sqlite3.connect(path)) as database:
                with database:
                    change(database)
                    if "event_search" in tables_of(database, with_index=True):
                        database.execute(_REINDEX)
                database.execute("VACUUM")
        except sqlite3.Error as error:
            faults.append(Words("The backup {path} may still hold it ({error}). Delete it.", path=path, error=error))
    return faults


def backup_files() -> list[Path]:
    return sorted((data_home() / "backups").glob("*.sqlite3"))


def tables_of(database: sqlite3.Connection, *, with_index: bool = False) -> list[str]:
    names = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
    return [name for name in names if with_index or not name.startswith(("event_search", "sqlite_"))]


def rows_change(database: sqlite3.Connection, table: str, changes_of: Callable[[Row], Row | None]) -> None:
    """`changes_of` gives a row's new values, or None to delete it."""
    for number, changes in [(n, new) for n, row in _rows(database, table) if (new := changes_of(row)) != {}]:
        if changes is None:
            database.execute(f'DELETE FROM "{table}" WHERE rowid = ?', [number])
        else:
            values = [json.dumps(one) if isinstance(one, dict | list) else one for one in changes.values()]
            columns = ", ".join(f'"{name}" = ?' for name in changes)
            database.execute(f'UPDATE "{table}" SET {columns} WHERE rowid = ?', [*values, number])


def _rows(database: sqlite3.Connection, table: str) -> Iterator[tuple[int, Row]]:
    (schema,) = database.execute("SELECT sql FROM sqlite_master WHERE name = ?", [table]).fetchone()
    cursor = database.execute(f'SELECT rowid, * FROM "{table}"')
    names = [column[0] for column in cursor.description[1:]]
    in_json = [name for name in names if f'JSON_VALID("{name}")' in schema]
    for number, *values in cursor:
        row = dict(zip(names, values, strict=True))
        for name in in_json:
            with suppress(TypeError):
                row[name] = json.loads(row[name])
        yield number, row


def free_space_wipe() -> list[Words]:
    """SQLite keeps deleted text in free pages and in its log until both are rewritten."""
    if connection.vendor != "sqlite":
        return [Words("PostgreSQL keeps old row versions until VACUUM FULL, and its log until that is recycled.")]
    try:
        with connection.cursor() as cursor:
            if has_search_index():
                cursor.execute(_REINDEX)
            if not connection.in_atomic_block:
                cursor.execute("VACUUM")
                if not cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    return []
    except OperationalError:
        pass  # locked, or no room on the disk for the copy
    return [
        Words("The database is in use, so its free pages may still hold the text. Run forget again when it is idle.")
    ]
