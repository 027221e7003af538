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
from learning.models import Job, Workspace
from learning.services.files.ledger import bad_row_words, shortened
from learning.services.running.replay import replay
from learning.workspace.ledger import read_event_file
from smlearn_base.errors import Refused, Stale
from smlearn_base.words import Words

REPLAY_KINDS = ("preview", "replay")


def backtest_create(workspace: Workspace, paths: Iterable[Path], *, actor: str, person: str, encoding: str = "") -> Job:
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
    told = [warning.as_json() for warning in shortened(warnings)]
    upload = {"events": events, "messages": messages, "warnings": told, "person": person}
    with transaction.atomic():
        workspace.jobs.filter(kind__in=REPLAY_KINDS).delete()
        return workspace.jobs.create(kind="preview", name=", ".join(names), actor=actor, arguments=upload)


def backtest_accept(workspace: Workspace, job_id: int) -> None:
    previewed = workspace.jobs.filter(pk=job_id, kind="preview", status="done")
    if not previewed.update(kind="replay", status="queued", attempts=0, done=0):
        raise Stale("That preview was already applied or discarded.")


def backtest_discard(workspace: Workspace, job_id: int) -> None:
    if not workspace.jobs.filter(pk=job_id, kind__in=REPLAY_KINDS).delete()[0]:
        raise Stale("That preview was already discarded or replaced.")


def upload_replay(job: Job, **upload: Any) -> list[Words]:
    """The worker's part. Safe to repeat, since a replay stores nothing twice."""
    events, person, previewing = upload["events"], upload["person"], job.kind == "preview"
    messages = [TypedMessage(**one | {"at": datetime.fromisoformat(one["at"])}) for one in upload["messages"]]
    result = replay(job.workspace, events, messages, dry_run=previewing, on_progress=job.report, person=person)
    job.result = _without_evidence(result) | {"events_read": len(events), "messages_read": len(messages)}
    job.arguments = upload if previewing else {}
    return [Words.from_json(warning) for warning in upload["warnings"]]


def _without_evidence(result: dict[str, Any]) -> dict[str, Any]:
    """Only what this history adds, each with the number of its events: their ids can run to megabytes."""
    lists, added = ("rules", "proposals", "vetoes", "watch"), set(result.pop("added"))
    return result | {
        name: [item | {"events": len(item["events"])} for item in result[name] if item["id"] in added] for name in lists
    }
