"""Work that a page starts and the worker does. The page shows that it runs, and then what came of it."""

from typing import Any

from learning import tasks
from learning.selectors.settings import judge_state
from learning.services.rounds.work import work_recover
from learning.services.running.jobs import job_open, job_run
from learning.views.common import Visit, action
from smlearn_base.errors import Refused
from smlearn_base.words import Words


def job_start(visit: Visit, kind: str, *, slow: bool = False, **arguments: Any) -> None:
    """With no judge to wait for, it is done at once, unless it is `slow` for another reason."""
    job = job_open(visit.workspace, kind, actor=visit.actor, **arguments)
    if slow or (not visit.workspace.demo and judge_state().configured):
        tasks.enqueue("job", job.pk)
        return
    job_run(job.pk)
    job.refresh_from_db()
    if job.is_unfinished:  # a worker came first
        return
    told, undo = [Words.from_json(words) for words in job.told], job.undo_id
    job.delete()
    if job.status == "failed":
        raise Refused(told[0])
    if told:
        visit.tell(Words.joined(told), undo=visit.url("undo", undo) if undo else "")


def jobs_shown(visit: Visit, *kinds: str) -> dict[str, Any]:
    """The context of learning/parts/jobs.html."""
    rows = visit.workspace.jobs.filter(actor=visit.actor, kind__in=kinds)
    work_recover(rows)
    jobs = list(rows.defer("arguments").order_by("pk"))
    shown = [
        (job, [visit.plainly(Words.from_json(words)) for words in job.told])
        for job in jobs
        if job.told or job.is_unfinished
    ]
    if not any(job.is_unfinished for job in jobs):
        return {"jobs": shown}
    progress = visit.workspace.rounds.filter(status="running").values_list("progress", flat=True).first()
    return {"jobs": shown, "progress": progress, "worker": tasks.worker_state()}


@action("member", back="overview")
def close(visit: Visit, pk: int) -> None:
    visit.workspace.jobs.filter(pk=pk, actor=visit.actor).delete()
