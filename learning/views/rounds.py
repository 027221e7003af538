from typing import Any

from django.http import HttpResponse

from learning import tasks
from learning.models import Event, Round
from learning.selectors.pages.paging import page_of
from learning.services.rounds.work import work_recover
from learning.views.common import Visit, action, page

QUOTED = 3
AUDIT_ROWS = 50  # of each list; a first round over a long history has thousands


@page("owner")
def round_list(visit: Visit) -> HttpResponse:
    rounds = visit.rows(Round).order_by("-pk")
    work_recover(rounds)
    return visit.show("rounds", page=page_of(rounds, visit.request.GET.get("page", "")), worker=tasks.worker_state())


@page("owner")
def round_audit(visit: Visit, pk: int) -> HttpResponse:
    work_recover(visit.rows(Round))
    round_ = visit.row(Round, pk=pk)
    lists = {name: rows for name, rows in round_.audit.items() if isinstance(rows, list)}
    return visit.show(
        "round",
        round=round_,
        worker=tasks.worker_state(),
        audit=round_.audit | {name: rows[:AUDIT_ROWS] for name, rows in lists.items()},
        is_cut=any(len(rows) > AUDIT_ROWS for rows in lists.values()),
        new_rules=_with_quotations(visit, lists.get("rules", [])[:AUDIT_ROWS]),
        question_count=round_.questions.count(),
    )


def _with_quotations(visit: Visit, rules: list[dict[str, Any]]) -> list[dict[str, Any]]:
    keys = [key for rule in rules for key in rule["events"][:QUOTED]]
    events = {event.key: event for event in visit.rows(Event).filter(key__in=keys, forgotten=False)}
    return [rule | {"quotations": [events[key] for key in rule["events"][:QUOTED] if key in events]} for rule in rules]


@action("owner", back="rounds")
def learn_now(visit: Visit) -> str:
    return visit.url("round", tasks.round_enqueue(visit.workspace, actor=visit.actor).pk)
