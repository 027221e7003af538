"""A backup is one SQLite file, whichever database it came from. So restoring one also moves between the two."""

import sqlite3
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from learning.errors import Refused
from learning.home import data_home
from learning.models import Setting
from smlearn_site.boot import from_newer_release
from smlearn_site.row_copy import migrations_applied, rows_copy

EPOCH = "restored.epoch"  # a new value makes workstations send their ledgers again
AUTOMATIC_KEPT = 3  # of each occasion; old copies would keep text that was forgotten since


def backup_path(occasion: str, folder: Path | None = None) -> Path:
    if folder is None:
        folder = data_home() / "backups"
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder / f"{occasion}-{datetime.now():%Y%m%d-%H%M%S-%f}.sqlite3"


def backup_save(path: Path) -> Path:
    """Safe while the server runs. The file appears whole or not at all, readable by its owner alone."""
    if path.exists():
        raise Refused(f"{path} exists already, and is not written over")
    if not path.parent.is_dir():
        raise Refused(f"there is no folder {path.parent}")
    current = connections[DEFAULT_DB_ALIAS]
    with _scratch_file(path.parent) as draft:
        if current.vendor == "sqlite":
            _copy_file(Path(current.settings_dict["NAME"]), draft)
        else:
            with _opened(draft) as copy:
                MigrationExecutor(copy).migrate(migrations_applied(current))
                rows_copy(current, copy)
        with closing(sqlite3.connect(draft)) as database:
            database.execute("PRAGMA journal_mode=DELETE")  # one file, with no journal beside it
        draft.replace(path)
    return path


def backup_before(occasion: str) -> Path:
    path = backup_save(backup_path(f"before-{occasion}"))
    older = sorted(set(path.parent.glob(f"before-{occasion}-*.sqlite3")) - {path}, reverse=True)
    for outdated in older[AUTOMATIC_KEPT - 1 :]:
        outdated.unlink()
    return path


def backup_restore(path: Path) -> Path | None:
    """Replace the database with a backup of this or an earlier release. Returns where the replaced one is kept."""
    if not path.is_file():
        raise Refused(f"there is no file {path}")
    current = connections[DEFAULT_DB_ALIAS]
    with _scratch_file(data_home()) as upgraded:
        if fault := _fault_of(path):
            raise Refused(f"{path} is not a usable backup: {fault}")
        _copy_file(path, upgraded)
        with _opened(upgraded) as copy:
            if not any(app == "learning" for app, _ in migrations_applied(copy)):
                raise Refused(f"{path} is not a backup of SM Learn")
            if from_newer_release(MigrationLoader(copy)):
                raise Refused(f"{path} was written by a newer release of SM Learn; upgrade to restore it")
            _migrate(copy)
            Setting.objects.using(copy.alias).update_or_create(key=EPOCH, defaults={"value": uuid.uuid4().hex})
            kept = _keep(current)
            if current.vendor == "sqlite":
                _copy_file(upgraded, Path(current.settings_dict["NAME"]))
            else:
                _migrate(current)
                rows_copy(copy, current)
    return kept


def _keep(current: BaseDatabaseWrapper) -> Path | None:
    file = Path(current.settings_dict["NAME"])
    if current.vendor != "sqlite" or not _fault_of(file):
        return backup_before("restore") if migrations_applied(current) else None
    # A damaged database cannot be copied page by page, so it is moved out of the way as it is.
    current.close()
    kept = backup_path("damaged")
    for suffix in ("", "-wal", "-shm"):
        if (part := file.with_name(file.name + suffix)).exists():
            part.replace(kept.with_name(kept.name + suffix))
    file.touch(mode=0o600)
    return kept


def _fault_of(path: Path) -> str:
    try:
        with closing(_read_only(path)) as database:
            (verdict,) = database.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.OperationalError as error:  # locked or out of reach, which is not damage
        raise Refused(f"{path} could not be read: {error}") from error
    except sqlite3.DatabaseError as error:
        return str(error)
    return "" if verdict == "ok" else "it is damaged"


def _read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)


def _copy_file(source: Path, target: Path) -> None:
    try:
        with closing(_read_only(source)) as reading, closing(sqlite3.connect(target)) as writing:
            reading.backup(writing)
    except sqlite3.Error as error:
        raise Refused(f"the database could not be copied: {error}") from error


def _migrate(connection: BaseDatabaseWrapper) -> None:
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())


@contextmanager
def _scratch_file(folder: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=folder, prefix=".smlearn-") as scratch:
        path = Path(scratch) / "copy.sqlite3"
        path.touch(mode=0o600)
        yield path


@contextmanager
def _opened(path: Path) -> Iterator[BaseDatabaseWrapper]:
    described: Any = {DEFAULT_DB_ALIAS: {"ENGINE": "django.db.backends.sqlite3", "NAME": str(path)}}
    copy = DatabaseWrapper(connections.configure_settings(described)[DEFAULT_DB_ALIAS], f"copy in {path.parent.name}")
    connections[copy.alias] = copy
    try:
        yield copy
    finally:
        copy.close()
        del connections[copy.alias]
