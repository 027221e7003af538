"""Bringing into force what a person asked for. The constraints, conflicts and caps hold for them too."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from learning import clock
from learning.capture.quotations import FORGOTTEN
from learning.capture.written import require_no_secret
from learning.engine.candidates import first_status, skips_trial
from learning.engine.caps import lacks_slot, overflow, rules_in, to_retire
from learning.engine.constraints import violated
from learning.engine.plan import as_known_rule
from learning.models import Proposal, Rule, Workspace
from learning.selectors.facts import active_rules, candidate_of, known_rule
from learning.selectors.room import size_meter
from learning.selectors.scans import evidently_opposed
from learning.services.storing import writes
from learning.services.storing.self_check import outcome_note
from learning.services.storing.writes import Outcome
from smlearn_base.errors import Refused, Stale
from smlearn_base.text import storable
from smlearn_base.words import Words

RULE_CHARACTERS = 1000


def allowed_text(workspace: Workspace, text: str) -> str:
    """The text as one line, if it may be a rule."""
    text = " ".join(text.split())
    if len(text) > RULE_CHARACTERS:
        raise Refused("a rule has at most {rule_characters} characters", rule_characters=RULE_CHARACTERS)
    _require_permitted(workspace, text)
    require_no_secret(text)
    return storable(text)


def _require_permitted(workspace: Workspace, text: str) -> None:
    if text in ("", FORGOTTEN):
        raise Refused("a rule needs a text")
    if constraint := violated(workspace.profile, text):
        raise Refused("it opposes a hard constraint: {text}", text=constraint.text)


def rule_veto(rule: Rule, *, actor: str, reason: Words) -> None:
    writes.rule_stop(rule, "revoked", status="retired", retire_reason="user-revoked", actor=actor, reason=reason)
    writes.veto_add(
        rule.workspace,
        "revoked",
        code=rule.code,
        reason=reason,
        evidence=writes.evidence_keys(rule),
        text=rule.text,
        intent=rule.intent,
        rule=rule,
    )
    outcome_note(rule, correct=False)


def admit(source: Rule | Proposal, findings: Mapping[str, Any], *, actor: str) -> Outcome:
    """Start or restore the rule that `source` words. Only rules that `findings` showed the person give way."""
    workspace, profile, today = source.workspace, source.workspace.profile, clock.now().date()
    _require_permitted(workspace, source.text)
    restored = workspace.rules.filter(code=findings.get("restores", "")).first()
    active = list(active_rules(workspace))
    replaced = [rule for rule in active if rule.code in findings.get("replaces", ())]
    evicted = [rule for rule in active if rule.code in {offer["id"] for offer in findings.get("retire", ())}]
    staying = [rule for rule in active if rule not in replaced and rule not in evicted]

    if opposed := [rule for rule in staying if _cannot_stand_together(source, restored, rule)]:
        codes = [rule.code for rule in opposed]
        reason = Words("It cannot stand beside {codes}.", codes=Words.listed(codes))
        replaces = {"replaces": [*(rule.code for rule in replaced), *codes]}
        return _refer(source, "amendment", reason, {**findings, **replaces}, opposed[0], actor)

    code = restored.code if restored else writes.next_code(workspace, "L", today)
    support = restored.support if restored else source.evidence.count()
    new = as_known_rule(code, candidate_of(source), profile, today, support)
    neighbours, meter = rules_in(new.place, [known_rule(rule) for rule in staying]), size_meter(workspace)
    if too_big := overflow(new.place, [*neighbours, new], profile, meter):
        if not (offers := to_retire(new, neighbours, profile, meter, today)):
            raise Refused("{too_big} Shorten the rule.", too_big=too_big)
        retire = {"retire": [*findings.get("retire", ()), *offers]}
        return _refer(source, "cap", too_big, {**findings, **retire}, restored, actor)

    if lacks_slot(new, neighbours, profile):
        return _queue(source, findings, restored, actor)  # what it replaces stays in force until then
    for rule in replaced:
        rule_veto(rule, actor=actor, reason=Words("It was replaced by {code}.", code=source.code))
    rules_evict(evicted, actor=actor)
    rule = _restore(restored, source.text, actor) if restored else _start(source, code, support, actor)
    if not restored:
        outcome_note(rule, correct=True)
    _tidy_after(rule, findings, actor)
    if gone := [other.code for other in (*replaced, *evicted)]:
        words = Words("{code} is in force, in place of {others}.", code=rule.code, others=Words.listed(gone))
        return Outcome(words, rule=rule)
    return Outcome(Words("{code} is in force.", code=rule.code), rule=rule)


def readmit(rule: Rule) -> None:
    """For a rule that an Undo has put back in force: others may have started meanwhile."""
    workspace, profile = rule.workspace, rule.workspace.profile
    others = list(active_rules(workspace).exclude(pk=rule.pk))
    newer = (other for other in others if other.in_force_at > rule.in_force_at)
    if opposed := next((other.code for other in newer if _cannot_stand_together(rule, rule, other)), ""):
        raise Stale("{code} cannot stand beside {opposed}.", code=rule.code, opposed=opposed)
    known, neighbours = known_rule(rule), rules_in(rule.place, [known_rule(other) for other in others])
    if too_big := overflow(rule.place, [*neighbours, known], profile, size_meter(workspace)):
        raise Stale("{too_big} Nothing was undone.", too_big=too_big)
    if lacks_slot(known, neighbours, profile):
        workspace.rules.filter(pk=rule.pk).update(slot_freed=True)  # its trial goes on, beside the one in its slot


def rules_evict(rules: list[Rule], *, actor: str) -> None:
    reason = Words("It was ended to make room.")
    for rule in rules:
        cause = "upstreamed" if rule.absorbed else "cap-eviction"
        writes.rule_stop(rule, "retired", status="retired", retire_reason=cause, actor=actor, reason=reason)


def _cannot_stand_together(source: Rule | Proposal, restored: Rule | None, rule: Rule) -> bool:
    return (
        rule.code in source.contradicts
        or (restored is not None and restored.code in rule.contradicts)
        or (source.intent_id is not None and source.intent_id == rule.intent_id and _meet(source, rule))
        or (restored is not None and evidently_opposed(restored, rule))
    )


def _meet(source: Rule | Proposal, rule: Rule) -> bool:
    same_readers = source.person == rule.person or "" in (source.person, rule.person)
    return same_readers and (source.place == rule.place or "target" not in (source.layer, rule.layer))


def _refer(
    source: Rule | Proposal, kind: str, reason: Words, findings: Mapping[str, Any], rule: Rule | None, actor: str
) -> Outcome:
    asked = source.workspace.proposals.filter(status="open", kind=kind, findings=dict(findings), text=source.text)
    proposal = asked.exclude(code=source.code).first() or writes.proposal_open(
        source.workspace,
        kind,
        candidate=candidate_of(source),
        reason=reason,
        evidence=writes.evidence_keys(source),
        intent=source.intent,
        rule=rule,
        findings=dict(findings),
        actor=actor,
        gates=source.gates,
        question=source.question,
    )
    words = Words("{reason} Decide {code} to go on.", reason=reason, code=proposal.code)
    return Outcome(words, proposal=proposal)


def _queue(source: Rule | Proposal, findings: Mapping[str, Any], restored: Rule | None, actor: str) -> Outcome:
    reason = Words(
        "{code} waits, since every trial slot of its file is taken; it starts when one is free.", code=source.code
    )
    if isinstance(source, Proposal):
        return Outcome(reason, proposal=source)
    queued = source.proposals.filter(status="queued").first() or writes.proposal_open(
        source.workspace,
        "restore",
        candidate=replace(candidate_of(source), contradicts=()),
        reason=reason,
        evidence=writes.evidence_keys(source),
        intent=source.intent,
        rule=restored,
        findings=dict(findings),
        actor=actor,
        status="queued",
    )
    return Outcome(reason, proposal=queued)


def _start(source: Rule | Proposal, code: str, support: int, actor: str) -> Rule:
    return writes.rule_start(
        source.workspace,
        candidate_of(source),
        code=code,
        evidence=writes.evidence_keys(source),
        actor=actor,
        reason=Words("You adopted {code}.", code=source.code),
        auto=False,
        person=source.person,
        mentor=source.evidence.filter(src="mentor").exists(),
        support=support,
        intent=source.intent,
        gates=source.gates,
        question=source.question,
    )


def _restore(rule: Rule, text: str, actor: str) -> Rule:
    writes.rule_change(
        rule,
        "restored",
        actor=actor,
        reason=Words("You brought it back."),
        status=first_status(rule.place, rule.workspace.profile),
        text=text,
        retire_reason="",
        in_force_at=clock.now(),
        decided_at=None,
        slot_freed=False,
        low_confidence=skips_trial(rule.place, rule.workspace.profile),
        **writes.new_phase(rule),
    )
    return rule


def _tidy_after(rule: Rule, findings: Mapping[str, Any], actor: str) -> None:
    workspace = rule.workspace
    lifted = (rule.code, findings.get("veto", {}).get("id", ""))
    workspace.vetoes.filter(code__in=lifted, lifted_at=None).update(lifted_at=clock.now())
    for proposal in workspace.proposals.filter(status__in=("open", "queued"), findings__restores=rule.code):
        reason = Words("{code} is back.", code=rule.code)
        writes.proposal_end(proposal, "closed", actor=actor, reason=reason)
    if rule.intent_id:
        workspace.intents.filter(pk=rule.intent_id).update(waiting_for="")
    # No judge saw this rule beside those activated since it was drafted.
    workspace.scan_wanted = True
    workspace.save(update_fields=["scan_wanted"])
