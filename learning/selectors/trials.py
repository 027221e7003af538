"""What the signals say of each rule in force."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import F

from learning import clock
from learning.engine.facts import ACTIVE
from learning.engine.verdicts import Tally, Verdict, suspension_case, trial_verdict
from learning.models import Rule, Signal, Workspace
from learning.selectors.facts import active_rules, holds_slot
from learning.words import Words


def rules_with_signals(workspace: Workspace) -> Iterator[tuple[Rule, list[Signal]]]:
    current = Signal.objects.filter(rule__workspace=workspace, rule__status__in=ACTIVE, phase=F("rule__phase"))
    by_rule = defaultdict(list)
    for signal in current.order_by("at", "pk"):
        by_rule[signal.rule_id].append(signal)
    return ((rule, by_rule[rule.pk]) for rule in active_rules(workspace))


def verdict_of(rule: Rule, signals: list[Signal]) -> Verdict | None:
    if not rule.on_trial:
        return None
    return trial_verdict(rule.status, signals, clock.now() - rule.phase_started_at, rule.workspace.profile.thresholds)


def complaint_of(rule: Rule, signals: list[Signal]) -> Words | None:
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


def spot_check_falls(rule: Rule, signals: list[Signal]) -> bool:
    every = rule.workspace.profile.thresholds.spot_check_uses
    return rule.status == "adopted" and rule.low_confidence and Tally.of(signals).uses >= rule.spot_checked_uses + every


def fell_idle(rule: Rule) -> bool:
    idle_days = rule.workspace.profile.thresholds.trial_idle_days
    return rule.on_trial and not rule.slot_freed and not holds_slot(rule, idle_days)


def trials_due(workspace: Workspace) -> bool:
    return any(
        verdict_of(rule, signals) or complaint_of(rule, signals) or spot_check_falls(rule, signals) or fell_idle(rule)
        for rule, signals in rules_with_signals(workspace)
    )


def failed_mentor_rules(workspace: Workspace) -> list[Rule]:
    return [rule for rule, signals in rules_with_signals(workspace) if gets_rewrite(rule, verdict_of(rule, signals))]


def gets_rewrite(rule: Rule, verdict: Verdict | None) -> bool:
    return bool(verdict and verdict.status == "suspended" and rule.mentor and not rule.rewritten)
