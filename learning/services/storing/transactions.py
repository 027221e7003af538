"""The frame of every state change: one transaction under the workspace's lock, and a history row."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from django.db import connection, transaction

from learning.models import History, Proposal, Round, Rule, Workspace
from learning.models.prepared import reread
from smlearn_base.words import Words

LEARNER = "smlearn"  # the actor of automatic changes
_NEXT_REVISION = (  # a rendered revision of 0 marks an unfinished render, and stays 0
    "UPDATE learning_workspace SET revision = revision + 1, "
    "rendered_revision = CASE WHEN rendered_revision > 0 THEN rendered_revision + %s ELSE 0 END WHERE id = %s"
)
_holding_files: ContextVar[bool] = ContextVar("holding_files", default=False)
_round: ContextVar[Round | None] = ContextVar("round", default=None)


@contextmanager
def files_held() -> Iterator[None]:
    """Changes made inside neither read hand edits nor render; the caller does that once."""
    token = _holding_files.set(True)
    try:
        yield
    finally:
        _holding_files.reset(token)


def files_are_held() -> bool:
    return _holding_files.get()


@contextmanager
def locked(workspace: Workspace, *, shows_in_files: bool = True) -> Iterator[None]:
    """A transaction in which no one else changes the workspace, which is read afresh. Touches no file.

    A change that shows in no file leaves the files as up to date as they were, so it causes no render.
    """
    with files_held(), transaction.atomic():
        # The update takes the row's lock on PostgreSQL; SQLite's transactions are exclusive already.
        with connection.cursor() as cursor:
            cursor.execute(_NEXT_REVISION, [0 if shows_in_files else 1, workspace.pk])
        reread(workspace)
        yield


@contextmanager
def within_round(round_: Round) -> Iterator[None]:
    token = _round.set(round_)
    try:
        yield
    finally:
        _round.reset(token)


def current_round() -> Round | None:
    return _round.get()


def history_add(
    workspace: Workspace,
    action: str,
    *,
    actor: str,
    reason: Words,
    rule: Rule | None = None,
    proposal: Proposal | None = None,
    before: dict[str, Any] | None = None,
    after: dict[str, Any] | None = None,
) -> None:
    History.objects.create(
        workspace=workspace,
        action=action,
        actor=actor,
        reason=reason.as_json(),
        rule=rule,
        proposal=proposal,
        round=current_round(),
        before=before or {},
        after=after or {},
    )


EDITOR = "person (file edit)"
