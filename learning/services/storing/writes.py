"""Making and closing rules, proposals and vetoes. Called inside a change."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from learning import clock
from learning.engine.candidates import first_status, skips_trial
from learning.engine.facts import ACTIVE, Candidate
from learning.engine.plan import next_id
from learning.models import Intent, Proposal, Rule, Veto, Workspace
from learning.models.rules import Learned
from learning.selectors.norms import norms_of
from learning.selectors.personal import ids_elsewhere
from learning.services.storing.readers import readers_settle
from learning.services.storing.self_check import confidence_note
from learning.services.storing.transactions import LEARNER, current_round, history_add
from smlearn_base.words import Words


@dataclass(frozen=True)
class Outcome:
    """What came of a person's request: a rule in force, or a proposal that now stands in its way."""

    words: Words
    rule: Rule | None = None
    proposal: Proposal | None = None


def next_code(workspace: Workspace, letter: str, day: date) -> str:
    records: Any = {"L": workspace.rules, "P": workspace.proposals, "B": workspace.vetoes}[letter]
    taken = [*records.filter(code__startswith=f"{letter}-{day}").values_list("code", flat=True)]
    # A recovered veto keeps the id of a proposal that the database no longer has.
    taken += workspace.vetoes.filter(code__startswith=f"{letter}-{day}").values_list("code", flat=True)
    return next_id(letter, day, [*taken, *(ids_elsewhere(workspace, letter) if letter != "B" else ())])


def candidate_fields(candidate: Candidate) -> dict[str, Any]:
    return {
        "text": candidate.text,
        "rule_kind": candidate.kind,
        "layer": candidate.place.layer,
        "place_name": candidate.place.name,
        "homes": list(candidate.homes),
        "section": candidate.section,
        "norm": candidate.norm,
        "conditions": candidate.conditions,
        "contradicts": list(candidate.contradicts),
        "confidence": candidate.confidence,
    }


def evidence_keys(record: Learned) -> list[str]:
    return list(record.evidence.values_list("key", flat=True))


def evidence_add(record: Learned, keys: Collection[str]) -> None:
    """One person's record becomes the team's when a second person's events join it."""
    is_new = not record.evidence.exists()
    if keys:
        record.evidence.add(*record.workspace.events.filter(key__in=keys).values_list("pk", flat=True))
    if record.person or record.workspace.is_team or (keys and is_new):
        readers_settle(record, is_new=is_new)


def rule_state(rule: Rule) -> dict[str, Any]:
    return {name: getattr(rule, name) for name in ("status", "text", "retire_reason", "low_confidence")}


def rule_start(
    workspace: Workspace,
    candidate: Candidate,
    *,
    code: str,
    evidence: Collection[str],
    actor: str,
    reason: Words,
    **fields: Any,
) -> Rule:
    status = first_status(candidate.place, workspace.profile)
    rule = Rule.objects.create(
        workspace=workspace,
        code=code,
        status=status,
        low_confidence=skips_trial(candidate.place, workspace.profile),
        checked_norms=norms_of(workspace).digest,
        round=current_round(),
        **candidate_fields(candidate),
        **fields,
    )
    evidence_add(rule, evidence)
    confidence_note(rule)
    history_add(workspace, "activated", actor=actor, reason=reason, rule=rule, after=rule_state(rule))
    return rule


def rule_change(rule: Rule, action: str, *, actor: str, reason: Words, agreed: bool = False, **changes: Any) -> None:
    """`agreed` says that a person gives the team this wording, as they do by editing a rule that is the team's."""
    before = rule_state(rule)
    agreed |= action == "edited" and actor != LEARNER and not rule.person and rule.workspace.is_team
    for name, value in changes.items():
        setattr(rule, name, value)
    rule.save(update_fields=list(changes))
    after = rule_state(rule) | ({"agreed": True} if agreed else {})
    history_add(rule.workspace, action, actor=actor, reason=reason, rule=rule, before=before, after=after)


def new_phase(rule: Rule) -> dict[str, Any]:
    return {"phase": rule.phase + 1, "phase_started_at": clock.now(), "spot_check_due": False, "spot_checked_uses": 0}


def count_afresh(rule: Rule) -> None:
    Rule.objects.filter(pk=rule.pk).update(**new_phase(rule))
    rule.refresh_from_db()


def rule_stop(rule: Rule, action: str, *, status: str, retire_reason: str, actor: str, reason: Words) -> None:
    rule_change(
        rule,
        action,
        actor=actor,
        reason=reason,
        status=status,
        retire_reason=retire_reason,
        decided_at=clock.now(),
        spot_check_due=False,
        restore_offered=False,
    )
    for proposal in rule.workspace.proposals.filter(status__in=("open", "queued")):
        findings = proposal.findings
        about_the_pair = "keeps" in findings and rule.code in (findings["keeps"], *findings.get("replaces", ()))
        about_it_alone = proposal.rule_id == rule.pk and (proposal.kind == "suspension" or "escalates" in findings)
        if about_the_pair or about_it_alone or findings.get("restores") == rule.code:
            proposal_end(proposal, "closed", actor=actor, reason=Words("{code} stopped.", code=rule.code))
    slot_freed(rule.workspace)


def slot_freed(workspace: Workspace) -> None:
    if workspace.proposals.filter(status="queued").exists():
        round_want(workspace)


def round_want(workspace: Workspace) -> None:
    workspace.round_wanted = True
    workspace.save(update_fields=["round_wanted"])


def proposal_open(
    workspace: Workspace,
    kind: str,
    *,
    candidate: Candidate,
    reason: Words,
    evidence: Collection[str] = (),
    intent: Intent | None = None,
    rule: Rule | None = None,
    findings: dict[str, Any] | None = None,
    actor: str = LEARNER,
    **fields: Any,
) -> Proposal:
    proposal = Proposal.objects.create(
        workspace=workspace,
        code=next_code(workspace, "P", clock.now().date()),
        kind=kind,
        reason=reason.as_json(),
        intent=intent,
        rule=rule,
        findings=replaced_rules(workspace, candidate.contradicts) | (findings or {}),
        round=current_round(),
        **candidate_fields(candidate),
        **fields,
    )
    evidence_add(proposal, evidence)
    after = {"kind": kind, "status": proposal.status, "text": proposal.text}
    history_add(workspace, "proposed", actor=actor, reason=reason, proposal=proposal, rule=rule, after=after)
    return proposal


def replaced_rules(workspace: Workspace, contradicts: Sequence[str]) -> dict[str, list[str]]:
    """The finding that tells the person which rules adopting would replace."""
    opposed = workspace.rules.filter(code__in=contradicts, status__in=ACTIVE).order_by("code")
    codes = list(opposed.values_list("code", flat=True))
    return {"replaces": codes} if codes else {}


def proposal_end(proposal: Proposal, status: str, *, actor: str, reason: Words) -> None:
    before = {"status": proposal.status}
    proposal.status, proposal.decided_at = status, clock.now()
    proposal.version += 1
    proposal.save()
    after = {"status": status, "text": proposal.text}
    history_add(proposal.workspace, status, actor=actor, reason=reason, proposal=proposal, before=before, after=after)


def veto_add(
    workspace: Workspace, kind: str, *, code: str, reason: Words, evidence: Collection[str], **fields: Any
) -> Veto:
    veto = Veto.objects.create(
        workspace=workspace, kind=kind, code=code, reason=reason.as_json(), round=current_round(), **fields
    )
    evidence_add(veto, evidence)
    return veto
