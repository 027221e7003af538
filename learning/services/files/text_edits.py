"""A rule that the person reworded in a file."""

from learning.models import Rule, Workspace
from learning.services.files.workspace_files import back_up
from learning.services.storing.rewording import rule_reword
from learning.services.storing.transactions import EDITOR, history_add, locked
from smlearn_base.errors import Refused
from smlearn_base.words import Words


def text_edit(workspace: Workspace, rule: Rule, text: str, path: str) -> list[Words]:
    """A refused edit is undone by the next render, so the file is backed up and the history says why."""

    try:
        with locked(workspace):
            rule.refresh_from_db()
            rule_reword(rule, text=text, actor=EDITOR)
    except Refused as refusal:
        back_up(workspace, path)
        words = Words(
            "the edit of {code} in {path} was undone: {words}", code=rule.code, path=path, words=refusal.words
        )
        history_add(workspace, "edit-refused", actor=EDITOR, reason=words, rule=rule)
        return [words]
    return []
