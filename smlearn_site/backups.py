"""A backup is one SQLite file, whichever database it came from. So restoring one also moves between the two."""

import glob
import shutil
import sqlite3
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

from learning.models import Setting
from smlearn_base.errors import Refused
from smlearn_base.home import data_home
from smlearn_base.leftovers import swept_afterwards
from smlearn_base.words import Words
from smlearn_site.row_copy import migrations_applied, rows_copy
from smlearn_site.schema import from_newer_release, schema_upgrade
from smlearn_site.team.tokens import ended_access_keep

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
        raise Refused("{path} exists already, and is not written over", path=path)
    if not path.parent.is_dir():
        raise Refused("there is no folder {parent}", parent=path.parent)
    return _save(path)


def _save(path: Path) -> Path:
    current = connections[DEFAULT_DB_ALIAS]
    with _scratch_file(path.parent) as draft:
        if current.vendor == "sqlite":
            _copy_file(Path(current.settings_dict["NAME"]), draft)
        else:
            applied = migrations_applied(current)
            with _in_place_of_default(draft) as copy:
                MigrationExecutor(copy).migrate(applied)
            with sqlite_opened(draft) as copy:
                rows_copy(current, copy)
        with closing(sqlite3.connect(draft)) as database:
            database.execute("PRAGMA journal_mode=DELETE")  # one file, with no journal beside it
        draft.replace(path)
    return path


def backup_before(occasion: str) -> Path:
    return backup_save(backup_path(f"before-{occasion}"))


def upgrade_with_backup(connection: BaseDatabaseWrapper) -> None:
    """An attempt that fails changes nothing, so all attempts share one backup, and only success drops an older one."""
    kept = backup_path("before-migration")
    attempt = _save(kept.with_name("before-migration-unfinished.sqlite3"))
    schema_upgrade(connection, before_commit=lambda: attempt.replace(kept))
    _drop_older("migration", kept)


def _drop_older(occasion: str, newest: Path) -> None:
    older = sorted(set(newest.parent.glob(f"before-{occasion}-*.sqlite3")) - {newest}, reverse=True)
    for outdated in older[AUTOMATIC_KEPT - 1 :]:
        outdated.unlink()


def backup_restore(path: Path) -> Path | None:
    """Replace the database with a backup of this or an earlier release. Returns where the replaced one is kept."""
    if not path.is_file():
        raise Refused("there is no file {path}", path=path)
    current = connections[DEFAULT_DB_ALIAS]
    with _scratch_file(data_home()) as upgraded:
        if fault := _fault_of(path):
            raise Refused("{path} is not a usable backup: {fault}", path=path, fault=fault)
        _copy_file(path, upgraded)
        with _in_place_of_default(upgraded) as copy:
            if not any(app == "learning" for app, _ in migrations_applied(copy)):
                raise Refused("{path} is not a backup of SM Learn", path=path)
            if from_newer_release(MigrationLoader(copy)):
                raise Refused("{path} was written by a newer release of SM Learn; upgrade to restore it", path=path)
            schema_upgrade(copy)
            Setting.objects.update_or_create(key=EPOCH, defaults={"value": uuid.uuid4().hex})
        with sqlite_opened(upgraded) as copy:
            file = Path(current.settings_dict["NAME"])
            damaged = current.vendor == "sqlite" and bool(_fault_of(file))
            ended_access_keep(copy, replaced=None if damaged else current)
            if damaged:
                current.close()
                copy.close()
                return _replace_damaged(file, upgraded)
            kept = backup_before("restore") if migrations_applied(current) else None
            if current.vendor == "sqlite":
                _copy_file(upgraded, file)
            else:
                schema_upgrade(current)
                rows_copy(copy, current)
    if kept:
        _drop_older("restore", kept)
    return kept


def _replace_damaged(file: Path, whole: Path) -> Path:
    """It cannot be copied page by page, so it is kept as it is. At no moment is there an empty database instead."""
    kept = backup_path("damaged")
    parts = [suffix for suffix in ("", "-wal", "-shm") if Path(f"{file}{suffix}").exists()]
    for suffix in parts:
        shutil.copy(f"{file}{suffix}", f"{kept}{suffix}")
    for suffix in parts[1:]:
        Path(f"{file}{suffix}").unlink()
    whole.replace(file)
    return kept


def _fault_of(path: Path) -> Words | None:
    try:
        with closing(_read_only(path)) as database:
            (verdict,) = database.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.OperationalError as error:  # locked or out of reach, which is not damage
        raise Refused("{path} could not be read: {error}", path=path, error=error) from error
    except sqlite3.DatabaseError as error:
        return Words.verbatim(error)
    return None if verdict == "ok" else Words("it is damaged")


def _read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)


def _copy_file(source: Path, target: Path) -> None:
    try:
        with closing(_read_only(source)) as reading, closing(sqlite3.connect(target)) as writing:
            reading.backup(writing)
    except sqlite3.Error as error:
        raise Refused("the database could not be copied: {error}", error=error) from error


@contextmanager
def _scratch_file(folder: Path) -> Iterator[Path]:
    scratch = folder.absolute() / f".smlearn-{uuid.uuid4().hex}"
    unlisted = [f"{glob.escape(str(data_home()))}/{place}.smlearn-{'?' * 8}" for place in ("", "backups/")]  # 0.1.0's
    with swept_afterwards(data_home(), glob.escape(str(scratch)), *unlisted):
        scratch.mkdir(mode=0o700)
        path = scratch / "copy.sqlite3"
        path.touch(mode=0o600)
        yield path


@contextmanager
def sqlite_opened(path: Path) -> Iterator[BaseDatabaseWrapper]:
    with closing(_connection_to(path, f"copy in {path.parent.name}")) as copy:
        connections[copy.alias] = copy
        try:
            yield copy
        finally:
            del connections[copy.alias]


@contextmanager
def _in_place_of_default(path: Path) -> Iterator[BaseDatabaseWrapper]:
    """A migration that names no database works on the default one, and must not reach the real one from a copy."""
    real = connections[DEFAULT_DB_ALIAS]
    with closing(_connection_to(path, DEFAULT_DB_ALIAS)) as copy:
        connections[DEFAULT_DB_ALIAS] = copy
        try:
            yield copy
        finally:
            connections[DEFAULT_DB_ALIAS] = real


def _connection_to(path: Path, alias: str) -> BaseDatabaseWrapper:
    described: Any = {DEFAULT_DB_ALIAS: {"ENGINE": "django.db.backends.sqlite3", "NAME": str(path)}}
    return DatabaseWrapper(connections.configure_settings(described)[DEFAULT_DB_ALIAS], alias)
