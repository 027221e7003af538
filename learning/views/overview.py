from collections.abc import Callable
from datetime import date, datetime, timedelta
from typing import Any

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.fields.json import KT
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import dateformat
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from learning import clock
from learning.engine.facts import ON_TRIAL
from learning.models import Event, History, Intent, Proposal, Rule, Session, WrittenInstruction
from learning.models.workspaces import PERSONAL_UID
from learning.selectors import access
from learning.selectors.instructions.covering import asked_in_spite
from learning.selectors.instructions.sessions import Audience
from learning.selectors.pages.cards import cards
from learning.selectors.pages.paging import page_of
from learning.selectors.pages.repeats import Period, repeats_by_period
from learning.selectors.room import cap_room
from learning.views.common import COOKIE_SECONDS, Visit, current_uid, page
from learning.views.forms import NewFolder
from learning.views.health import vital_signs

SHOWN = 5
SPOT_CHECKS_SHOWN = 1  # one question at a time, so that they do not crowd out the proposals
VISITS = "smlearn_visits"
VISIT_ENDS_AFTER = timedelta(minutes=30)


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    workspaces = access.workspaces_for(request.user)
    last = current_uid(request)
    workspace = workspaces.filter(uid=last).first() or workspaces.exclude(uid=PERSONAL_UID).first()
    return (
        redirect("learning:overview", workspace.uid)
        if workspace
        else render(request, "learning/start.html", {"form": NewFolder()})
    )


@page()
def overview(visit: Visit) -> HttpResponse:
    rules, events = visit.rows(Rule), visit.rows(Event)
    active = visit.rules_in_force()
    proposals = visit.rows(Proposal).filter(status="open")
    periods = repeats_by_period(visit.rows(Session), events, asked_in_spite(Audience(visit.workspace)))
    last_visit = _last_visit(visit.request)
    changes = list(_history(visit)[:SHOWN])
    response = visit.show(
        "overview",
        has_begun=events.exists() or rules.exists() or proposals.exists(),
        counts=active.aggregate(active=Count("pk"), on_trial=Count("pk", filter=Q(status__in=ON_TRIAL))),
        watched_count=visit.rows(Intent).exclude(waiting_for="").count(),
        proposal_count=proposals.count(),
        proposals=proposals.order_by("-strength", "pk")[:SHOWN],
        spot_checks=active.filter(spot_check_due=True).order_by("pk")[:SPOT_CHECKS_SHOWN],
        learned=cards(list(active.order_by("-created_at", "-pk")[:SHOWN]), events, quoted=1),
        last_visit=last_visit,
        changes=changes,
        has_news=bool(last_visit and any(change.at > last_visit for change in changes)),
        periods=periods,
        chart=_chart(periods, visit) if len(periods) > 1 else None,
        room=sorted(cap_room(visit.workspace), key=_fullest_share, reverse=True)[:SHOWN] if visit.may("owner") else [],
        **vital_signs(visit),
    )
    # In a cookie, so that looking at a page never writes to the database.
    visits = f"{last_visit.isoformat() if last_visit else ''}|{clock.now().isoformat()}"
    response.set_signed_cookie(
        VISITS, visits, max_age=COOKIE_SECONDS, path=visit.request.path, httponly=True, samesite="Lax"
    )
    return response


@page()
def change_list(visit: Visit) -> HttpResponse:
    return visit.show("changes", page=page_of(_history(visit), visit.request.GET.get("page", "")))


def _history(visit: Visit) -> QuerySet[History]:
    named = visit.rows(WrittenInstruction).filter(code=OuterRef("named")).values("text")[:1]
    rows = visit.rows(History).select_related("rule", "proposal").order_by("-pk")
    return rows.alias(named=KT("after__id")).annotate(instruction=Subquery(named))


def _last_visit(request: HttpRequest) -> datetime | None:
    """When the visit before this one ended. Reloading the page starts no new visit."""
    stored = request.get_signed_cookie(VISITS, "|") or "|"
    earlier, latest = (datetime.fromisoformat(part) if part else None for part in stored.split("|"))
    return latest if latest and clock.now() - latest > VISIT_ENDS_AFTER else earlier


def _fullest_share(file: dict[str, Any]) -> float:
    return max(file[name] / cap if (cap := file[f"{name}_cap"]) else 0 for name in ("rules", "characters", "trials"))


def _chart(periods: list[Period], visit: Visit) -> dict[str, Any]:
    def name(start: date) -> str:
        # Translators: a format of Django's date filter.
        return dateformat.format(start, _("M j"))

    started: dict[Period, list[str]] = {}
    recent = visit.rows(Rule).filter(created_at__date__gte=periods[0].start).order_by("created_at")
    for created_at, text in recent.values_list("created_at", "text"):
        period = next((one for one in periods if created_at.astimezone().date() < one.end), periods[-1])
        started.setdefault(period, []).append(Truncator(text).chars(60))
    starts = {
        "label": _("A rule started"),
        "data": [{"x": name(one.start), "y": 0, "notes": texts[:SHOWN]} for one, texts in started.items()],
        "showLine": False,
        "clip": False,
        "pointStyle": "rectRot",
        "pointRadius": 7,
        "pointHoverRadius": 9,
        "borderColor": "--warn",
        "backgroundColor": "--warn-soft",
        "borderWidth": 2,
    }

    def line(label: str, colour: str, count: Callable[[Period], int]) -> dict[str, Any]:
        return {
            "label": label,
            "data": [{"x": name(one.start), "y": round(count(one) / one.sessions, 2)} for one in periods],
            "borderColor": colour,
            "backgroundColor": f"{colour}/12",
            "borderWidth": 2,
            "pointRadius": 2,
            "cubicInterpolationMode": "monotone",
            "fill": True,
        }

    lines = [
        line(_("Repeats of what has no rule yet"), "--accent", lambda one: one.repeats - one.despite_a_rule),
        line(_("Repeats of what has a rule"), "--bad", lambda one: one.despite_a_rule),
    ]
    scales = {
        "x": {"grid": {"display": False}, "ticks": {"maxRotation": 0, "autoSkipPadding": 24}},
        "y": {"beginAtZero": True, "grace": "10%", "border": {"display": False}, "ticks": {"maxTicksLimit": 5}},
    }
    return {
        "type": "line",
        "data": {"labels": [name(one.start) for one in periods], "datasets": [starts, *lines]},
        "options": {"scales": scales, "interaction": {"mode": "nearest", "axis": "x", "intersect": False}},
    }
