"""The monitor watches the learner too: a draft's confidence is logged, and its trial is the outcome."""

from learning.models import Proposal, Rule
from learning.models.undoing import on_undo
from learning.selectors.confidence import DOMAIN, learner_scope
from monitor.models import LoggedDecision
from monitor.services import confidence_log, outcome_report, outcome_withdraw


def confidence_note(rule: Rule | Proposal) -> None:
    workspace = rule.workspace
    if rule.confidence is None or workspace.scratch:
        return
    rule.monitor_decision = confidence_log(domain=DOMAIN, confidence=rule.confidence, scope=learner_scope(workspace))
    rule.save(update_fields=["monitor_decision"])


def outcome_note(rule: Rule | Proposal, *, correct: bool) -> None:
    if rule.monitor_decision:
        earlier = LoggedDecision.objects.filter(pk=rule.monitor_decision).values_list("correct", flat=True).first()
        on_undo("outcome", rule.monitor_decision, earlier)
        outcome_set(rule.monitor_decision, correct)


def outcome_set(decision_id: str, correct: bool | None) -> None:
    if correct is None:
        outcome_withdraw(decision_id)
    else:
        outcome_report(decision_id, correct=correct)
