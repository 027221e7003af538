"""What a person can do to a rule."""

from learning.models import Rule
from learning.selectors.facts import active_rules
from learning.selectors.instructions.twins import require_no_twin, require_not_written
from learning.services.changes import changing
from learning.services.storing.admission import admit, rule_veto
from learning.services.storing.rewording import require_active, rule_reword
from learning.services.storing.writes import Outcome, new_phase, proposal_end, rule_change
from smlearn_base.errors import Refused, Stale
from smlearn_base.words import Words


def rule_revoke(rule: Rule, *, actor: str) -> Outcome:
    with changing(rule.workspace):
        rule.refresh_from_db()
        if rule.retire_reason != "user-revoked":
            rule_veto(rule, actor=actor, reason=Words("You revoked it."))
            words = Words("{code} is revoked.", code=rule.code)
        elif _withdraw_restores(rule, actor):
            words = Words("{code} stays revoked.", code=rule.code)
        else:
            words = Words("{code} was already revoked.", code=rule.code)
    return Outcome(words, rule=rule)


def _withdraw_restores(rule: Rule, actor: str) -> bool:
    """A restore that still waits for its slot must not outlast a later revoke."""
    waiting = rule.workspace.proposals.filter(status="queued", findings__restores=rule.code)
    for proposal in waiting:
        proposal_end(proposal, "closed", actor=actor, reason=Words("You revoked it again."))
    return bool(waiting)


def rule_restore(rule: Rule, *, actor: str) -> Outcome:
    with changing(rule.workspace):
        rule.refresh_from_db()
        if rule.is_active:
            return Outcome(Words("{code} is already in force.", code=rule.code), rule=rule)
        if rule.is_forgotten:
            raise Refused(
                "The wording of {code} was erased, so there is nothing to restore. Teach it in new words.",
                code=rule.code,
            )
        require_not_written(rule, rule.workspace, rule.text)
        require_no_twin(rule, rule.text, active_rules(rule.workspace))  # a personal twin gives way by itself
        outcome = admit(rule, {"restores": rule.code}, actor=actor)
        rule.refresh_from_db()
        return outcome


def rule_edit(rule: Rule, *, text: str, actor: str, was: str | None = None) -> Outcome:
    """`was` is the wording that the person saw."""
    with changing(rule.workspace):
        rule.refresh_from_db()
        earlier = rule.text
        if was is not None and was.split() != earlier.split():
            raise Stale("The rule was reworded after you saw it, so nothing was changed.")
        rule_reword(rule, text=text, actor=actor)
    if rule.text == earlier:
        return Outcome(Words("The wording is as it was."), rule=rule)
    return Outcome(Words("{code} now reads: {text}", code=rule.code, text=rule.text), rule=rule)


def rule_confirm(rule: Rule, *, using: bool, actor: str) -> Outcome:
    """The answer to "are you using this?"."""
    with changing(rule.workspace):
        rule.refresh_from_db()
        require_active(rule)
        if rule.status != "adopted":
            raise Stale("{code} is still on trial", code=rule.code)
        if using:
            reason = Words("You said that you use it.")
            rule_change(rule, "confirmed", actor=actor, reason=reason, low_confidence=False, spot_check_due=False)
            return Outcome(Words("Thank you. {code} stays.", code=rule.code), rule=rule)
        if rule.layer == "target":
            raise Refused("a target's rule has no trial; revoke {code}", code=rule.code)
        reason = Words("You said that you do not use it.")
        # It is in its file already, so it takes no slot from a new trial.
        changes = {"status": "extended", "failed_once": True, "slot_freed": True, **new_phase(rule)}
        rule_change(rule, "extended", actor=actor, reason=reason, **changes)
        return Outcome(Words("{code} goes back on trial.", code=rule.code), rule=rule)
