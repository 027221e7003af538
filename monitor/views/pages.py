"""The pages. Each makes the same number of queries however much is logged."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from monitor import report, services
from monitor.certification import certify
from monitor.errors import BadInput
from monitor.forms import BudgetForm, StateForm, UploadForm
from monitor.models import OutcomeImport, ThresholdChange
from monitor.outcome_files import MOST_IMPORTED_ROWS, read_outcomes
from monitor.policy import HELP_UNCERTAINTY, NUMBERS
from monitor.selectors import activity
from monitor.selectors.activity import decisions_in
from monitor.selectors.outcomes import certificate_of
from monitor.values import LEARNER_DOMAIN, domain_name
from monitor.views import activity_figures, calibration_figures, claim_figures
from monitor.views.place import Place, worded

PREVIEW_BUDGET = 0.1


@require_safe
def calibration(request: HttpRequest) -> HttpResponse:
    place = Place.of(request)
    claims = {} if place.domain else claim_figures.claims_context(place.scope)
    return place.render("calibration", **claims, **_calibration(place, place.decisions))


@require_safe
def learner(request: HttpRequest) -> HttpResponse:
    """How well the confidence that the judge gives its drafts has foretold what became of them."""
    place = Place.of(request)
    place.domain = place.domains.get(LEARNER_DOMAIN)
    drafts = decisions_in(place.scope, LEARNER_DOMAIN)
    return place.render("learner", undecided=drafts.filter(correct=None).count(), **_calibration(place, drafts))


def _calibration(place: Place, decisions: activity.Decisions) -> dict[str, Any]:
    request = place.request
    binnings = {"equal-width": _("Equal width"), "right-closed": _("Right-closed"), "equal-mass": _("Equal mass")}
    binning: Any = request.GET["binning"] if request.GET.get("binning") in binnings else "equal-width"
    in_force = certificate_of(place.domain) if place.domain else None
    budget = in_force.budget if in_force else BudgetForm(request.GET).share() or PREVIEW_BUDGET
    context: dict[str, Any] = {
        "binnings": binnings,
        "binning": binning,
        "budget": f"{100 * budget:g}",
        "in_force": in_force,
        "promise": in_force and worded(in_force.promise),
        "learner": place.domains.get(LEARNER_DOMAIN),
    }
    if rows := activity.outcomes_counted(decisions):
        tally = report.overall(rows)
        summary = report.summarise(tally, binning=binning)
        certificate = in_force or certify(tally, budget)
        periods = {day: report.summarise(part, binning=binning) for day, part in report.by_period(rows).items()}
        page = place.page_of(list(report.by_domain(rows).items()))
        context |= {
            "summary": summary,
            "reading": worded(summary.reading),
            "no_auroc": summary.auroc_reason and worded(summary.auroc_reason),
            "promise": worded(certificate.promise),
            "reliability": calibration_figures.reliability(summary),
            "histogram": calibration_figures.histogram(tally, binning),
            "over_time": calibration_figures.error_over_time(periods),
            "risk": calibration_figures.risk_and_coverage(tally, certificate),
            "page": page,
            "by_domain": [(name, report.summarise(part, binning=binning)) for name, part in page],
        }
    return context


@require_safe
def decisions(request: HttpRequest) -> HttpResponse:
    place = Place.of(request)
    logged = place.decisions.exclude(verdict="").select_related("domain").defer("domain__recalibration")
    return place.render(
        "decisions",
        page=place.page_of(logged.order_by("-at", "pk")),
        verdicts=activity_figures.verdicts_over_time(activity.verdicts_by_period(place.decisions)),
        alarms=activity_figures.alarms_by_domain(activity.alarms_by_domain(place.decisions)),
        novelty=activity_figures.alarms_by_novelty(activity.alarms_by_novelty(place.decisions)),
    )


@require_safe
def thresholds(request: HttpRequest) -> HttpResponse:
    place = Place.of(request)
    domains = [place.domain] if place.domain else list(place.domains.values())
    changes = ThresholdChange.objects.filter(domain__in=domains).select_related("domain").order_by("-pk")
    tuned = [domain for domain in domains if domain.certifying or domain.help_threshold < HELP_UNCERTAINTY]
    return place.render("thresholds", tuned=tuned, page=place.page_of(changes))


@require_safe
def try_state(request: HttpRequest) -> HttpResponse:
    place = Place.of(request)
    form = StateForm(request.GET if any(name in request.GET for name in NUMBERS) else None)
    decision = None
    if form.is_valid():
        decision = services.decision_preview(form.state(place.domain), scope=place.scope, language=get_language())
        decision["assumed"] = [str(form.fields[name].label) for name in decision["assumed"]]
    return place.render("try", form=form, numbers=[form[name] for name in NUMBERS], decision=decision)


@require_http_methods(["GET", "HEAD", "POST"])
def imports(request: HttpRequest) -> HttpResponse:
    posted = request.method == "POST"
    place = Place.of(request, "member" if posted else "viewer")
    form = (
        UploadForm(request.POST, request.FILES)
        if posted
        else UploadForm(initial={"domain": place.domain and place.domain.name})
    )
    if form.is_valid():
        try:
            imported = _import(place, **form.cleaned_data)
        except BadInput as error:
            form.add_error("file", _("Nothing was imported: %(cause)s") % {"cause": worded(error.words)})
        else:
            messages.success(request, _("Outcomes imported: %(rows)s.") % {"rows": imported.rows})
            return place.go_to("monitor:index", "#stated")
    page = place.page_of(OutcomeImport.objects.filter(scope=place.scope).order_by("-pk"))
    return place.render("imports", form=form, page=page)


def _import(place: Place, *, file: Any, domain: str, scale: int) -> OutcomeImport:
    outcomes = read_outcomes(
        file, name=file.name, scale=scale or 1, domain=domain_name(domain), most_rows=MOST_IMPORTED_ROWS
    )
    return services.outcomes_import(outcomes, name=file.name, actor=place.actor, scope=place.scope)
