"""Bring a database's tables up to this release, whole or not at all."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from smlearn_base.errors import Refused

if TYPE_CHECKING:
    from django.db.backends.base.base import BaseDatabaseWrapper
    from django.db.migrations.loader import MigrationLoader

OWN_APPS = ("learning", "monitor", "team")


def from_newer_release(loader: "MigrationLoader") -> bool:
    return any(key[0] in OWN_APPS and key not in loader.disk_migrations for key in loader.applied_migrations)


def schema_upgrade(connection: "BaseDatabaseWrapper", *, before_commit: Callable[[], object] = lambda: None) -> None:
    """One transaction: left to itself, Django commits a migration first and records it afterwards."""
    from django.db import DatabaseError, transaction

    # SQLite's foreign keys can be switched off only outside a transaction. Each migration checks them as it ends.
    with connection.constraint_checks_disabled():
        try:
            with transaction.atomic(connection.alias):
                try:
                    with transaction.atomic(connection.alias):
                        _migrate(connection, look_first=False)
                except DatabaseError:  # release 0.1.0, when killed, could leave a migration made but not recorded
                    _migrate(connection, look_first=True)
                before_commit()
        except DatabaseError as error:
            raise Refused("the database could not be upgraded, and is as it was: {error}", error=error) from error


def _migrate(connection: "BaseDatabaseWrapper", *, look_first: bool) -> None:
    """With `look_first`, a migration whose tables and columns are all there is only recorded."""
    from django.core.management.sql import emit_post_migrate_signal
    from django.db.migrations import AddField, CreateModel
    from django.db.migrations.executor import MigrationExecutor

    def settle(action: str, *_details: object) -> None:
        # PostgreSQL alters no table that has deferred checks waiting.
        if action == "apply_success" and connection.vendor == "postgresql":
            connection.check_constraints()

    executor = MigrationExecutor(connection, settle)
    targets = executor.loader.graph.leaf_nodes()
    plan = executor.migration_plan(targets)
    for migration, _backwards in plan:
        # Django looks only for those that say so, and would apply one that adds nothing twice to its models.
        adds = any(isinstance(operation, CreateModel | AddField) for operation in migration.operations)
        migration.initial = adds  # type: ignore[misc]
    executor.migrate(targets, plan, fake_initial=look_first)
    emit_post_migrate_signal(0, False, connection.alias)
