"""The four decisions on a proposal."""

from collections.abc import Sequence

from learning.models import Proposal, Workspace
from learning.models.prepared import prepared
from learning.selectors.facts import active_rules
from learning.selectors.guards import Instruction
from learning.services.changes import changing
from learning.services.deciding.guards import level_choose
from learning.services.files.skeletons import skeleton_write
from learning.services.storing import writes
from learning.services.storing.admission import admit, allowed_text, rule_veto, rules_evict
from learning.services.storing.private_words import SHARE
from learning.services.storing.rewording import rule_reword
from learning.services.storing.self_check import confidence_note, outcome_note
from learning.services.storing.sharing import rule_share, sharing_refuse
from learning.services.storing.transactions import LEARNER
from learning.services.storing.writes import Outcome
from smlearn_base.errors import Refused, Stale
from smlearn_base.words import Words

DECISIONS = ("adopt", "edit", "reject", "defer")
ONLY_DISMISSED = ("cap", "suspension", "restore", SHARE)


def proposal_decide(
    proposal: Proposal, decision: str, *, actor: str, text: str = "", version: int | None = None
) -> Outcome:
    if decision not in DECISIONS:
        raise Refused("the decision must be one of {decisions}", decisions=Words.listed(DECISIONS))
    with changing(proposal.workspace):
        return decision_apply(proposal, decision, actor=actor, text=text, version=version)


def proposals_adopt(shown: Sequence[tuple[Proposal, int]], *, actor: str) -> Outcome:
    """Each in the version that the person saw. The message counts what really became of them."""
    started = waiting = 0
    others = []
    for proposal, version in shown:
        try:
            outcome = proposal_decide(proposal, "adopt", actor=actor, version=version)
        except Refused as refusal:
            others.append(Words("{words}.", words=refusal.words))
            continue
        started, waiting = started + bool(outcome.rule), waiting + (outcome.proposal == proposal)
        others += [outcome.words] if not outcome.rule and outcome.proposal != proposal else []
    counted = [Words("Now in force: {rules:rule|rules}.", rules=started)]
    if waiting:
        counted.append(Words("Waiting for a trial slot, and listed under Rules: {waiting}.", waiting=waiting))
    return Outcome(Words.joined([*counted, *others]))


def decision_apply(
    proposal: Proposal, decision: str, *, actor: str, text: str = "", version: int | None = None
) -> Outcome:
    """Called inside a change."""
    workspace = proposal.workspace
    proposal.refresh_from_db()
    withdrawn = proposal.status == "queued" and decision in ("reject", "defer")
    if proposal.status != "open" and not withdrawn:
        raise Stale("{code} is already {status}", code=proposal.code, status=proposal.status)
    if version not in (None, proposal.version):
        raise Stale("{code} has changed since you saw it", code=proposal.code)
    if decision == "edit":
        proposal.text = allowed_text(workspace, text)
    if decision in ("adopt", "edit"):
        outcome = _adopt(proposal, actor, edited=decision == "edit")
    else:
        outcome = _reject(proposal, actor) if decision == "reject" else _defer(proposal, actor)
    if proposal.status == "queued" or workspace.intents.filter(waiting_for="inbox").exists():
        writes.round_want(workspace)  # which brings the watch pool and the inbox up to date
    return outcome


def _adopt(proposal: Proposal, actor: str, *, edited: bool) -> Outcome:
    _take_up(proposal)
    if proposal.kind == "new-skill":
        outcome = Outcome(skeleton_write(proposal))
    elif proposal.kind == SHARE and proposal.rule:
        outcome = Outcome(rule_share(proposal.rule, proposal.text, actor=actor), rule=proposal.rule)
    elif proposal.kind == "suspension":
        outcome = _reword(proposal, actor) if edited else _suspend(proposal, actor)
    elif "escalates" in proposal.findings:
        outcome = _reword(proposal, actor) if edited else _enforce(proposal, actor)
    elif "keeps" in proposal.findings:
        outcome = _keep(proposal, actor)
    elif proposal.kind == "cap" and not proposal.text:
        offered = [offer["id"] for offer in proposal.findings.get("retire", ())]
        rules_evict(list(active_rules(proposal.workspace).filter(code__in=offered)), actor=actor)
        outcome = Outcome(Words("Room is made."))
    else:
        outcome = admit(proposal, proposal.findings, actor=actor)
    proposal.result = outcome.rule
    writes.proposal_end(
        proposal, "queued" if outcome.proposal == proposal else "adopted", actor=actor, reason=outcome.words
    )
    return outcome


def _take_up(proposal: Proposal) -> None:
    """Out of the inbox, so that its own effects do not close it as overtaken."""
    Proposal.objects.filter(pk=proposal.pk).update(status="adopted")


def _suspend(proposal: Proposal, actor: str) -> Outcome:
    rule = proposal.rule
    assert rule
    cause = proposal.findings.get("retire_reason", "trial-failed")
    status = "suspended" if cause == "trial-failed" else "retired"
    reason = Words.from_json(proposal.reason)
    writes.rule_stop(rule, status, status=status, retire_reason=cause, actor=actor, reason=reason)
    if status == "suspended":
        outcome_note(rule, correct=False)
    return Outcome(Words("{code} is {status}.", code=rule.code, status=status), rule=rule)


def _enforce(proposal: Proposal, actor: str) -> Outcome:
    rule = proposal.rule
    assert rule
    if proposal.findings["blocks"] and rule.guards.exists():
        return Outcome(level_choose(Instruction.of_rule(rule), "block", actor=actor), rule=rule)
    words = Words(
        "{code} stays as it is. `smlearn promote {code} --to project` writes it into the project's instructions.",
        code=rule.code,
    )
    return Outcome(words, rule=rule)


def _reword(proposal: Proposal, actor: str) -> Outcome:
    """Keeps the rule under a better wording, and counts its signals afresh."""
    rule = proposal.rule
    assert rule
    rule_reword(rule, text=proposal.text, actor=actor)
    _count_afresh(proposal, actor)
    return Outcome(Words("{code} stays, reworded.", code=rule.code), rule=rule)


def _count_afresh(proposal: Proposal, actor: str) -> None:
    if rule := proposal.rule:
        reason = Words("You kept it in spite of {code}.", code=proposal.code)
        writes.rule_change(rule, "kept", actor=actor, reason=reason, **writes.new_phase(rule))


def _keep(proposal: Proposal, actor: str) -> Outcome:
    """The proposal's rule is in force already; what it conflicts with gives way."""
    rules = active_rules(proposal.workspace)
    kept = rules.get(code=proposal.findings["keeps"])
    for rule in rules.filter(code__in=proposal.findings.get("replaces", ())):
        rule_veto(rule, actor=actor, reason=Words("It was replaced by {code}.", code=kept.code))
    rule_reword(kept, text=proposal.text, actor=actor)
    return Outcome(Words("{code} stays in force.", code=kept.code), rule=kept)


def _reject(proposal: Proposal, actor: str) -> Outcome:
    workspace = proposal.workspace
    if proposal.kind in ONLY_DISMISSED or "escalates" in proposal.findings:
        words = Words("{code} is dismissed.", code=proposal.code)
        writes.proposal_end(proposal, "dismissed", actor=actor, reason=words)
        if proposal.kind == "suspension":
            _count_afresh(proposal, actor)
        elif proposal.kind == SHARE:
            sharing_refuse(proposal)
        return Outcome(words)
    words = Words("{code} is rejected.", code=proposal.code)
    writes.proposal_end(proposal, "rejected", actor=actor, reason=words)
    if in_force := active_rules(workspace).filter(code=proposal.findings.get("keeps", "")).first():
        rule_veto(in_force, actor=actor, reason=words)
        words = Words("{words} {code} is revoked.", words=words, code=in_force.code)
    else:
        confidence_note(proposal)
        outcome_note(proposal, correct=False)
        writes.veto_add(
            workspace,
            "rejected",
            code=proposal.code,
            reason=words,
            evidence=writes.evidence_keys(proposal),
            text=proposal.text,
            intent=proposal.intent,
            proposal=proposal,
        )
    for rule in workspace.rules.filter(code__in=proposal.findings.get("suspends", ()), retire_reason="withdrawn"):
        words = Words.joined([words, admit(rule, {"restores": rule.code}, actor=actor).words])
    return Outcome(words)


def _defer(proposal: Proposal, actor: str) -> Outcome:
    words = Words("{code} returns with new evidence.", code=proposal.code)
    writes.proposal_end(proposal, "deferred", actor=actor, reason=words)
    if proposal.kind == "restore" and proposal.rule:
        proposal.rule.restore_offered = False
        proposal.rule.save(update_fields=["restore_offered"])
    writes.round_want(proposal.workspace)  # which puts its group back in the watch pool
    return Outcome(words)


def queued_proposals_start(workspace: Workspace) -> None:
    """Start what a person adopted while its file had no trial slot. Called inside a change."""
    for proposal in prepared(lambda its: its.proposals.filter(status="queued").order_by("decided_at", "pk"), workspace):
        _take_up(proposal)
        try:
            outcome = admit(proposal, proposal.findings, actor=LEARNER)
        except Refused as refusal:
            writes.proposal_end(proposal, "open", actor=LEARNER, reason=refusal.words)
            continue
        if outcome.proposal == proposal:
            proposal.save(update_fields=["status"])
        else:
            proposal.result = outcome.rule
            writes.proposal_end(proposal, "adopted", actor=LEARNER, reason=outcome.words)
