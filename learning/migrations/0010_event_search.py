"""On SQLite, an index of the three-letter runs in events, so that a search need not read them all."""

from contextlib import suppress

from django.db import OperationalError, migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

COLUMNS = "raw, target, key"
ADD = f"INSERT INTO event_search (rowid, {COLUMNS}) VALUES (new.id, new.raw, new.target, new.key);"
REMOVE = f"INSERT INTO event_search (event_search, rowid, {COLUMNS}) VALUES ('delete', old.id, old.raw, old.target, old.key);"


def create(apps: StateApps, editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.vendor != "sqlite":
        return
    with suppress(OperationalError), editor.connection.cursor() as cursor:  # before 3.34, searches read every event
        options = "content=learning_event, content_rowid=id, tokenize=trigram, detail=none, columnsize=0"
        cursor.execute(f"CREATE VIRTUAL TABLE event_search USING fts5({COLUMNS}, {options})")
        cursor.execute(f"CREATE TRIGGER event_search_add AFTER INSERT ON learning_event BEGIN {ADD} END")
        cursor.execute(f"CREATE TRIGGER event_search_remove AFTER DELETE ON learning_event BEGIN {REMOVE} END")
        cursor.execute(
            f"CREATE TRIGGER event_search_change AFTER UPDATE OF {COLUMNS} ON learning_event BEGIN {REMOVE} {ADD} END"
        )
        cursor.execute("INSERT INTO event_search (event_search) VALUES ('rebuild')")


def drop(apps: StateApps, editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.vendor == "sqlite":
        for trigger in ("add", "remove", "change"):
            editor.execute(f"DROP TRIGGER IF EXISTS event_search_{trigger}")
        editor.execute("DROP TABLE IF EXISTS event_search")


class Migration(migrations.Migration):
    dependencies = [("learning", "0009_jobs")]

    operations = [migrations.RunPython(create, drop)]
