from django.db.models import QuerySet
from django.http import HttpResponse

from learning.capture.written import require_no_secret
from learning.models import Event, Intent
from learning.selectors.pages.cards import group_cards
from learning.selectors.pages.paging import page_of
from learning.selectors.pages.search import containing
from learning.services.deciding.groups import adoption_preview, group_dismiss, group_split, groups_merge, split_report
from learning.services.storing.writes import Outcome
from learning.views.common import Visit, action, decision, page
from learning.views.forms import Adoption, Filters, Split
from learning.views.jobs import job_start, jobs_shown
from smlearn_base.errors import Refused, Stale


def _watched(visit: Visit) -> QuerySet[Intent]:
    return visit.rows(Intent).exclude(waiting_for="").order_by("-rank", "pk")


def _still_watched(visit: Visit, pk: int) -> Intent:
    if group := _watched(visit).filter(pk=pk).first():
        return group
    raise Stale("That group has left the watch pool since this page was drawn, so nothing was changed.")


def _ticked(visit: Visit, name: str) -> set[int]:
    return {int(value[:18]) for value in visit.request.POST.getlist(name) if value.isdecimal()}


@page()
def pool(visit: Visit) -> HttpResponse:
    filters = Filters(visit.request.GET)
    groups = containing(_watched(visit), filters.chosen().get("q", ""), ("phrase", "fingerprint"))
    listed = page_of(groups, visit.request.GET.get("page", ""))
    return visit.show(
        "watch",
        filters=filters,
        page=listed,
        cards=group_cards(listed, visit.rows(Event)),
        **jobs_shown(visit, "adopt"),
    )


@page()
def group_page(visit: Visit, pk: int) -> HttpResponse:
    group = visit.row(Intent, pk=pk)
    events = visit.related(group.events.order_by("-pk"))
    return visit.show(
        "group",
        group=group,
        adoption=adoption_preview(group),
        page=page_of(events, visit.request.GET.get("page", "")),
        **jobs_shown(visit, "adopt"),
    )


@decision("member", back="watch")
def merge(visit: Visit) -> Outcome:
    ticked = _ticked(visit, "group")
    if len(ticked) < 2:
        raise Refused("Tick two or more groups to merge.")
    strongest, *others = sorted((_still_watched(visit, pk) for pk in sorted(ticked)), key=lambda group: -group.rank)
    return groups_merge(strongest, others, actor=visit.actor)


@decision("member", back="watch")
def split(visit: Visit, pk: int) -> Outcome:
    group = visit.row(Intent, pk=pk)
    keys = list(visit.related(group.events.filter(pk__in=_ticked(visit, "event"))).values_list("key", flat=True))
    if not keys:
        raise Refused("Tick the events that belong in a group of their own.")
    return split_report(group_split(group, keys, phrase=visit.submitted(Split)["phrase"], actor=visit.actor), len(keys))


@action("member", back="watch")
def adopt(visit: Visit, pk: int) -> None:
    form = visit.submitted(Adoption)
    require_no_secret(form["text"])
    job_start(visit, "adopt", group=_still_watched(visit, pk).pk, **form)


@decision("member", back="watch")
def dismiss(visit: Visit, pk: int) -> Outcome:
    return group_dismiss(_still_watched(visit, pk), actor=visit.actor)
