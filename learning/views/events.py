from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Prefetch, QuerySet, prefetch_related_objects
from django.http import HttpResponse
from django.utils.translation import gettext as _

from learning.models import BadLine, Event, Proposal, Round, Rule
from learning.selectors.pages.cards import evidence
from learning.selectors.pages.paging import page_of
from learning.selectors.pages.search import events_containing
from learning.services.forgetting.forget import event_forget
from learning.views.common import Visit, action, page
from learning.views.forms import EventFilters


@page()
def event_list(visit: Visit) -> HttpResponse:
    filters = EventFilters(visit.request.GET)
    chosen = filters.chosen()
    events = events_containing(_source(visit, chosen), chosen.get("q", ""))
    if "type" in chosen:
        events = events.filter(type=chosen["type"])
    listed = page_of(events, visit.request.GET.get("page", ""))
    prefetch_related_objects(list(listed), Prefetch("rules", visit.rows(Rule), to_attr="backed"))
    return visit.show(
        "events",
        filters=filters,
        narrowed_to=chosen.get("rule") or chosen.get("proposal") or chosen.get("session"),
        page=listed,
        bad_line_count=visit.rows(BadLine).count(),
    )


def _source(visit: Visit, chosen: dict[str, Any]) -> QuerySet[Event]:
    """All events by time, or those of one record as they arrived."""
    if "rule" in chosen:
        events = evidence(visit.row(Rule, code=chosen["rule"]))
    elif "proposal" in chosen:
        events = evidence(visit.row(Proposal, code=chosen["proposal"]))
    elif "round" in chosen:
        events = visit.row(Round, pk=chosen["round"]).events.all()
    elif "session" in chosen:
        events = visit.rows(Event).filter(session=chosen["session"])
    else:
        return visit.rows(Event).order_by("-at", "-pk")
    return visit.related(events.order_by("-pk"))


@page("owner")
def bad_lines(visit: Visit) -> HttpResponse:
    listed = page_of(visit.rows(BadLine).order_by("-pk"), visit.request.GET.get("page", ""))
    return visit.show("bad_lines", page=listed, bad_line_count=visit.rows(BadLine).count())


@action("member", back="events")
def forget(visit: Visit, pk: int) -> None:
    event = visit.row(Event, pk=pk)
    if not visit.may("owner") and event.person != visit.actor:
        raise PermissionDenied
    notes = event_forget(event, actor=visit.actor)
    visit.tell(_("The event's text is erased."))
    visit.warn(*notes)
