from django.http import HttpResponse

from learning.models import Event, Veto
from learning.selectors.pages.cards import cards
from learning.selectors.pages.paging import page_of
from learning.selectors.pages.search import containing
from learning.services.deciding.groups import block_lift
from learning.services.storing.writes import Outcome
from learning.views.common import Visit, decision, page
from learning.views.forms import VetoFilters
from learning.views.rules import returning


@page()
def veto_list(visit: Visit) -> HttpResponse:
    filters = VetoFilters(visit.request.GET)
    chosen = filters.chosen()
    vetoes = containing(visit.rows(Veto), chosen.pop("q", ""), ("code", "text")).filter(lifted_at=None, **chosen)
    vetoes = vetoes.select_related("rule", "proposal", "intent").order_by("-created_at", "-pk")
    listed = page_of(vetoes, visit.request.GET.get("page", ""))
    shown = cards(listed, visit.rows(Event), quoted=1)
    return visit.show("vetoes", filters=filters, page=listed, cards=shown, returning=returning(visit))


@decision("member", back="vetoes")
def rejudge(visit: Visit, pk: int) -> Outcome:
    return block_lift(visit.row(Veto, pk=pk), actor=visit.actor)
