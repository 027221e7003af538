"""The buttons. Each calls one service and goes back to its page."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from monitor import services
from monitor.cells import correct_of
from monitor.forms import BudgetForm, StateForm
from monitor.views.place import Place


@require_POST
def outcome(request: HttpRequest, decision_id: str) -> HttpResponse:
    place = Place.of(request, "member")
    with place.telling(_("The outcome is recorded.")):
        services.outcome_report(decision_id, correct=correct_of(request.POST.get("correct", "")), scope=place.scope)
    return place.go_back()


@require_POST
def undo(request: HttpRequest, change_id: int) -> HttpResponse:
    place = Place.of(request, "owner")
    with place.telling(_("The lowering is undone.")):
        services.tuning_undo(change_id, actor=place.actor, scope=place.scope)
    return place.go_back()


@require_POST
def certify(request: HttpRequest) -> HttpResponse:
    place = Place.of(request, "owner")
    if place.domain is None:
        raise Http404
    if "stop" in request.POST:
        with place.telling(_("Certification is off.")):
            services.certification_stop(place.domain.name, actor=place.actor, scope=place.scope)
    elif budget := BudgetForm(request.POST).share():
        with place.telling(_("Certification is on.")):
            services.certification_start(place.domain.name, budget=budget, actor=place.actor, scope=place.scope)
    else:
        messages.error(request, _("The error budget is a percentage from 0.1 to 99."))
    return place.go_back()


@require_POST
def remove_import(request: HttpRequest, import_id: int) -> HttpResponse:
    place = Place.of(request, "owner")
    with place.telling(_("The file's outcomes are removed.")):
        services.import_remove(import_id, actor=place.actor, scope=place.scope)
    return place.go_back()


@require_POST
def log(request: HttpRequest) -> HttpResponse:
    """The state that was tried, now as a real decision."""
    place, form = Place.of(request, "member"), StateForm(request.POST)
    if not form.is_valid():
        messages.error(request, _("Each number is from 0 to 1."))
        return place.go_to("monitor:try")
    with place.telling(_("The decision is logged. You can give its outcome here.")):
        services.decision_log(form.state(place.domain), actor=place.actor, scope=place.scope)
    return place.go_to("monitor:decisions", "#log")
