from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods

from learning.errors import Refused
from learning.forms import Teaching
from learning.models import Proposal
from learning.services.deciding.proposals import proposal_decide
from learning.services.listening.mentor import mentor_teach
from learning.views.common import Visit, action, in_workspace, spoken
from learning.views.proposals import decidable, proposal_cards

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
    return visit.show("teach", form=form, items=proposal_cards(visit, list(waiting[:MOST_SHOWN])))


def _take_in(visit: Visit, form: Teaching) -> None:
    text, items, skill = (form.cleaned_data[name] for name in ("text", "items", "skill"))
    taught = mentor_teach(visit.workspace, items, original=text, actor=visit.actor, skill=skill, person=visit.person)
    visit.warn(*taught.notes)
    if conflicts := sum(proposal.kind != "mentor" for proposal in taught.proposals):
        news = ngettext(
            "%(n)d item needs a closer look, and is under Proposals.",
            "%(n)d items need a closer look, and are under Proposals.",
            conflicts,
        )
        visit.warn(news % {"n": conflicts})
    if taught.carried:
        news = ngettext(
            "%(n)d more item follows once you have decided these.",
            "%(n)d more items follow once you have decided these.",
            taught.carried,
        )
        visit.tell(news % {"n": taught.carried})


@action("member", back="teach")
def confirm_all(visit: Visit) -> None:
    """Adopts exactly the items, in the versions, that the page showed."""
    shown = [entry.partition(" ") for entry in visit.request.POST.getlist("proposal")[:MOST_SHOWN]]
    wanted = [(decidable(visit, code), int(version[:9])) for version, _, code in shown if version.isdecimal()]
    adopted = 0
    for proposal, version in wanted:
        try:
            proposal_decide(proposal, "adopt", actor=visit.actor, version=version)
            adopted += 1
        except Refused as refusal:
            visit.warn(refusal.words)
    if adopted:
        visit.tell(ngettext("%(n)d item adopted.", "%(n)d items adopted.", adopted) % {"n": adopted})
