"""The monitor watches the learner too: a draft's confidence is logged, and its trial is the outcome."""

from learning.models import Rule
from monitor.services import confidence_log, outcome_report

DOMAIN = "smlearn"


def confidence_note(rule: Rule) -> None:
    workspace = rule.workspace
    if rule.confidence is None or workspace.scratch:
        return
    # A team's figures and a demo's stay apart from the user's own.
    scope = workspace.uid if workspace.demo or not workspace.root else ""
    rule.monitor_decision = confidence_log(domain=DOMAIN, confidence=rule.confidence, scope=scope)
    rule.save(update_fields=["monitor_decision"])


def outcome_note(rule: Rule, *, correct: bool) -> None:
    if rule.monitor_decision:
        outcome_report(rule.monitor_decision, correct=correct)
