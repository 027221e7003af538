"""Stores what agents did, once, redacted and cut, and erases it when its time is up."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import islice
from pathlib import Path

from django.db import connection
from django.utils import timezone

from learning import clock
from learning.capture.redact import redact
from learning.guards.actions import COMMAND_CHARACTERS, EDIT_CHARACTERS, Action, is_inside
from learning.guards.shell_tokens import shortened
from learning.models import StoredAction, Workspace
from learning.selectors.actions import keeps_actions
from learning.services.storing.messages import RETENTION
from learning.services.storing.tallies import tallies_count
from learning.services.storing.transactions import locked
from learning.workspace.git_files import ignored_files
from smlearn_base.text import storable

PATH_CHARACTERS = 1_000
_MARGIN = 4_000  # redacted beyond the cut, so that the cut cannot hide what a secret is known by
_LONGEST_PARSED = 100_000
BATCH = 20_000
_EPOCH = datetime(1970, 1, 1)
_LEARNED_LATER = ("outcome", "refused", "created", "at", "shows_failure")
# A model instance for each of a history's million actions would cost more than reading the transcripts does.
_INSERT = (
    f"INSERT INTO {StoredAction._meta.db_table}"
    " (workspace_id, session, key, at, kind, text, path, created, outcome, refused, shows_failure, powershell,"
    f" checkout, folder, branch, read_on) VALUES ({', '.join(['%s'] * 16)}) ON CONFLICT (workspace_id, session, key)"
    f" DO UPDATE SET {', '.join(f'{column} = excluded.{column}' for column in _LEARNED_LATER)}"
    " WHERE excluded.outcome <> 'unknown' OR excluded.refused"
)


def actions_store(workspace: Workspace, actions: Iterable[Action]) -> None:
    """An action that is stored already only learns its outcome. The guards then count the sessions that grew."""
    stream, ignored = iter(actions), dict[str, bool]()
    while batch := list(islice(stream, BATCH)):
        if not keeps_actions(workspace):
            continue  # the reading goes on, for the messages that it yields
        new_paths = {one.path for one in batch if one.text and is_inside(one.path)} - ignored.keys()
        found = ignored_files(Path(workspace.root), new_paths) if workspace.root and new_paths else set()
        ignored |= {path: path in found for path in new_paths}
        rows = _rows(workspace, batch, ignored)
        with locked(workspace), connection.cursor() as cursor:
            cursor.executemany(_INSERT, rows)
            tallies_count(workspace, sessions={row[1] for row in rows})


def actions_expire(workspace: Workspace) -> None:
    limit = clock.now() - RETENTION
    workspace.actions.filter(read_on__lt=limit.date()).delete()
    workspace.questions.filter(kind="guard", asked_at__lt=limit).delete()


def _rows(workspace: Workspace, batch: list[Action], ignored: dict[str, bool]) -> list[tuple]:
    # A replay pins the clock in the past, but the 90 days run from the real reading.
    today = (timezone.localtime() if clock.is_replaying() else clock.now()).date().isoformat()
    return [
        (
            workspace.pk,
            _name(one.session),
            (one.id if one.id.isidentifier() else storable(one.id or f"{one.kind}-{one.at}"))[:PATH_CHARACTERS],
            str(_EPOCH + timedelta(seconds=one.at)),  # both databases are spoken to in UTC
            one.kind,
            _command(one.text) if one.kind != "edit" else "" if ignored.get(one.path, True) else _added(one.text),
            _path(one.path),
            one.created,
            one.outcome,
            one.refused,
            one.shows_failure,
            one.powershell,
            _path(one.checkout),
            _path(one.folder),
            _path(one.branch),
            today,
        )
        for one in batch
    ]


@lru_cache(maxsize=256)
def _name(session: str) -> str:
    return storable(session)[:PATH_CHARACTERS]


@lru_cache(maxsize=4096)
def _path(path: str) -> str:
    return redact(path[:PATH_CHARACTERS], code=True)


def _command(line: str) -> str:
    if len(line) <= COMMAND_CHARACTERS:
        return _short_command(line)
    return shortened(redact(line[:_LONGEST_PARSED], code=True), COMMAND_CHARACTERS)


@lru_cache(maxsize=4096)
def _short_command(line: str) -> str:
    return redact(line, code=True)[:COMMAND_CHARACTERS]


def _added(text: str) -> str:
    return redact(text[: EDIT_CHARACTERS + _MARGIN], code=True)[:EDIT_CHARACTERS]
