"""An agent is never told one thing twice because of what a person did to a rule."""

from django.db.models import QuerySet

from learning.judges.similarity import similarity
from learning.models import Rule, Workspace
from learning.selectors.norms import norms_of
from learning.selectors.personal import demand_name
from smlearn_base.errors import Refused

REWORDED = 0.8  # an instruction this much like a promoted rule is that rule, touched up


def require_no_twin(rule: Rule, text: str, in_force: QuerySet[Rule]) -> None:
    for other in in_force.exclude(pk=rule.pk).filter(person__in=("", rule.person)):
        if demand_name(other.text) == demand_name(text) and _are_given_together(rule, other):
            raise Refused("{code} says that already, so the agent would be told twice.", code=other.code)


def require_not_written(rule: Rule, workspace: Workspace, text: str) -> None:
    was_promoted = workspace.history.filter(rule=rule, action="promoted").exists()
    for line in norms_of(workspace).lines:
        if demand_name(line) == demand_name(text) or (was_promoted and similarity(line, text) >= REWORDED):
            raise Refused(
                "Your instructions say that already, so the agent would be told twice. "
                "Take this out of them first: {line}",
                line=line,
            )


def _are_given_together(rule: Rule, other: Rule) -> bool:
    if rule.place == other.place or "global" in (rule.layer, other.layer):
        return True
    # A coding session is given every overlay, but only its own branch's rules.
    return rule.workspace.profile.layout == "plain" and {rule.layer, other.layer} != {"target"}
