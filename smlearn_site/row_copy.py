"""Copy a whole installation between two databases of any kind that have the same migrations."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.core.management.color import no_style
from django.db import transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

BATCH = 1000
# Browser sessions and queued tasks are signed with a key that does not travel. The watcher queues what is owed.
LEFT_BEHIND = ("sessions", "django_q")


def migrations_applied(connection: BaseDatabaseWrapper) -> list[tuple[str, str]]:
    loader = MigrationLoader(connection)
    return [key for key in loader.applied_migrations if key in loader.graph.nodes]


def rows_copy(source: BaseDatabaseWrapper, target: BaseDatabaseWrapper) -> None:
    """Replace the target's rows with the source's, as of one moment, whole or not at all."""
    # The models as the source's migrations left them, which is not as the code has them just before an upgrade.
    apps = MigrationLoader(source).project_state(migrations_applied(source)).apps
    models = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    with transaction.atomic(source.alias), transaction.atomic(target.alias), target.cursor() as cursor:
        if source.vendor == "postgresql":
            source.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        for statement in target.ops.sql_flush(no_style(), [model._meta.db_table for model in models]):
            cursor.execute(statement)
        for model in models:
            if model._meta.app_label not in LEFT_BEHIND:
                rows = _rows(model, source, target)
                while batch := list(islice(rows, BATCH)):
                    cursor.executemany(_insert(model, target), batch)
        for statement in target.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _insert(model: type[Model], target: BaseDatabaseWrapper) -> str:
    # Not bulk_create, which would date `auto_now_add` fields anew.
    quote = target.ops.quote_name
    columns = [quote(str(field.column)) for field in model._meta.concrete_fields]
    return (
        f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))})"
    )


def _rows(model: type[Model], source: BaseDatabaseWrapper, target: BaseDatabaseWrapper) -> Iterator[list[Any]]:
    fields = model._meta.concrete_fields
    stored = model._base_manager.using(source.alias).order_by().values_list(*(field.attname for field in fields))
    for row in stored.iterator(BATCH):
        yield [field.get_db_prep_save(_without_nul(value), target) for field, value in zip(fields, row, strict=True)]


def _without_nul(value: Any) -> Any:
    """SQLite stores the NUL character, and PostgreSQL refuses it."""
    if isinstance(value, str):
        return value.replace("\0", "")
    if isinstance(value, list):
        return [_without_nul(item) for item in value]
    if isinstance(value, dict):
        return {_without_nul(key): _without_nul(item) for key, item in value.items()}
    return value
