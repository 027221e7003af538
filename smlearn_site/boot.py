"""Start Django on an up-to-date database."""

import functools
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from learning.errors import Refused

if TYPE_CHECKING:
    from django.db.migrations.loader import MigrationLoader

OWN_APPS = ("learning", "monitor", "team")
MIGRATION_LOCK = (0x534D4C, 0)  # PostgreSQL keeps locks named by two numbers apart from those named by one


def home_prepare(home: Path) -> None:
    """A data folder that only its owner can open. One that already holds other things keeps its mode."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not any(home.iterdir()):
        with suppress(PermissionError):  # a mounted volume may be another's; each file has its own mode too
            home.chmod(0o700)


def start_django() -> None:
    """Without touching the database."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "smlearn_site.settings"
    import django

    django.setup()


@functools.cache
def boot() -> None:
    start_django()
    if not _migrations_wait():
        return
    from django.core.management import call_command
    from django.db import connection

    from smlearn_site.backups import backup_before

    with _migration_lock():
        if _migrations_wait():
            if "learning_workspace" in connection.introspection.table_names():
                backup_before("migration")
            call_command("migrate", verbosity=0)


def from_newer_release(loader: "MigrationLoader") -> bool:
    return any(key[0] in OWN_APPS and key not in loader.disk_migrations for key in loader.applied_migrations)


def _migrations_wait() -> bool:
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    if from_newer_release(executor.loader):
        raise Refused("the database was written by a newer release of SM Learn; upgrade, or restore an older backup")
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


@contextmanager
def _migration_lock() -> Iterator[None]:
    """Processes that start together migrate one at a time, on PostgreSQL even from different machines."""
    from django.db import connection
    from filelock import FileLock

    from learning.home import data_home

    if connection.vendor != "postgresql":
        with FileLock(data_home() / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s, %s)", MIGRATION_LOCK)
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s, %s)", MIGRATION_LOCK)
