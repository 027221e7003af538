"""The turns behind the monitor's claims. They hold the person's words, which the monitor itself never sees."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from learning.models import Message
from learning.selectors import access
from learning.selectors.pages.paging import page_of
from monitor.claims import DOMAIN_PREFIX, WORDINGS, activity_of
from monitor.views.claim_figures import wording_names
from monitor.views.place import Place
from smlearn_base.text import storable


@require_safe
def turns(request: HttpRequest) -> HttpResponse:
    place, asked = Place.of(request), request.GET
    replies = access.visible(request.user, Message.objects.filter(claim__domain__scope=place.scope))
    if (wording := asked.get("wording", "")) in WORDINGS:
        replies = replies.filter(claim__confidence=WORDINGS[wording])
    if activity := storable(asked.get("activity", "")):
        replies = replies.filter(claim__domain__name=DOMAIN_PREFIX + activity)
    listed = page_of(replies.select_related("claim__domain", "workspace").order_by("-at", "pk"), asked.get("page", ""))
    names = {confidence: wording_names()[key] for key, confidence in WORDINGS.items()}
    rows = [(reply, names[reply.claim.confidence], activity_of(reply.claim.domain.name)) for reply in listed]
    context = {"place": place, "page": listed, "rows": rows, "chosen": wording_names().get(wording) or activity}
    return render(request, "learning/claims.html", context)
