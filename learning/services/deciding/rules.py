"""What a person can do to a rule."""

from learning.errors import Refused, Stale
from learning.models import Rule
from learning.services.rendering.sync import changing
from learning.services.storing.admission import admit, rule_veto
from learning.services.storing.rewording import require_active, rule_reword
from learning.services.storing.writes import Outcome, new_phase, proposal_end, rule_change
from learning.words import Words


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
        rule_reword(rule, text=text, actor=actor)


def rule_confirm(rule: Rule, *, using: bool, actor: str) -> None:
    """The answer to "are you using this?"."""
    with changing(rule.workspace):
        rule.refresh_from_db()
        require_active(rule)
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
