"""Start Django on an up-to-date database."""

import functools
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from smlearn_base.errors import Refused
from smlearn_base.home import data_home
from smlearn_site.schema import from_newer_release, schema_upgrade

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
    from smlearn_base.leftovers import leftovers_sweep

    start_django()
    leftovers_sweep(data_home())
    if _migrations_wait():
        with _migration_lock():
            if _migrations_wait():
                _upgrade()
    _stored_data_upgrade()
    gc.freeze()  # or a long import searches all of Django for garbage, again and again


def _stored_data_upgrade() -> None:
    from learning.models import Setting

    if Setting.objects.filter(key="upgrade.privacy").exists():  # a migration's request
        from learning.services.running.upgrading import stored_data_upgrade

        with _migration_lock():
            stored_data_upgrade()


def _upgrade() -> None:
    from django.db import DEFAULT_DB_ALIAS, connections

    from smlearn_site.backups import upgrade_with_backup

    connection = connections[DEFAULT_DB_ALIAS]
    if "learning_workspace" in connection.introspection.table_names():
        upgrade_with_backup(connection)
    else:
        schema_upgrade(connection)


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
