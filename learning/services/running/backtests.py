"""A backtest from the browser: uploaded history is kept, previewed by a worker, then applied or discarded."""

from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from django.db import transaction

from learning.capture.messages import TypedMessage
from learning.capture.redact import redact_fields
from learning.capture.transcripts import is_transcript, read_transcript
from learning.models import Backtest, Workspace
from learning.services.files.ledger import bad_row_words, shortened
from learning.services.running.replay import replay
from learning.workspace.ledger import read_event_file
from smlearn_base.errors import Refused, Stale
from smlearn_base.words import Words

UNFINISHED = ("previewing", "applying")


def backtest_create(workspace: Workspace, paths: Iterable[Path], *, person: str, encoding: str = "") -> Backtest:
    """It takes the place of the workspace's earlier one."""
    events: list[dict[str, Any]] = []
    messages: list[dict[str, Any]] = []
    warnings: list[Words] = []
    names = []
    redacted = partial(redact_fields, broad_trades=workspace.profile.broad_trades)
    for path in paths:
        names.append(path.name)
        if is_transcript(path):
            typed = read_transcript(path, warnings.append)
            messages += [redacted(asdict(message) | {"at": message.at.isoformat()}) for message in typed]
        else:
            read = read_event_file(path, workspace.profile, encoding=encoding)
            events += map(redacted, read.events)
            warnings += [bad_row_words(path.name, row) for row in read.bad]
    if not events and not messages:
        cause = warnings[0] if warnings else ""
        raise Refused("These files hold no event and no message. {cause}", cause=cause)
    with transaction.atomic():
        workspace.backtests.all().delete()
        return workspace.backtests.create(
            name=", ".join(names),
            person=person,
            events=events,
            messages=messages,
            warnings=[warning.as_json() for warning in shortened(warnings)],
        )


def backtest_accept(workspace: Workspace, backtest_id: int) -> None:
    if not workspace.backtests.filter(pk=backtest_id, status="previewed").update(status="applying", done=0):
        raise Stale("That preview was already applied or discarded.")


def backtest_discard(workspace: Workspace, backtest_id: int) -> None:
    if not workspace.backtests.filter(pk=backtest_id).delete()[0]:
        raise Stale("That preview was already discarded or replaced.")


def backtest_run(backtest_id: int) -> None:
    """The worker's part. Safe to repeat, since a replay stores nothing twice."""
    row = Backtest.objects.filter(pk=backtest_id, status__in=UNFINISHED)
    backtest = row.first()
    if backtest is None:
        return

    def on_progress(done: int, total: int) -> None:
        if done * 100 // max(total, 1) != backtest.done * 100 // max(total, 1):
            backtest.done = done
            row.update(done=done, total=total)

    previewing = backtest.status == "previewing"
    messages = [TypedMessage(**one | {"at": datetime.fromisoformat(one["at"])}) for one in backtest.messages]
    try:
        result = replay(
            backtest.workspace,
            backtest.events,
            messages,
            dry_run=previewing,
            on_progress=on_progress,
            person=backtest.person,
        )
    except Exception as error:
        cause = error.words if isinstance(error, Refused) else Words.verbatim(repr(error))
        row.update(status="failed", error=cause.as_json(), events=[], messages=[])
        if not isinstance(error, Refused):
            raise
    else:
        read = {"events_read": len(backtest.events), "messages_read": len(messages)}
        kept: dict[str, Any] = {} if previewing else {"events": [], "messages": []}
        row.update(status="previewed" if previewing else "applied", result=_without_evidence(result) | read, **kept)


def _without_evidence(result: dict[str, Any]) -> dict[str, Any]:
    """Only what this history adds, each with the number of its events: their ids can run to megabytes."""
    lists, added = ("rules", "proposals", "vetoes", "watch"), set(result.pop("added"))
    return result | {
        name: [item | {"events": len(item["events"])} for item in result[name] if item["id"] in added] for name in lists
    }
