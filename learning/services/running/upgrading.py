"""Bringing what earlier releases stored up to today's privacy. A migration asks for it, and the next start does it."""

import sqlite3
from functools import partial
from typing import Any

from django.apps import apps
from django.db import transaction

from learning.capture.redact import redact, redact_fields, secrets_masked
from learning.models import Setting, Workspace
from learning.services.changes import changing
from learning.services.storing.backup_files import Row, backups_change, free_space_wipe, rows_change, tables_of
from learning.services.storing.sharing import all_readers_settle

WANTED = "upgrade.privacy"
_OVERHEARD = {
    "learning_storedaction": ("text", "path"),
    "learning_session": ("output",),
    "learning_event": ("raw", "norm", "note"),
    "learning_badline": ("text",),
    "learning_judgequestion": ("payload",),
    "learning_job": ("arguments",),
    "learning_backtest": ("events", "messages"),  # in backups alone
}


def stored_data_upgrade() -> None:
    """Safe to repeat, so a start that is killed loses nothing."""
    if not (wanted := Setting.objects.filter(key=WANTED)).exists():
        return
    for model in apps.get_app_config("learning").get_models():
        if columns := _OVERHEARD.get(table := model._meta.db_table):
            rows = model._base_manager.values("pk", *columns).iterator()
            changed = {row["pk"]: new for row in rows if (new := _redacted(table, row))}
            with transaction.atomic():
                for pk, new in changed.items():
                    model._base_manager.filter(pk=pk).update(**new)
    for workspace in Workspace.objects.filter(root=""):
        if workspace.is_team:
            with changing(workspace):
                all_readers_settle(workspace)
    backups_change(_backup_redact)
    free_space_wipe()
    wanted.delete()


def _backup_redact(database: sqlite3.Connection) -> None:
    for table in _OVERHEARD.keys() & set(tables_of(database)):
        rows_change(database, table, partial(_redacted, table))


def _redacted(table: str, row: Row) -> Row:
    def cleaned(value: Any) -> Any:
        if isinstance(value, list):
            return [cleaned(each) for each in value]
        if isinstance(value, dict):
            is_upload = table != "learning_judgequestion" and ("raw" in value or "text" in value)
            if is_upload:
                return redact_fields(value)
            return {key: each if key in ("id", "session") else cleaned(each) for key, each in value.items()}
        if not isinstance(value, str):
            return value
        return redact(value, code=True) if table == "learning_storedaction" else secrets_masked(value)

    return {name: new for name in _OVERHEARD[table] if (new := cleaned(row[name])) != row[name]}
