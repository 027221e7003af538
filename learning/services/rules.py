"""What a person can do to a rule."""

from contextlib import suppress
from dataclasses import replace

from learning.engine.candidates import scenes_clause
from learning.engine.caps import overflow, rules_in
from learning.errors import Refused, Stale
from learning.models import Rule, Workspace
from learning.selectors.facts import active_rules, known_rule
from learning.services.admission import admit, allowed_text, rule_veto
from learning.services.changes import LEARNER, changing
from learning.services.projection import size_meter
from learning.services.records import Outcome, new_phase, proposal_end, rule_change
from learning.words import Words


def rule_get(workspace: Workspace, code: str) -> Rule:
    if rule := workspace.rules.filter(code__iexact=code.strip().strip("〔〕[]")).first():
        return rule
    raise Refused(f"there is no rule {code} in this workspace", f"本工作区没有规则 {code}")


def rule_revoke(rule: Rule, *, actor: str, reason: Words | None = None) -> None:
    with changing(rule.workspace):
        rule.refresh_from_db()
        if rule.retire_reason != "user-revoked":
            rule_veto(rule, actor=actor, reason=reason or Words("You revoked it.", "你撤销了这条规则。"))
        else:
            _withdraw_restores(rule, actor)


def _withdraw_restores(rule: Rule, actor: str) -> None:
    """A restore that still waits for its slot must not outlast a later revoke."""
    for proposal in rule.workspace.proposals.filter(status="queued", findings__restores=rule.code):
        proposal_end(proposal, "closed", actor=actor, reason=Words("You revoked it again.", "你再次撤销了它。"))


def rule_restore(rule: Rule, *, actor: str) -> Outcome:
    with changing(rule.workspace):
        rule.refresh_from_db()
        if rule.is_active:
            return Outcome(Words(f"{rule.code} is already in force.", f"{rule.code} 已经生效。"), rule=rule)
        outcome = admit(rule, {"restores": rule.code}, actor=actor)
        rule.refresh_from_db()
        return outcome


def rule_edit(rule: Rule, *, text: str, actor: str) -> None:
    with changing(rule.workspace):
        rule.refresh_from_db()
        _require_active(rule)
        text = fitting_text(rule, text)
        if text != rule.text:
            rule_change(rule, "edited", actor=actor, reason=Words("You reworded it.", "你修改了措辞。"), text=text)


def fitting_text(rule: Rule, text: str) -> str:
    """`text`, if it may take the place of this rule's."""
    workspace = rule.workspace
    text = allowed_text(workspace, text)
    known = [known_rule(other) for other in active_rules(workspace)]
    after = [replace(other, text=text) if other.id == rule.code else other for other in rules_in(rule.place, known)]
    too_big = overflow(rule.place, after, workspace.profile, size_meter(workspace))
    if too_big and len(text) > len(rule.text):
        raise Refused(f"{too_big.en} Shorten the rule.", f"{too_big.zh}请缩短规则。")
    return text


def scenes_widen(rule: Rule, corrected_in: set[str]) -> None:
    """The same correction in another scene would otherwise join the evidence for ever, and change nothing."""
    profile, old = rule.workspace.profile, rule.conditions.get("scenes", [])
    scenes = [scene for scene in profile.scenes if scene in corrected_in or scene in old]
    start, clause, end = rule.text.rpartition(scenes_clause(old, profile.language))
    if not old or scenes == old or not clause:  # without the clause, the wording is the person's own
        return
    with suppress(Refused):  # its file is full
        text = fitting_text(rule, start + scenes_clause(scenes, profile.language) + end)
        reason = Words("You made the same correction in another scene.", "你在另一个场景中做了同样的纠正。")
        conditions = rule.conditions | {"scenes": scenes}
        rule_change(rule, "edited", actor=LEARNER, reason=reason, text=text, conditions=conditions)


def rule_confirm(rule: Rule, *, using: bool, actor: str) -> None:
    """The answer to "are you using this?"."""
    with changing(rule.workspace):
        rule.refresh_from_db()
        _require_active(rule)
        if rule.status != "adopted":
            raise Stale(f"{rule.code} is still on trial", f"{rule.code} 仍在试用中")
        if using:
            reason = Words("You said that you use it.", "你确认在使用这条规则。")
            rule_change(rule, "confirmed", actor=actor, reason=reason, low_confidence=False, spot_check_due=False)
        elif rule.layer == "target":
            raise Refused(
                f"a target's rule has no trial; revoke {rule.code}", f"标的规则没有试用期，请撤销 {rule.code}"
            )
        else:
            reason = Words("You said that you do not use it.", "你表示没有使用这条规则。")
            # It is in its file already, so it takes no slot from a new trial.
            changes = {"status": "extended", "failed_once": True, "slot_freed": True, **new_phase(rule)}
            rule_change(rule, "extended", actor=actor, reason=reason, **changes)


def _require_active(rule: Rule) -> None:
    if not rule.is_active:
        raise Stale(f"{rule.code} is {rule.status}; restore it first", f"{rule.code} 已停用，请先恢复")
