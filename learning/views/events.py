from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.utils.translation import gettext as _

from learning.forms import EventFilters
from learning.models import BadLine, Event, Proposal, Rule
from learning.selectors.paging import page_of
from learning.selectors.search import containing
from learning.services.forget import event_forget
from learning.views.common import Visit, action, page


@page()
def event_list(visit: Visit) -> HttpResponse:
    filters = EventFilters(visit.request.GET)
    chosen = filters.chosen()
    narrowed_to = chosen.get("rule") or chosen.get("proposal") or chosen.get("session")
    events = containing(visit.rows(Event), chosen.pop("q", ""), ("raw", "target", "key"))
    if code := chosen.pop("rule", ""):
        events = events.filter(rules=visit.row(Rule, code=code))
    if code := chosen.pop("proposal", ""):
        events = events.filter(proposals=visit.row(Proposal, code=code))
    events = events.filter(**chosen).order_by("-at", "-pk")
    return visit.show(
        "events",
        filters=filters,
        narrowed_to=narrowed_to,
        page=page_of(events, visit.request.GET.get("page", "")),
        bad_line_count=visit.rows(BadLine).count(),
    )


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
