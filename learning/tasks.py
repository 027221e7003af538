"""Background work for django-q2. The queue only wakes a worker: what is owed stands in the rows of rounds and jobs."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django_q.models import OrmQ, Schedule
from django_q.tasks import async_task

from learning.models import Job, Round, Setting, Workspace
from learning.models.work import UNFINISHED
from smlearn_base.errors import Busy

SCHEDULE = "Run due rounds and settle trials"
SCHEDULE_MINUTES = 15
HEARTBEAT = "worker.seen_at"
SILENCE = timedelta(seconds=30)  # after this long without a heartbeat, no worker is alive
RUN = "learning.tasks.run"  # the only Python path that is stored


@dataclass(frozen=True)
class WorkerState:
    alive: bool
    seen_at: datetime | None
    next_run: datetime | None


def run(key: str, *args: int) -> None:
    TASKS[key](*args)


def enqueue(key: str, *args: int) -> None:
    """Queue the call unless the same one is still waiting for a worker."""
    if not any(row.task.get("args") == (key, *args) for row in OrmQ.objects.filter(lock__lte=timezone.now())):
        async_task(RUN, key, *args)


def owed_enqueue() -> None:
    """Whatever waits, and whatever a dead process dropped."""
    from learning.services.rounds.work import work_recover

    rounds = Round.objects.filter(workspace__scratch=False)
    work_recover(rounds)
    work_recover(Job.objects.all())
    # A job may need a round of its own, and would fail for the lock if it started beside one.
    jobs = Job.objects.exclude(workspace__rounds__status__in=UNFINISHED)
    for key, rows in (("round", rounds), ("job", jobs)):
        for pk in rows.filter(status="queued").values_list("pk", flat=True):
            enqueue(key, pk)


def round_enqueue(workspace: Workspace, *, actor: str) -> Round:
    """A manual round for a worker to run. Asking again before it starts gives the same round."""
    round_ = workspace.rounds.filter(status="queued", trigger="manual").first()
    round_ = round_ or Round.objects.create(workspace=workspace, trigger="manual", actor=actor)
    enqueue("round", round_.pk)
    return round_


def scheduled_workspaces() -> QuerySet[Workspace]:
    return Workspace.objects.filter(scratch=False)


def round_take(round_id: int) -> None:
    """While another round holds the workspace, it stays queued and the watcher asks again."""
    from learning.services.rounds.lock import round_lock
    from learning.services.running.rounds import round_run

    if round_ := Round.objects.filter(pk=round_id, status="queued").first():
        with suppress(Busy):
            with round_lock(round_.workspace):
                pass  # a worker that waited for it would keep other workspaces waiting
            round_run(round_.workspace, trigger=round_.trigger, actor=round_.actor, round_=round_)


def job_take(job_id: int) -> None:
    from learning.services.running.jobs import job_run

    job_run(job_id)


def workspace_tend(workspace_id: int) -> None:
    """Read what was appended, and run the rounds that are due."""
    from learning.services.running.rounds import rounds_run_due

    if workspace := scheduled_workspaces().filter(pk=workspace_id).first():
        rounds_run_due(workspace)


def workspaces_tend() -> None:
    """Time alone can settle a trial, so every workspace has its turn even when nothing arrives."""
    for workspace_id in scheduled_workspaces().values_list("pk", flat=True):
        enqueue("tend", workspace_id)


# The keys are stored, so they never change.
TASKS: dict[str, Callable[..., None]] = {
    "round": round_take,
    "job": job_take,
    "tend": workspace_tend,
    "tend-all": workspaces_tend,
}


def schedule_install() -> None:
    every = {"func": RUN, "args": repr("tend-all"), "schedule_type": Schedule.MINUTES, "minutes": SCHEDULE_MINUTES}
    first_run = timezone.now() + timedelta(minutes=SCHEDULE_MINUTES)
    if not Schedule.objects.filter(name=SCHEDULE).update(**every):
        Schedule.objects.create(name=SCHEDULE, next_run=first_run, **every)


def heartbeat_record() -> None:
    Setting.objects.update_or_create(key=HEARTBEAT, defaults={"value": timezone.now().isoformat()})


def worker_state() -> WorkerState:
    beat = Setting.objects.filter(key=HEARTBEAT).values_list("value", flat=True).first()
    seen_at = datetime.fromisoformat(beat) if beat else None
    alive = seen_at is not None and abs(timezone.now() - seen_at) < SILENCE
    next_run = Schedule.objects.filter(name=SCHEDULE).values_list("next_run", flat=True).first()
    return WorkerState(alive, seen_at, next_run if alive else None)
