"""What pages leave to the worker. Each kind returns what the person should hear, and is safe to repeat."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from learning.models import Job, Workspace
from learning.models.undoing import journal_kept
from learning.services.deciding.groups import group_adopt
from learning.services.deciding.undoing import undo_offer
from learning.services.judging.drift import drift_check, judge_test
from learning.services.listening.mentor import mentor_teach
from learning.services.rounds.lock import job_lock
from learning.services.rounds.work import running
from learning.services.running.backtests import upload_replay
from learning.services.running.checkups.job import checkup_job
from smlearn_base.errors import Refused, Stale
from smlearn_base.words import Words


def job_open(workspace: Workspace, kind: str, *, actor: str, **arguments: Any) -> Job:
    """It takes the place of this person's finished ones of its kind."""
    workspace.jobs.filter(kind=kind, actor=actor, status__in=("done", "failed")).delete()
    return workspace.jobs.create(kind=kind, actor=actor, arguments=arguments)


def job_run(job_id: int) -> None:
    """Does nothing unless the job is queued. A refusal is its outcome; any other error is raised as well."""
    with suppress(Refused), job_lock(job_id):
        if not (job := Job.objects.filter(pk=job_id, status="queued").first()):
            return
        with running(job):
            arguments, job.arguments = job.arguments, {}
            told = [words.as_json() for words in KINDS[job.kind](job, **arguments)]
            job.row.update(status="done", told=told, arguments=job.arguments, result=job.result, undo=job.undo)


def _teach(job: Job, **arguments: Any) -> list[Words]:
    session = f"{job.created_at:%m%d}{job.created_at.microsecond:05x}"  # the same at each attempt
    taught = mentor_teach(job.workspace, actor=job.actor, session=session, **arguments)
    told = list(taught.notes)
    if count := sum(proposal.kind != "mentor" for proposal in taught.proposals):
        told.append(Words("Under Proposals, for a closer look: {items:item|items}.", items=count))
    if count := taught.carried:
        told.append(Words("To follow once you have decided these: {items:more item|more items}.", items=count))
    return told


def _adopt(job: Job, group: int, text: str, layer: str = "") -> list[Words]:
    if not (intent := job.workspace.intents.filter(pk=group).first()):
        raise Stale("that group is no longer in the watch pool")
    with journal_kept() as journal:
        outcome = group_adopt(intent, actor=job.actor, text=text, layer=layer)
    job.undo = undo_offer(job.workspace, journal, actor=job.actor)
    return [outcome.words]


def _drift(job: Job) -> list[Words]:
    drift_check(job.workspace)
    return []


def _judge_test(job: Job) -> list[Words]:
    return [judge_test(job.workspace)]


# The keys are stored. A kind may call `job.report`, and set `job.result`, `job.undo` and `job.arguments`.
KINDS: dict[str, Callable[..., list[Words]]] = {
    "teach": _teach,
    "adopt": _adopt,
    "drift": _drift,
    "judge-test": _judge_test,
    "history": checkup_job,
    "preview": upload_replay,
    "replay": upload_replay,
}
