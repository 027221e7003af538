from datetime import timedelta
from pathlib import Path
from typing import Any

from django.http import HttpResponse
from django.utils.translation import gettext as _

from learning import clock, tasks
from learning.models import BadLine, Event, Message
from learning.selectors.backlog import backlog_cost
from learning.selectors.health import health_report
from learning.selectors.pages.labels import LABELS
from learning.selectors.settings import judge_state
from learning.services.files.sync import workspace_rebuild
from learning.services.running.workspaces import workspace_register
from learning.views.common import Visit, action, page
from learning.views.jobs import job_start, jobs_shown
from learning.workspace.marker import read_marker

MOST_COUNTED = 999
RECENT = timedelta(days=7)


def vital_signs(visit: Visit) -> dict[str, Any]:
    """Whether capture, the judge and the worker are alive."""
    # Messages are indexed by the order of arrival, not by time.
    latest = [visit.rows(Event).order_by("-at"), visit.rows(Message).order_by("-pk")]
    heard_at = max((at for rows in latest for at in rows.values_list("at", flat=True)[:1]), default=None)
    return {
        "heard_at": heard_at,
        "capture_is_recent": heard_at is not None and clock.now() - heard_at < RECENT,
        "judge": judge_state(),
        "worker": tasks.worker_state(),
        "bad_line_count": visit.rows(BadLine).count(),
        "unread_events": visit.rows(Event).filter(processed=False).values("pk")[:MOST_COUNTED].count(),
        "backlog": backlog_cost(visit.workspace) if visit.may("owner") else None,
    }


@page("owner")
def health_page(visit: Visit) -> HttpResponse:
    report = health_report(visit.workspace)
    statuses = [(status, report["rules"].get(status, 0)) for status in LABELS["status"]]
    return visit.show(
        "health",
        report=report,
        statuses=statuses,
        can_relink=_can_relink(visit),
        **vital_signs(visit) | jobs_shown(visit, "drift"),
    )


@action("owner", back="health")
def rebuild(visit: Visit) -> None:
    if _can_relink(visit):
        visit.warn(*workspace_register(visit.workspace.root, relink=True).notes)
        visit.workspace.refresh_from_db()
    workspace_rebuild(visit.workspace, actor=visit.actor)
    visit.tell(_("Every file is written again from the records."))


def _can_relink(visit: Visit) -> bool:
    """Its folder is there, but has lost .learning/."""
    root = visit.workspace.root
    return bool(root) and Path(root).is_dir() and not read_marker(root)


@action("owner", back="health")
def check_drift(visit: Visit) -> None:
    job_start(visit, "drift")
