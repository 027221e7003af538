from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from learning.capture.redact import secrets_masked
from learning.capture.written import require_no_secret
from learning.models import Event, Proposal
from learning.services.deciding.proposals import proposals_adopt
from learning.services.listening.mentor import is_plain, later_notes
from learning.services.storing.writes import Outcome
from learning.views.common import Visit, decision, in_workspace, spoken
from learning.views.forms import Teaching
from learning.views.jobs import job_start, jobs_shown
from learning.views.proposals import decidable, proposal_cards
from smlearn_base.errors import Refused

MOST_SHOWN = 25


@require_http_methods(["GET", "HEAD", "POST"])
@in_workspace("member")
def teach(visit: Visit) -> HttpResponse:
    request = visit.request
    submitted = (request.POST, request.FILES) if request.method == "POST" else ()
    form = Teaching(*submitted, skills=list(visit.workspace.profile.skills))
    if form.is_valid():
        try:
            _take_in(visit, form)
            return redirect(request.path)
        except Refused as refusal:
            form.add_error(None, spoken(refusal.words))
    waiting = visit.rows(Proposal).filter(status="open", kind="mentor").select_related("rule").order_by("pk")
    items = proposal_cards(visit, list(waiting[:MOST_SHOWN]))
    carried = visit.rows(Event).filter(src="mentor", processed=False, person=visit.person).count()
    return visit.show(
        "teach",
        form=form,
        items=items,
        plain=[item["proposal"] for item in items if item["decidable"] and is_plain(item["proposal"])],
        carried=carried,
        notes=[visit.plainly(note) for note in later_notes(visit.workspace, visit.person)],
        **jobs_shown(visit, "teach"),
    )


def _take_in(visit: Visit, form: Teaching) -> None:
    text, items, skill = (form.cleaned_data[name] for name in ("text", "items", "skill"))
    require_no_secret("\n".join(items))  # before the list is stored for the worker
    job_start(visit, "teach", items=items, original=secrets_masked(text), skill=skill, person=visit.person)
    visit.warn(*form.notes)


@decision("member", back="teach")
def confirm_all(visit: Visit) -> Outcome:
    """Adopts exactly the items, in the versions, that the page showed."""
    shown = [entry.partition(" ") for entry in visit.request.POST.getlist("proposal")[:MOST_SHOWN]]
    wanted = [(decidable(visit, code), int(version[:9])) for version, _, code in shown if version.isdecimal()]
    return proposals_adopt(wanted, actor=visit.actor)
