"""The sweep over every text column of every table, in the database and in its backups, and the search after it.

A new table or column needs no mention here. What is listed are the exceptions.
"""

import sqlite3
from collections.abc import Callable, Iterator
from typing import Any

from django.apps import apps
from django.db.models import Model

from learning.capture.quotations import FORGOTTEN, Quotations, texts_in
from learning.models import Workspace
from learning.models.columns import text_columns, word_columns
from learning.selectors.access import LOCAL_USER
from learning.services.forgetting.words import Forgetting, Sought
from learning.services.storing.backup_files import Row, rows_change, tables_of

Progress = Callable[[int, int], object]

# Whole rows go: an answer may restate what it was shown, and half an undo would put back a blank.
DROPPED = ("learning_judgequestion", "learning_undo")
# What the person set up or wrote into their own files is never changed, only reported.
SPARED = {
    "learning_guard": ("definition", "scope", "absent_in"),
    "learning_setting": ("value",),
    "learning_workspace": ("name", "root", "options", "profile_changes"),
}
_RENDERS = "learning_renderedfile"  # follows the files, once they are written again
_OF_ACCOUNTS = ("auth_", "django_content_type", "django_migrations")
_NAMING = ("section", "place_name", "fingerprint", "audit", "summary")  # where a target or a section is cut out too
_MADE_BY_CODE = ("key", "digest", "ts", "session", "type", "src")  # most of the letters in most rows
_REPORT_EVERY = 2_000


class Sweep:
    def __init__(self, forgetting: Forgetting) -> None:
        self.forgetting = forgetting
        self.outside = Sought(forgetting, None)
        self.sought = {one.pk: Sought(forgetting, one) for one in Workspace.objects.order_by("pk")}
        self.was_the_teams = forgetting.worded(forgetting.workspace.rules.filter(person="")).exists()
        self.touched: set[int] = set()  # the workspaces in which rows have changed

    def database(self, on_progress: Progress) -> None:
        for model, row in self._rows(on_progress):
            table, rows = model._meta.db_table, model._base_manager.filter(pk=row["pk"])
            if table == _RENDERS:
                continue
            changes = self._changes(table, row, word_columns(model), self._sought_in(row))
            if changes is None:
                rows.delete()
            elif changes:
                rows.update(**changes)
                self.touched |= {row["workspace_id"]} if row.get("workspace_id") else set()

    def search(self, on_progress: Progress) -> Iterator[tuple[type[Model], Row]]:
        """The rows that still hold a sentence, in any column, other than those that are somebody else's own."""
        for model, row in self._rows(on_progress):
            sought = self._sought_in(row)
            own = self._own_columns(model._meta.db_table, row, sought)
            if any(sought.distinct.occur_in(row[name]) for name in text_columns(model) if name not in own):
                yield model, row

    def backup(self, database: sqlite3.Connection) -> None:
        """It stays fit to be restored: what was forgotten is forgotten there too."""
        by_uid = {one.workspace.uid: one for one in self.sought.values() if one.workspace}
        listed = database.execute("SELECT id, uid FROM learning_workspace")
        sought = {number: by_uid.get(uid, self.outside) for number, uid in listed}
        models = {model._meta.db_table: model for model in apps.get_models()}

        def changes_of(table: str, row: Row) -> Row | None:
            here = sought.get(row.get("workspace_id"), self.outside)
            known = models.get(table)
            fixed = set(text_columns(known)) - set(word_columns(known)) if known else {"status"}
            columns = [
                name for name, value in row.items() if isinstance(value, str | dict | list) and name not in fixed
            ]
            changes = self._changes(table, row, columns, here)
            if here.workspace == self.forgetting.workspace and changes is not None:
                changes = self._as_forgotten(table, row, changes)
            if table == "learning_event" and changes and changes.get("raw") == FORGOTTEN:
                changes |= EMPTIED[table]
            if table == "learning_intent" and changes is not None and here.all.occur_in(row["phrase"]):
                changes["phrase"] = f"{FORGOTTEN} ({row['id']})"
            if table == "learning_rule" and changes and changes.get("text") == FORGOTTEN:
                changes |= {"status": "retired", "retire_reason": "user-revoked", "restore_offered": True}
            return changes

        for table in tables_of(database):
            rows_change(database, table, lambda row, table=table: changes_of(table, row))  # type: ignore[misc]

    def _as_forgotten(self, table: str, row: Row, changes: Row) -> Row | None:
        forgetting = self.forgetting
        if table in ("learning_judgequestion", "learning_job", "learning_backtest", "learning_badline"):
            return None if forgetting.everything else changes
        is_meant = forgetting.everything or row.get("key") in forgetting.keys
        if table == "learning_message" and row["session"] in forgetting.sessions:
            changes |= {"context": ""}  # the agent's answer, which restates it
        if table in ("learning_session", "learning_storedaction"):
            is_meant = forgetting.everything or row.get("session", row["key"]) in forgetting.sessions
        return changes | {name: value for name, value in EMPTIED.get(table, {}).items() if is_meant and name in row}

    def _rows(self, on_progress: Progress) -> Iterator[tuple[type[Model], Row]]:
        models = [model for model in apps.get_models() if text_columns(model) and not model._meta.proxy]
        done, total = 0, sum(model._base_manager.count() for model in models)
        for model in models:
            table, columns, found = model._meta.db_table, text_columns(model), []
            names = {column.attname for column in model._meta.concrete_fields} & {
                "workspace_id",
                "gone",
                "rule_id",
            }
            looked_at = [name for name in columns if name not in _MADE_BY_CODE]
            rows = model._base_manager.values("pk", *columns, *names, *_way_to_workspace(model))
            for done, row in enumerate(rows.iterator(), done + 1):  # noqa: B020
                if not done % _REPORT_EVERY:
                    on_progress(done, total)
                row.setdefault("workspace_id", row.get("rule__workspace"))
                texts = list(texts_in([row[name] for name in looked_at if row[name]]))
                if self._quotations_for(table, row, self._sought_in(row)).may_occur_in(texts) or self._may_be_named(
                    row
                ):
                    found.append(row)
            yield from ((model, row) for row in found)  # SQLite must not write to a table while it reads it
        on_progress(total, total)

    def _may_be_named(self, row: Row) -> bool:
        names = self.forgetting.names
        return bool(names) and names.may_occur_in(texts_in([row.get(name) for name in _NAMING]))

    def _sought_in(self, row: Row) -> Sought:
        return self.sought.get(row["workspace_id"], self.outside)

    def _changes(self, table: str, row: Row, columns: list[str], sought: Sought) -> Row | None:
        """The row's new values, or None if it is to go."""
        if table.startswith(_OF_ACCOUNTS):
            return {}
        left = (*SPARED.get(table, ()), *self._own_columns(table, row, sought))
        quotations, changes = self._quotations_for(table, row, sought), {}
        for name in columns:
            if row[name] and name not in left:
                value = quotations.erased(row[name], name=name)
                if name in _NAMING and sought.is_near:
                    value = _without_names(value, self.forgetting.names)
                if value != row[name]:
                    changes[name] = value
        return None if changes and table in DROPPED else changes

    def _quotations_for(self, table: str, row: Row, sought: Sought) -> Quotations:
        """A few words in another conversation, or in a file's last render, are no quotation."""
        session = row["key"] if table == "learning_session" else row.get("session")
        if table == "learning_judgequestion":
            return sought.loose
        if session is None or table == "learning_event":
            return sought.distinct if table == _RENDERS else sought.all
        if session not in self.forgetting.sessions:
            return sought.distinct
        return sought.all if table == "learning_message" else sought.loose

    def _own_columns(self, table: str, row: Row, sought: Sought) -> tuple[str, ...]:
        """What somebody said or asked for themselves, and is not being forgotten."""
        forgetting, workspace = self.forgetting, sought.workspace
        if table == "learning_event":
            return ("raw", "norm") if "pk" in row else ()  # a backup's own events may be gone from the database
        if table == "learning_guard" and not row.get("rule_id"):
            return ("text",)  # an instruction in the person's own file
        if table == "learning_writteninstruction" and not row["gone"]:
            return tuple(row)
        author = str(row.get("person") or row.get("actor") or "").partition(" (")[0]
        is_anothers = author not in (*forgetting.people, "", LOCAL_USER) and bool(workspace and workspace.is_team)
        if is_anothers and table == "learning_session" and not self.was_the_teams:
            return ("output",)  # their agent was never given these words
        if is_anothers or (forgetting.everything and workspace != forgetting.workspace):
            return {"learning_message": ("text",), "learning_job": ("arguments",)}.get(table, ())
        return ()


# What becomes of the forgotten rows themselves. Their ids, dates and counts stay, so that nothing is read in again.
EMPTIED: dict[str, dict[str, Any]] = {
    "learning_event": dict.fromkeys(("raw", "norm", "note", "task", "given_intent", "target", "section", "scene"), "")
    | {"forgotten": True, "processed": True, "standing": False, "intent_id": None},
    "learning_message": {"text": "", "context": "", "target": "", "state": "erased"},
    "learning_session": {"output": ""},
    "learning_storedaction": {"text": "", "path": ""},
}


def emptied(model: type[Model]) -> dict[str, Any]:
    return EMPTIED[model._meta.db_table]


def _way_to_workspace(model: type[Model]) -> list[str]:
    names = {column.name for column in model._meta.concrete_fields if column.is_relation}
    return ["rule__workspace"] if "rule" in names and "workspace" not in names else []


def _without_names(value: Any, names: Quotations) -> Any:
    if isinstance(value, dict):
        return {key: each if key in ("id", "ids") else _without_names(each, names) for key, each in value.items()}
    return [_without_names(each, names) for each in value] if isinstance(value, list) else names.erased(value)
