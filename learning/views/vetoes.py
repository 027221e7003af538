from django.http import HttpResponse
from django.utils.translation import gettext as _

from learning.forms import VetoFilters
from learning.models import Event, Veto
from learning.selectors.pages.cards import cards
from learning.selectors.pages.paging import page_of
from learning.selectors.pages.search import containing
from learning.services.deciding.groups import block_lift
from learning.views.common import Visit, action, page


@page()
def veto_list(visit: Visit) -> HttpResponse:
    filters = VetoFilters(visit.request.GET)
    chosen = filters.chosen()
    vetoes = containing(visit.rows(Veto), chosen.pop("q", ""), ("code", "text")).filter(lifted_at=None, **chosen)
    vetoes = vetoes.select_related("rule", "proposal", "intent").order_by("-created_at", "-pk")
    listed = page_of(vetoes, visit.request.GET.get("page", ""))
    return visit.show("vetoes", filters=filters, page=listed, cards=cards(listed, visit.rows(Event), quoted=1))


@action("member", back="vetoes")
def rejudge(visit: Visit, pk: int) -> None:
    block_lift(visit.row(Veto, pk=pk), actor=visit.actor)
    visit.tell(_("The next round judges it afresh. The hard constraints still hold."))
