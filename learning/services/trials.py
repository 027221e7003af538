"""Settling trials, and watching adopted rules."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from django.db.models import F

from learning import clock
from learning.engine.facts import ACTIVE
from learning.engine.verdicts import Tally, Verdict, suspension_case, trial_verdict
from learning.errors import Refused
from learning.models import Rule, Signal, Workspace
from learning.selectors.facts import active_rules, candidate_of, holds_slot
from learning.services import records
from learning.services.changes import LEARNER
from learning.services.rules import fitting_text
from learning.services.self_check import outcome_note
from learning.services.vouching import needs_person
from learning.words import Words

INSISTENCE = Words("Check before you finish: {}", "交付前必须核对：{}")


def _rules_with_signals(workspace: Workspace) -> Iterator[tuple[Rule, list[Signal]]]:
    current = Signal.objects.filter(rule__workspace=workspace, rule__status__in=ACTIVE, phase=F("rule__phase"))
    by_rule = defaultdict(list)
    for signal in current.order_by("at", "pk"):
        by_rule[signal.rule_id].append(signal)
    return ((rule, by_rule[rule.pk]) for rule in active_rules(workspace))


def _verdict(rule: Rule, signals: list[Signal]) -> Verdict | None:
    if not rule.on_trial:
        return None
    return trial_verdict(rule.status, signals, clock.now() - rule.phase_started_at, rule.workspace.profile.thresholds)


def _complaint(rule: Rule, signals: list[Signal]) -> Words | None:
    if rule.status != "adopted":
        return None
    tally = Tally.of(signals)
    if not (reason := suspension_case(tally, rule.workspace.profile.thresholds)):
        return None
    for earlier in rule.proposals.filter(kind="suspension", status__in=("open", "deferred")):
        nothing_new = earlier.findings.get("complaints") == [rule.phase, tally.recurrences + tally.ignored]
        if earlier.status == "open" or nothing_new:
            return None
    return reason


def _spot_check_falls(rule: Rule, signals: list[Signal]) -> bool:
    every = rule.workspace.profile.thresholds.spot_check_uses
    return rule.status == "adopted" and rule.low_confidence and Tally.of(signals).uses >= rule.spot_checked_uses + every


def _fell_idle(rule: Rule) -> bool:
    idle_days = rule.workspace.profile.thresholds.trial_idle_days
    return rule.on_trial and not rule.slot_freed and not holds_slot(rule, idle_days)


def trials_due(workspace: Workspace) -> bool:
    return any(
        _verdict(rule, signals) or _complaint(rule, signals) or _spot_check_falls(rule, signals) or _fell_idle(rule)
        for rule, signals in _rules_with_signals(workspace)
    )


def failed_mentor_rules(workspace: Workspace) -> list[Rule]:
    return [rule for rule, signals in _rules_with_signals(workspace) if _gets_rewrite(rule, _verdict(rule, signals))]


def _gets_rewrite(rule: Rule, verdict: Verdict | None) -> bool:
    return bool(verdict and verdict.status == "suspended" and rule.mentor and not rule.rewritten)


def idle_trials_release(workspace: Workspace) -> None:
    """Called inside a change."""
    days = workspace.profile.thresholds.trial_idle_days
    reason = Words(
        f"No use for {days} days: untested, and its slot is free.", f"{days} 天未被使用：尚未检验，名额已释放。"
    )
    for rule in filter(_fell_idle, active_rules(workspace)):
        records.rule_change(rule, "untested", actor=LEARNER, reason=reason, slot_freed=True)


def trials_settle(workspace: Workspace) -> None:
    """Called inside a change."""
    for rule, signals in _rules_with_signals(workspace):
        while verdict := _verdict(rule, signals):
            _conclude(rule, verdict)
            signals = signals[verdict.signals :]
            rule.signals.filter(pk__in=[signal.pk for signal in signals]).update(phase=rule.phase)
        if reason := _complaint(rule, signals):
            tally = Tally.of(signals)
            records.proposal_open(
                workspace,
                "suspension",
                candidate=candidate_of(rule),
                reason=reason,
                evidence=records.evidence_keys(rule),
                intent=rule.intent,
                rule=rule,
                findings={"complaints": [rule.phase, tally.recurrences + tally.ignored]},
            )
        elif _spot_check_falls(rule, signals):
            reason = Words("Are you using this?", "你还在用这条规则吗？")
            uses = Tally.of(signals).uses
            uses -= uses % workspace.profile.thresholds.spot_check_uses
            records.rule_change(
                rule, "spot-check", actor=LEARNER, reason=reason, spot_check_due=True, spot_checked_uses=uses
            )


def _conclude(rule: Rule, verdict: Verdict) -> None:
    changes = {"status": verdict.status, "decided_at": clock.now(), **records.new_phase(rule)}
    if _gets_rewrite(rule, verdict):
        changes |= {"status": "trial", "text": _rewritten(rule), "rewritten": True, "failed_once": True}
        records.rule_change(rule, "rewritten", actor=LEARNER, reason=verdict.reason, **changes)
    elif verdict.status == "suspended":
        records.rule_stop(
            rule, "suspended", status="suspended", retire_reason="trial-failed", actor=LEARNER, reason=verdict.reason
        )
        outcome_note(rule, correct=False)
    elif verdict.status == "extended":
        records.rule_change(rule, "extended", actor=LEARNER, reason=verdict.reason, failed_once=True, **changes)
    else:
        approved = rule.history.filter(action="confirmed", at__gte=rule.phase_started_at).exists()
        changes |= {"low_confidence": not approved, "spot_check_due": verdict.tested and not approved}
        records.rule_change(rule, "adopted", actor=LEARNER, reason=verdict.reason, **changes)
        if verdict.tested:
            outcome_note(rule, correct=True)


def _rewritten(rule: Rule) -> str:
    """The judge's new wording, or failing that a more insistent one, if the constraints and the cap allow."""
    asked = rule.workspace.questions.filter(kind="draft", status="answered", subject__rewrite=rule.code).last()
    answer = (asked.answer if asked else None) or {}
    drafted = answer.get("rule") or ""
    if answer.get("violates") or (asked and needs_person(list(rule.evidence.all()), drafted, asked.answered_by)):
        drafted = ""
    for text in (drafted, INSISTENCE.in_language(rule.workspace.profile.language).format(rule.text)):
        with suppress(Refused):
            return fitting_text(rule, text)
    return rule.text
