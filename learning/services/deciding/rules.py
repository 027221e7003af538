"""What a person can do to a rule."""

from learning.models import Rule
from learning.services.changes import changing
from learning.services.storing.admission import admit, rule_veto
from learning.services.storing.rewording import require_active, rule_reword
from learning.services.storing.writes import Outcome, new_phase, proposal_end, rule_change
from smlearn_base.errors import Refused, Stale
from smlearn_base.words import Words


def rule_revoke(rule: Rule, *, actor: str, reason: Words | None = None) -> Outcome:
    with changing(rule.workspace):
        rule.refresh_from_db()
        if rule.retire_reason != "user-revoked":
            rule_veto(rule, actor=actor, reason=reason or Words("You revoked it.", "你撤销了这条规则。"))
            words = Words(f"{rule.code} is revoked.", f"已撤销 {rule.code}。")
        elif _withdraw_restores(rule, actor):
            words = Words(f"{rule.code} stays revoked.", f"{rule.code} 保持撤销。")
        else:
            words = Words(f"{rule.code} was already revoked.", f"{rule.code} 此前已撤销。")
    return Outcome(words, rule=rule)


def _withdraw_restores(rule: Rule, actor: str) -> bool:
    """A restore that still waits for its slot must not outlast a later revoke."""
    waiting = rule.workspace.proposals.filter(status="queued", findings__restores=rule.code)
    for proposal in waiting:
        proposal_end(proposal, "closed", actor=actor, reason=Words("You revoked it again.", "你再次撤销了它。"))
    return bool(waiting)


def rule_restore(rule: Rule, *, actor: str) -> Outcome:
    with changing(rule.workspace):
        rule.refresh_from_db()
        if rule.is_active:
            return Outcome(Words(f"{rule.code} is already in force.", f"{rule.code} 已经生效。"), rule=rule)
        if rule.is_forgotten:
            raise Refused(
                f"The wording of {rule.code} was erased, so there is nothing to restore. Teach it in new words.",
                f"{rule.code} 的措辞已被抹除，无法恢复。请用新的措辞重新教一遍。",
            )
        outcome = admit(rule, {"restores": rule.code}, actor=actor)
        rule.refresh_from_db()
        return outcome


def rule_edit(rule: Rule, *, text: str, actor: str, was: str | None = None) -> Outcome:
    """`was` is the wording that the person saw."""
    with changing(rule.workspace):
        rule.refresh_from_db()
        earlier = rule.text
        if was is not None and was.split() != earlier.split():
            raise Stale(
                "The rule was reworded after you saw it, so nothing was changed.",
                "规则在你查看之后被改写了，因此未作修改。",
            )
        rule_reword(rule, text=text, actor=actor)
    if rule.text == earlier:
        return Outcome(Words("The wording is as it was.", "措辞没有变化。"), rule=rule)
    return Outcome(Words(f"{rule.code} now reads: {rule.text}", f"{rule.code} 现为：{rule.text}"), rule=rule)


def rule_confirm(rule: Rule, *, using: bool, actor: str) -> Outcome:
    """The answer to "are you using this?"."""
    with changing(rule.workspace):
        rule.refresh_from_db()
        require_active(rule)
        if rule.status != "adopted":
            raise Stale(f"{rule.code} is still on trial", f"{rule.code} 仍在试用中")
        if using:
            reason = Words("You said that you use it.", "你确认在使用这条规则。")
            rule_change(rule, "confirmed", actor=actor, reason=reason, low_confidence=False, spot_check_due=False)
            return Outcome(Words(f"Thank you. {rule.code} stays.", f"谢谢，{rule.code} 继续生效。"), rule=rule)
        if rule.layer == "target":
            raise Refused(
                f"a target's rule has no trial; revoke {rule.code}", f"标的规则没有试用期，请撤销 {rule.code}"
            )
        reason = Words("You said that you do not use it.", "你表示没有使用这条规则。")
        # It is in its file already, so it takes no slot from a new trial.
        changes = {"status": "extended", "failed_once": True, "slot_freed": True, **new_phase(rule)}
        rule_change(rule, "extended", actor=actor, reason=reason, **changes)
        return Outcome(Words(f"{rule.code} goes back on trial.", f"{rule.code} 重新进入试用。"), rule=rule)
