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
from learning.selectors.settings import configured_judge
from learning.services.files.ledger import bad_row_words, shortened
from learning.services.running.estimates import history_estimate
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
    job = Job(workspace=workspace, kind="preview", name=", ".join(names), actor=actor, arguments=upload)
    judge = None if workspace.demo else configured_judge()
    if judge and (cost := history_estimate(workspace, _typed(messages), events=len(events), replaying=True)).calls:
        job.status, job.result = "done", {"cost": cost.words().as_json()}  # it waits for the person's yes
    with transaction.atomic():
        workspace.jobs.filter(kind__in=REPLAY_KINDS).delete()
        job.save()
    return job


def _typed(messages: list[dict[str, Any]]) -> list[TypedMessage]:
    return [TypedMessage(**one | {"at": datetime.fromisoformat(one["at"])}) for one in messages]


def backtest_accept(workspace: Workspace, job_id: int) -> None:
    """First its cost, where a judge is to be paid, and then its preview."""
    waiting = workspace.jobs.filter(pk=job_id, kind="preview", status="done")
    afresh = {"status": "queued", "attempts": 0, "done": 0}
    if not (
        waiting.filter(result__has_key="cost").update(result={}, **afresh) or waiting.update(kind="replay", **afresh)
    ):
        raise Stale("That preview was already applied or discarded.")


def backtest_discard(workspace: Workspace, job_id: int) -> None:
    if not workspace.jobs.filter(pk=job_id, kind__in=REPLAY_KINDS).delete()[0]:
        raise Stale("That preview was already discarded or replaced.")


def upload_replay(job: Job, **upload: Any) -> list[Words]:
    """The worker's part. Safe to repeat, since a replay stores nothing twice."""
    events, person, previewing = upload["events"], upload["person"], job.kind == "preview"
    messages = _typed(upload["messages"])
    run = partial(replay, job.workspace, events, messages, on_progress=job.report, person=person)
    told, shown = [Words.from_json(warning) for warning in upload["warnings"]], job.result
    if not previewing and job.attempts == 1:  # a later attempt goes on with what the first began
        again = _without_evidence(run(dry_run=True, stored_answers_only=True))
        if previewing := _gist(again) != _gist(shown):
            job.row.update(kind="preview")
            told.insert(0, Words("Things have changed since the preview, so nothing was applied. This is the new one."))
    result = _without_evidence(run(dry_run=previewing, stored_answers_only=not previewing))
    job.result = result | {"events_read": len(events), "messages_read": len(messages)}
    job.result |= {} if previewing else {"judge_error": shown.get("judge_error", "")}
    job.arguments = upload if previewing else {}
    return told


def _gist(result: dict[str, Any]) -> list[list[str]]:
    return [sorted(item["text"] for item in result.get(name, ())) for name in ("rules", "proposals", "vetoes")]


def _without_evidence(result: dict[str, Any]) -> dict[str, Any]:
    """Only what this history adds, each with the number of its events: their ids can run to megabytes."""
    lists, added = ("rules", "proposals", "vetoes", "watch"), set(result.pop("added"))
    return result | {
        name: [item | {"events": len(item["events"])} for item in result[name] if item["id"] in added] for name in lists
    }
