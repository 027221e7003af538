"""Background work for django-q2. Every task is safe to repeat, since a killed worker's task is queued again."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django_q.models import OrmQ, Schedule
from django_q.tasks import async_task

from learning.models import Round, Setting, Workspace
from smlearn_base.errors import Busy

SCHEDULE = "Run due rounds and settle trials"
SCHEDULE_MINUTES = 15
HEARTBEAT = "worker.seen_at"
SILENCE = timedelta(seconds=30)  # after this long without a heartbeat, no worker is alive
UNFINISHED = ("queued", "running")
MOST_ATTEMPTS = 3  # a round that keeps killing its worker is given up


@dataclass(frozen=True)
class WorkerState:
    alive: bool
    seen_at: datetime | None
    next_run: datetime | None


def enqueue(dotted_path: str, *args: object) -> None:
    async_task(dotted_path, *args)


def enqueue_once(dotted_path: str, *args: object) -> None:
    """Queue the call unless the same one is still waiting for a worker."""
    waiting = (row.task for row in OrmQ.objects.filter(lock__lte=timezone.now()))
    if not any((task.get("func"), task.get("args")) == (dotted_path, args) for task in waiting):
        enqueue(dotted_path, *args)


def round_enqueue(workspace: Workspace, *, actor: str) -> Round:
    """A manual round for a worker to run. Asking again before it starts gives the same round."""
    round_ = workspace.rounds.filter(status="queued", trigger="manual").first()
    round_ = round_ or Round.objects.create(workspace=workspace, trigger="manual", actor=actor)
    enqueue_once("learning.tasks.round_take", round_.pk)
    return round_


def scheduled_workspaces() -> QuerySet[Workspace]:
    return Workspace.objects.filter(scratch=False)


def round_take(round_id: int) -> None:
    """Run a round that is queued, or whose worker died. While another holds the workspace, the watcher asks again."""
    from learning.services.rounds.lock import round_lock
    from learning.services.running.rounds import round_run

    row = Round.objects.filter(pk=round_id)
    if not (round_ := row.filter(status__in=UNFINISHED).first()):
        return
    with suppress(Busy):
        with round_lock(round_.workspace):  # free, so no living process is running it
            orphan = row.filter(status="running")
            orphan.filter(attempts__lt=MOST_ATTEMPTS).exclude(trigger="replay").update(status="queued")
            orphan.update(status="failed", error="its process ended before it could commit", finished_at=timezone.now())
        if round_ := row.filter(status="queued").first():
            round_run(round_.workspace, trigger=round_.trigger, actor=round_.actor, round_=round_)


def workspace_tend(workspace_id: int) -> None:
    """Read what was appended, and run the rounds that are due."""
    from learning.services.running.rounds import rounds_run_due

    if workspace := scheduled_workspaces().filter(pk=workspace_id).first():
        rounds_run_due(workspace)


def workspaces_tend() -> None:
    """Time alone can settle a trial, so every workspace has its turn even when nothing arrives."""
    for workspace_id in scheduled_workspaces().values_list("pk", flat=True):
        enqueue("learning.tasks.workspace_tend", workspace_id)


def schedule_install() -> None:
    every = {"func": "learning.tasks.workspaces_tend", "schedule_type": Schedule.MINUTES, "minutes": SCHEDULE_MINUTES}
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
