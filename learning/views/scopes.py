"""Moving a rule between a workspace, the person and the project."""

from django.http import Http404, HttpResponse

from learning.models import Rule
from learning.selectors.lookups import rule_get
from learning.services.deciding.personal import rule_make_personal, rule_restore_from, rule_revoke_here
from learning.services.deciding.promoting import promotion_plan, rule_promote
from learning.services.storing.writes import Outcome
from learning.views.common import Visit, decision, page
from learning.views.forms import Promoting
from learning.views.settings import require_superuser
from smlearn_base.errors import Refused


def _named(visit: Visit, code: str) -> Rule:
    """Personal rules and the project's files belong to the machine's own user."""
    require_superuser(visit)
    try:
        return rule_get(visit.workspace, code)
    except Refused:
        raise Http404 from None


@decision("owner", back="rules")
def make_personal(visit: Visit, code: str) -> Outcome:
    return rule_make_personal(_named(visit, code), actor=visit.actor)


@decision("owner", back="rules")
def revoke_here(visit: Visit, code: str) -> Outcome:
    return Outcome(rule_revoke_here(_named(visit, code), visit.workspace, actor=visit.actor))


@decision("owner", back="rules")
def give_here(visit: Visit, code: str) -> Outcome:
    return rule_restore_from(_named(visit, code), visit.workspace, actor=visit.actor)


@page("owner")
def promotion_page(visit: Visit, code: str) -> HttpResponse:
    rule, form = _named(visit, code), Promoting(visit.request.GET)
    try:
        plan = promotion_plan(rule, visit.workspace, **form.where())
    except Refused as refusal:
        return visit.show("promote", rule=rule, form=form, refusal=refusal.words)
    lines = [(line, line.startswith("+") and not line.startswith("+++")) for line in plan.diff.splitlines()]
    return visit.show("promote", rule=rule, form=form, plan=plan, lines=lines)


@decision("owner", back="rules")
def promote(visit: Visit, code: str) -> Outcome:
    plan = promotion_plan(_named(visit, code), visit.workspace, **Promoting(visit.request.POST).where())
    return rule_promote(plan, seen=visit.request.POST.get("seen", ""), actor=visit.actor)
