"""What agents did in a workspace."""

from collections.abc import Collection, Iterator
from itertools import groupby
from typing import Any

from django.db.models import Count, Max

from learning.guards.actions import Action
from learning.models import Workspace
from learning.selectors.personal import actions_of

SETTING = "actions"
RECENT_ACTIONS = 20_000  # from which the most used commands and folders are taken
_FIELDS = (
    *("session", "key", "at", "kind", "text", "path", "created", "outcome", "refused"),
    *("shows_failure", "powershell", "checkout", "folder", "branch"),
)


def keeps_actions(workspace: Workspace) -> bool:
    return workspace.options.get(SETTING) != "off"


def acted_sessions(workspace: Workspace, sessions: Collection[str] | None = None) -> Iterator[list[Action]]:
    """The actions of each session, in order."""
    rows = actions_of(workspace) if sessions is None else actions_of(workspace).filter(session__in=sessions)
    ordered = rows.order_by("session", "at", "pk").values_list(*_FIELDS).iterator()
    for _, of_one in groupby(ordered, lambda row: row[0]):
        yield [
            Action(**dict(zip(_FIELDS[3:], rest, strict=True)), session=session, id=key, at=at.timestamp())
            for session, key, at, *rest in of_one
        ]


def habits(workspace: Workspace) -> tuple[list[str], list[str]]:
    """The most used commands and folders."""
    from learning.guards.usage import most_used_commands, most_used_folders

    oldest = actions_of(workspace).order_by("-pk").values_list("pk", flat=True)[RECENT_ACTIONS : RECENT_ACTIONS + 1]
    recent = actions_of(workspace).filter(pk__gt=oldest[0] if oldest else 0)

    def counted(kind: str, column: str) -> Any:
        return recent.filter(kind=kind).values_list(column).annotate(uses=Count("pk")).order_by(column)

    lines = [*counted("command", "text"), *(tool for tool in counted("tool", "text") if tool[0])]
    return most_used_commands(lines), most_used_folders(counted("edit", "path"))


def transcript_mark(session: str, name: str = "") -> str:
    """The `path` of the mark that says how far one of a session's transcripts has been read."""
    return f"transcript|{session}|{name}"


def latest_acted(workspace: Workspace, most: int) -> list[str]:
    latest = actions_of(workspace).values("session").annotate(last=Max("at")).order_by("-last")
    return [row["session"] for row in latest[:most]]
