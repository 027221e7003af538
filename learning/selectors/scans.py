"""When the rules need looking over, and which evidently oppose each other."""

from learning.judges.similarity import opposes
from learning.models import Rule, Workspace
from learning.models.prepared import prepared
from learning.selectors.facts import active_rules
from learning.selectors.norms import norms_of


def norms_changed(workspace: Workspace) -> bool:
    checked = prepared(lambda its: active_rules(its).values_list("checked_norms", flat=True), workspace)
    return bool(checked) and set(checked) != {norms_of(workspace).digest}


def scan_is_due(workspace: Workspace) -> bool:
    periodic = (workspace.round_count + 1) % workspace.profile.thresholds.scan_every == 0
    return periodic or workspace.scan_wanted or norms_changed(workspace)


def evidently_opposed(one: Rule, other: Rule) -> bool:
    """By their words alone. Where a judge drafted both, it has compared them and is not second-guessed."""
    if one.layer == other.layer == "target" and one.place != other.place:
        return False
    return opposes(one.text, other.text) and not all(map(_drafted_by_judge, (one, other)))


def _drafted_by_judge(rule: Rule) -> bool:
    return rule.question is not None and "rule" in (rule.question.answer or {})
