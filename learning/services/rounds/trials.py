"""Settling trials, and watching adopted rules."""

from contextlib import suppress

from learning import clock
from learning.engine.verdicts import Tally, Verdict
from learning.models import Rule, Workspace
from learning.models.prepared import prepared
from learning.selectors.facts import active_rules, candidate_of
from learning.selectors.guards import Instruction
from learning.selectors.trials import (
    complaint_of,
    escalation_of,
    fell_idle,
    gets_rewrite,
    guards_that_may_rise,
    rules_with_signals,
    spot_check_falls,
    verdict_of,
)
from learning.selectors.vouching import needs_person
from learning.services.storing import writes
from learning.services.storing.guards import level_change
from learning.services.storing.private_words import authors_quoted
from learning.services.storing.rewording import fitting_text
from learning.services.storing.self_check import outcome_note
from learning.services.storing.transactions import LEARNER
from smlearn_base.errors import Refused
from smlearn_base.words import Words

INSISTENCE = Words("Check before you finish: {{}}")


def idle_trials_release(workspace: Workspace) -> None:
    """Called inside a change."""
    days = workspace.profile.thresholds.trial_idle_days
    reason = Words("No use for {days} days: untested, and its slot is free.", days=days)
    for rule in filter(fell_idle, prepared(active_rules, workspace)):
        writes.rule_change(rule, "untested", actor=LEARNER, reason=reason, slot_freed=True)


def trials_settle(workspace: Workspace) -> None:
    """Called inside a change."""
    for rule, signals in rules_with_signals(workspace):
        if step := escalation_of(rule, signals):
            _escalate(rule, step, Tally.of(signals))
            continue
        while verdict := verdict_of(rule, signals):
            _conclude(rule, verdict)
            signals = signals[verdict.signals :]
            rule.signals.filter(pk__in=[signal.pk for signal in signals]).update(phase=rule.phase)
        if rule.timed_out and Tally.of(signals).uses >= workspace.profile.thresholds.trial_uses:
            workspace.rules.filter(pk=rule.pk).update(timed_out=False)
        if reason := complaint_of(rule, signals):
            tally = Tally.of(signals)
            writes.proposal_open(
                workspace,
                "suspension",
                candidate=candidate_of(rule),
                reason=reason,
                evidence=writes.evidence_keys(rule),
                intent=rule.intent,
                rule=rule,
                findings={"complaints": [rule.phase, tally.recurrences + tally.ignored]},
            )
        elif spot_check_falls(rule, signals):
            reason = Words("Are you using this?")
            uses = Tally.of(signals).uses
            uses -= uses % workspace.profile.thresholds.spot_check_uses
            writes.rule_change(
                rule, "spot-check", actor=LEARNER, reason=reason, spot_check_due=True, spot_checked_uses=uses
            )


def _escalate(rule: Rule, step: str, tally: Tally) -> None:
    """Each step is given a fresh count, to show whether it was enough."""
    counted = tally.words
    if step == "remind":
        reason = Words("It was not obeyed, so its guard now reminds the agent ({counted}).", counted=counted)
        level_change(Instruction.of_rule(rule), guards_that_may_rise(rule), "remind", actor=LEARNER, reason=reason)
    elif step == "reword":
        reason = Words("It was not obeyed, so it is reworded more concretely ({counted}).", counted=counted)
        writes.rule_change(rule, "rewritten", actor=LEARNER, reason=reason, text=_rewritten(rule), rewritten=True)
    else:
        guarded = rule.guards.exclude(level__in=("off", "ask", "block")).exists()
        blocks = Words("Adopt to block what breaks it. ") if guarded else ""
        reason = Words(
            "It is still not obeyed ({counted}), and stays in force. {blocks}You can reword it, or promote it "
            "into the project's own instructions.",
            counted=counted,
            blocks=blocks,
        )
        writes.proposal_open(
            rule.workspace,
            "reinforce",
            candidate=candidate_of(rule),
            reason=reason,
            evidence=writes.evidence_keys(rule),
            intent=rule.intent,
            rule=rule,
            findings={"escalates": rule.code, "blocks": guarded},
        )
    writes.count_afresh(rule)


def _conclude(rule: Rule, verdict: Verdict) -> None:
    changes = {"status": verdict.status, "decided_at": clock.now(), **writes.new_phase(rule)}
    if gets_rewrite(rule, verdict):
        changes |= {"status": "trial", "text": _rewritten(rule), "rewritten": True, "failed_once": True}
        writes.rule_change(rule, "rewritten", actor=LEARNER, reason=verdict.reason, **changes)
    elif verdict.status == "suspended":
        writes.rule_stop(
            rule, "suspended", status="suspended", retire_reason="trial-failed", actor=LEARNER, reason=verdict.reason
        )
        outcome_note(rule, correct=False)
    elif verdict.status == "extended":
        writes.rule_change(rule, "extended", actor=LEARNER, reason=verdict.reason, failed_once=True, **changes)
    else:
        approved = rule.history.filter(action="confirmed", at__gte=rule.phase_started_at).exists()
        changes |= {"low_confidence": not approved, "spot_check_due": verdict.tested and not approved}
        changes["timed_out"] = not verdict.tested
        writes.rule_change(rule, "adopted", actor=LEARNER, reason=verdict.reason, **changes)
        if verdict.tested:
            outcome_note(rule, correct=True)


def _rewritten(rule: Rule) -> str:
    """The judge's new wording, or failing that a more insistent one, if the constraints and the cap allow."""
    drafted = drafted_rewrite(rule)
    if authors_quoted(rule, drafted, rule.person):
        drafted = ""
    for text in (drafted, INSISTENCE.in_language(rule.workspace.profile.language).format(rule.text)):
        with suppress(Refused):
            return fitting_text(rule, text)
    return rule.text


def drafted_rewrite(rule: Rule) -> str:
    asked = rule.workspace.questions.filter(kind="draft", status="answered", subject__rewrite=rule.code).last()
    answer = (asked.answer if asked else None) or {}
    drafted = answer.get("rule") or ""
    if answer.get("violates") or (asked and needs_person(list(rule.evidence.all()), drafted, asked.answered_by)):
        return ""
    return drafted
