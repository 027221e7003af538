"""Erasing what agents did, when the person turns its keeping off."""

import sqlite3

from learning.models import JudgeQuestion, Workspace
from learning.selectors.personal import personal_workspace
from learning.services.storing.backup_files import Row, backups_change, free_space_wipe, rows_change, tables_of

_OF_ACTIONS = ("actions", "commands", "folders")  # the parts of a question that are drawn from them


def actions_erase(workspace: Workspace) -> None:
    """Called inside a change. The questions keep their answers, so none is paid for again."""
    workspace.actions.all().delete()
    questions = JudgeQuestion.objects.filter(workspace__in=filter(None, (workspace, personal_workspace())))
    for row in list(questions.filter(payload__has_any_keys=_OF_ACTIONS).values("pk", "payload")):
        questions.filter(pk=row["pk"]).update(payload=_without_actions(row["payload"]))


def action_traces_wipe(workspace: Workspace) -> None:
    """After the change: the backups, and the database's free pages."""

    def erase(database: sqlite3.Connection) -> None:
        found = database.execute("SELECT id FROM learning_workspace WHERE uid = ?", [workspace.uid]).fetchone()
        if found and "learning_storedaction" in tables_of(database):
            database.execute("DELETE FROM learning_storedaction WHERE workspace_id = ?", found)
            rows_change(database, "learning_judgequestion", changes)

    def changes(row: Row) -> Row:
        return {"payload": new} if (new := _without_actions(row["payload"])) != row["payload"] else {}

    backups_change(erase)
    free_space_wipe()


def _without_actions(payload: Row) -> Row:
    return payload | {name: [] for name in _OF_ACTIONS if name in payload}
