from collections.abc import Sequence
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse

from learning.models import Event, Proposal, Rule
from learning.selectors import access
from learning.selectors.pages.cards import cards
from learning.selectors.pages.paging import page_of
from learning.services.deciding.proposals import proposal_decide
from learning.services.storing.writes import Outcome
from learning.views.common import Visit, decision, page
from learning.views.forms import Decision

PAGE_ROWS = 10


def proposal_cards(visit: Visit, proposals: Sequence[Proposal]) -> list[dict[str, Any]]:
    """Each proposal with its evidence and the existing rules that adopting it would touch."""

    def replaced(proposal: Proposal) -> list[str]:
        return proposal.findings.get("replaces", [])

    def retired(proposal: Proposal) -> list[dict[str, Any]]:
        return proposal.findings.get("retire", [])

    for proposal in proposals:
        proposal.workspace = visit.workspace  # or each would load it again
    codes = [code for one in proposals for code in (*replaced(one), *(entry["id"] for entry in retired(one)))]
    rules = {rule.code: rule for rule in visit.rows(Rule).filter(code__in=codes)}
    return [
        {
            "card": card,
            "proposal": card.record,
            "decidable": card.record.status == "open" and access.may_decide(visit.user, card.record),
            "replaced": [rules[code] for code in replaced(card.record) if code in rules],
            "retire": [(rules[one["id"]], one["reason"]) for one in retired(card.record) if one["id"] in rules],
        }
        for card in cards(proposals, visit.rows(Event))
    ]


@page()
def inbox(visit: Visit) -> HttpResponse:
    proposals = visit.rows(Proposal).select_related("rule", "result")
    decided = "decided" in visit.request.GET
    if decided:
        proposals = proposals.exclude(status="open").order_by("-decided_at", "-pk")
    else:
        proposals = proposals.filter(status="open").order_by("-strength", "pk")
    listed = page_of(proposals, visit.request.GET.get("page", ""), PAGE_ROWS)
    return visit.show("proposals", decided=decided, page=listed, items=proposal_cards(visit, listed))


@page()
def proposal_story(visit: Visit, code: str) -> HttpResponse:
    proposal = visit.row(Proposal, code=code)
    history = visit.related(proposal.history.select_related("round")).order_by("-pk")
    return visit.show(
        "proposal",
        proposal=proposal,
        item=proposal_cards(visit, [proposal])[0],
        page=page_of(history, visit.request.GET.get("page", "")),
    )


def decidable(visit: Visit, code: str) -> Proposal:
    proposal = visit.row(Proposal, code=code)
    if not access.may_decide(visit.user, proposal):
        raise PermissionDenied
    return proposal


@decision("member", back="proposals")
def decide(visit: Visit, code: str) -> Outcome:
    proposal = decidable(visit, code)
    form = visit.submitted(Decision)
    return proposal_decide(proposal, form["decision"], actor=visit.actor, text=form["text"], version=form["version"])
