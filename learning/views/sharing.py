"""Giving a guard to the whole project, and lowering one of the project's for oneself."""

from django.http import Http404, HttpResponse

from learning.selectors.guards import Instruction, instruction_get
from learning.services.deciding.sharing import guards_share, project_level_choose, sharing_plan
from learning.services.storing.writes import Outcome
from learning.views.common import Visit, action, decision, page
from learning.views.settings import require_superuser
from smlearn_base.errors import Refused

BREACHES_SHOWN = 15


def _named(visit: Visit, code: str) -> Instruction:
    """The project's files belong to the machine's own user."""
    require_superuser(visit)
    try:
        return instruction_get(visit.workspace, code)
    except Refused:
        raise Http404 from None


@page("owner")
def sharing_page(visit: Visit, code: str) -> HttpResponse:
    instruction = _named(visit, code)
    try:
        plan = sharing_plan(instruction, visit.workspace)
        past = plan.in_past_commits()
    except Refused as refusal:
        return visit.show("share", instruction=instruction, refusal=refusal.words)
    lines = [(line, line.startswith("+") and not line.startswith("+++")) for line in plan.diff.splitlines()]
    latest = past.breaches[:BREACHES_SHOWN] if past else []
    return visit.show("share", instruction=instruction, plan=plan, past=past, latest=latest, lines=lines)


@decision("owner", back="obedience")
def share(visit: Visit, code: str) -> Outcome:
    plan = sharing_plan(_named(visit, code), visit.workspace)
    return Outcome(guards_share(plan, seen=visit.request.POST.get("seen", ""), actor=visit.actor))


@action("owner", back="obedience")
def project_level(visit: Visit, code: str) -> None:
    require_superuser(visit)
    visit.tell(project_level_choose(visit.workspace, code, visit.request.POST.get("level", ""), actor=visit.actor))
