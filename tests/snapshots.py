"""A workspace that the real services make once in a run, and of which each later test gets a copy."""

import os
from pathlib import Path

from django.apps import apps
from django.db import connection, transaction

from learning import clock
from learning.models import Workspace
from learning.services.running.workspaces import workspace_register
from smlearn_base.home import data_home

_taken = {}


def made_once(name, folder, make):
    """`make` returns a workspace in `folder`. It is called afresh if the test has prepared anything it could see."""
    if not _is_untouched(folder):
        return make()
    name = name, clock._pinned.get()
    if name in _taken:
        return _taken[name].copy_to(folder)
    workspace = make()
    _taken[name] = _Snapshot(workspace)
    return workspace


def registered(folder, profile):
    return made_once(profile, folder, lambda: workspace_register(folder, profile_name=profile).workspace)


def _is_untouched(folder):
    if connection.vendor != "sqlite" or os.name != "posix":
        return False
    present = {*folder.parent.rglob("*"), *Path.home().rglob("*")}
    return present == {folder, data_home()} and not any(_rows_of(table, columns) for table, columns in _tables())


def _tables():
    for app in ("learning", "monitor", "team", "django_q"):
        for model in apps.get_app_config(app).get_models(include_auto_created=True):
            if not model._meta.proxy:
                yield model._meta.db_table, [f'"{field.column}"' for field in model._meta.concrete_fields]


def _rows_of(table, columns):
    connection.ensure_connection()
    # The plus keeps SQLite's driver from converting the values.
    return connection.connection.execute(f"SELECT +{', +'.join(columns)} FROM {table}").fetchall()


class _Snapshot:
    def __init__(self, workspace):
        self.pk, self.places = workspace.pk, (workspace.path, Path.home())
        self.rows = [(table, columns, rows) for table, columns in _tables() if (rows := _rows_of(table, columns))]
        self.files = [
            (str(path), path.stat().st_mode, path.read_text("utf-8") if path.is_file() else None)
            for place in self.places
            for path in sorted(place.rglob("*"))
        ]

    def copy_to(self, folder):
        moves = [(str(old), str(new)) for old, new in zip(self.places, (folder, Path.home()), strict=True)]

        def moved(value):
            for old, new in moves if isinstance(value, str) else ():
                value = value.replace(old, new)
            return value

        for name, mode, text in self.files:
            path = Path(moved(name))
            path.mkdir(exist_ok=True) if text is None else path.write_text(moved(text), "utf-8")
            path.chmod(mode)
        with transaction.atomic():  # foreign keys are checked as it ends
            for table, columns, rows in self.rows:
                statement = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
                connection.connection.executemany(statement, [list(map(moved, row)) for row in rows])
        workspace = Workspace.objects.get(pk=self.pk)
        workspace.options["folder_id"] = f"inode {folder.stat().st_ino}"
        workspace.created_at = clock.now()
        workspace.save(update_fields=["options", "created_at"])
        return workspace
