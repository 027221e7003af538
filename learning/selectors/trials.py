"""What the signals say of each rule in force."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import F, QuerySet

from learning import clock
from learning.engine.facts import ACTIVE
from learning.engine.verdicts import Tally, Verdict, is_disobeyed, suspension_case, trial_verdict
from learning.models import Guard, GuardTally, Rule, Signal, Workspace
from learning.models.prepared import prepared
from learning.selectors.facts import active_rules, holds_slot
from learning.selectors.obedience import counts_of, is_noisy
from smlearn_base.words import Words

BROKEN_SESSIONS = 2  # after so many, a guard begins to remind


def current_signals(workspace: Workspace) -> QuerySet[Signal]:
    return Signal.objects.filter(rule__workspace=workspace, rule__status__in=ACTIVE, phase=F("rule__phase"))


def rules_with_signals(workspace: Workspace) -> Iterator[tuple[Rule, list[Signal]]]:
    by_rule = defaultdict(list)
    for signal in prepared(lambda its: current_signals(its).order_by("at", "pk"), workspace):
        by_rule[signal.rule_id].append(signal)
    return ((rule, by_rule[rule.pk]) for rule in prepared(active_rules, workspace))


def verdict_of(rule: Rule, signals: list[Signal]) -> Verdict | None:
    if not rule.on_trial:
        return None
    profile, began = rule.workspace.profile, max(rule.phase_started_at, rule.delivered_at or rule.phase_started_at)
    if (age := clock.now() - began) > clock.FURTHEST_AHEAD:
        age = rule.workspace.believed_now() - began
    return trial_verdict(rule.status, signals, age, profile.thresholds, escalates=profile.escalates)


def escalation_of(rule: Rule, signals: list[Signal]) -> str:
    """The next step for a rule that is wanted and not obeyed: remind, reword or reinforce. Empty for none."""
    profile, tally = rule.workspace.profile, Tally.of(signals)
    if not profile.escalates or tally.ignored >= profile.thresholds.fail_ignored:
        return ""
    if not tally.recurrences and tally.satisfied == tally.uses:
        return ""
    if rising := guards_that_may_rise(rule):
        broken = GuardTally.objects.filter(guard__in=rising, live=True, breaches__gt=0).values("session").distinct()
        if tally.recurrences or broken.count() >= BROKEN_SESSIONS:
            return "remind"
    if not is_disobeyed(rule.status, tally, profile.thresholds):
        return ""
    in_their_words = rule.history.filter(action__in=("edited", "remembered")).exclude(actor="smlearn").exists()
    if not (rule.rewritten or in_their_words or rule.guards.exclude(level="off").exists()):
        return "reword"
    return "" if rule.proposals.filter(status="open", findings__has_key="escalates").exists() else "reinforce"


def guards_that_may_rise(rule: Rule) -> list[Guard]:
    observing = list(rule.guards.filter(level="observe", lowered=False, text=rule.text))
    counts = counts_of(observing)
    return [guard for guard in observing if not is_noisy(counts[guard.pk, False] + counts[guard.pk, True])]


def complaint_of(rule: Rule, signals: list[Signal]) -> Words | None:
    if rule.status != "adopted":
        return None
    profile, tally = rule.workspace.profile, Tally.of(signals)
    if not (reason := suspension_case(tally, profile.thresholds, escalates=profile.escalates)):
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
    is_idle = rule.on_trial and not rule.slot_freed and not holds_slot(rule, idle_days)
    return is_idle and clock.now() - rule.workspace.believed_now() < clock.FURTHEST_AHEAD


def trials_due(workspace: Workspace) -> bool:
    return any(
        fell_idle(rule)
        or any(step(rule, signals) for step in (verdict_of, complaint_of, spot_check_falls, escalation_of))
        for rule, signals in rules_with_signals(workspace)
    )


def rules_to_reword(workspace: Workspace) -> list[Rule]:
    disobeyed = [rule for rule, signals in rules_with_signals(workspace) if escalation_of(rule, signals) == "reword"]
    return [*failed_mentor_rules(workspace), *disobeyed]


def failed_mentor_rules(workspace: Workspace) -> list[Rule]:
    return [rule for rule, signals in rules_with_signals(workspace) if gets_rewrite(rule, verdict_of(rule, signals))]


def gets_rewrite(rule: Rule, verdict: Verdict | None) -> bool:
    failed = verdict and verdict.status == "suspended" and not rule.workspace.profile.escalates
    return bool(failed and rule.mentor and not rule.rewritten)
