from datetime import timedelta
from typing import Any

from django.http import HttpResponse
from django.utils.translation import gettext as _

from learning import clock, tasks
from learning.labels import LABELS
from learning.models import Event, Message
from learning.selectors.health import health_report
from learning.selectors.settings import judge_state
from learning.services.judging.drift import drift_check
from learning.services.rendering.sync import workspace_rebuild
from learning.views.common import Visit, action, page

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
    }


@page("owner")
def health_page(visit: Visit) -> HttpResponse:
    report = health_report(visit.workspace)
    statuses = [(status, report["rules"].get(status, 0)) for status in LABELS["status"]]
    return visit.show("health", report=report, statuses=statuses, **vital_signs(visit))


@action("owner", back="health")
def rebuild(visit: Visit) -> None:
    workspace_rebuild(visit.workspace, actor=visit.actor)
    visit.workspace.refresh_from_db()
    if not visit.workspace.render_error:
        visit.tell(_("Every file is written again from the records."))


@action("owner", back="health")
def check_drift(visit: Visit) -> None:
    drift_check(visit.workspace)
