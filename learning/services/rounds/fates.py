"""Writing down what the engine decided about each group. Called inside a round's commit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.utils import timezone

from learning import clock
from learning.engine.facts import ACTIVE
from learning.engine.fates import Fate
from learning.engine.groups import Group
from learning.engine.plan import AWAITS_DRAFT, Snapshot
from learning.engine.seen import LIGHT_PROPOSALS
from learning.models import Intent, Proposal, Workspace
from learning.models.prepared import prepared
from learning.models.rules import Learned
from learning.selectors.facts import candidate_of
from learning.selectors.vouching import AGENT
from learning.services.storing import writes
from learning.services.storing.merging import rules_merge
from learning.services.storing.rewording import scenes_widen
from learning.services.storing.signals import signals_from_events
from learning.services.storing.transactions import LEARNER, history_add
from learning.services.storing.vocabulary import WATCH_FIELDS, watch_fields
from smlearn_base.words import Words

Plan = Sequence[tuple[Group, Fate]]


def fates_write(workspace: Workspace, snapshot: Snapshot, plan: Plan) -> None:
    phrases = [group.intent for group, _ in plan]
    intents = {intent.phrase: intent for intent in workspace.intents.filter(phrase__in=phrases)}
    evidence = {
        **{("rule", rule.id): rule.events for rule in snapshot.rules},
        **{("proposal", proposal.id): proposal.events for proposal in snapshot.proposals},
        **{("veto", veto.id): veto.events for veto in snapshot.vetoes},
    }
    light = prepared(
        lambda its: its.proposals.filter(status="open", kind__in=LIGHT_PROPOSALS).order_by("pk"), workspace
    )
    kept: list[Proposal] = []
    for group, fate in plan:
        intent = intents[group.intent]
        people = {"", *(event.person for event in group.events)} - ({""} if group.private else set())
        own = next((one for one in light if one.intent_id == intent.pk and one.person in people), None)
        if own and (fate == AWAITS_DRAFT or (fate.action, fate.detail) == ("propose", own.kind)):
            _refresh(own, group, fate, evidence[("proposal", own.code)])
            kept.append(own)
        elif fate.action == "seen" and fate.joins and fate.record not in snapshot.ids_elsewhere:
            _join(workspace, group, fate, evidence.get((fate.detail, fate.record), frozenset()))
        elif fate.action == "activate":
            _activate(workspace, group, fate, intent)
        elif fate.action == "propose":
            _propose(workspace, group, fate, intent)
        elif fate.action == "block":
            _block(workspace, group, fate, intent)
    for proposal in light:
        lapsed = proposal.kind == "suggestion" and proposal.round_id
        if proposal not in kept and (lapsed or evidence[("proposal", proposal.code)]):
            reason = Words("Its group became something else.")
            writes.proposal_end(proposal, "closed", actor=LEARNER, reason=reason)
    _watch_pool_write(workspace, plan, intents)
    for _, fate in plan:
        if fate.action == "activate" and "includes" in fate.findings:
            _narrower_rules_merge(workspace, fate)


def _narrower_rules_merge(workspace: Workspace, fate: Fate) -> None:
    for narrower in workspace.rules.filter(code__in=fate.findings["includes"]):
        wider = workspace.rules.get(code=fate.record)
        if wider.question and wider.question.answered_by != AGENT:
            rules_merge(wider, narrower)


def _origin(fate: Fate, intent: Intent) -> dict[str, Any]:
    gates = [gate.as_json() for gate in fate.gates]
    return {"intent": intent, "gates": gates, "question_id": intent.draft_question_id}


def _join(workspace: Workspace, group: Group, fate: Fate, known: frozenset[str]) -> None:
    new = [event for event in group.events if event.id not in known]
    if not new:
        return
    record: Learned
    if fate.detail == "rule":
        record = rule = workspace.rules.get(code=fate.record)
        signals_from_events(rule, new)
        scenes_widen(rule, {event.scene for event in new if event.type == "correction"})
    elif fate.detail == "proposal":
        record = proposal = workspace.proposals.get(code=fate.record)
        proposal.strength = group.strength(clock.now())
        proposal.save(update_fields=["strength"])
    else:
        record = workspace.vetoes.filter(code=fate.record, lifted_at=None).latest("pk")
    writes.evidence_add(record, [event.id for event in new])


def _activate(workspace: Workspace, group: Group, fate: Fate, intent: Intent) -> None:
    assert fate.candidate
    writes.rule_start(
        workspace,
        fate.candidate,
        code=fate.record,
        evidence=group.ids,
        actor=LEARNER,
        reason=fate.reason,
        support=len(group.counted),
        delivered_at=timezone.now() if clock.is_replaying() else None,  # its trial cannot begin in the past
        **_origin(fate, intent),
    )


def _propose(workspace: Workspace, group: Group, fate: Fate, intent: Intent) -> None:
    rule = workspace.rules.filter(code=fate.record).first()
    candidate, findings = fate.candidate, fate.findings
    if fate.detail == "restore":
        assert rule
        candidate, findings = replace(candidate_of(rule), contradicts=()), {"restores": rule.code}
        rule.restore_offered = True
        rule.save(update_fields=["restore_offered"])
    assert candidate
    writes.proposal_open(
        workspace,
        fate.detail,
        candidate=candidate,
        reason=fate.reason,
        evidence=group.ids,
        rule=rule,
        findings=findings,
        strength=group.strength(clock.now()),
        **_origin(fate, intent),
    )
    # A personal rule is not among these. The open proposal keeps it from this workspace.
    for stopped in workspace.rules.filter(code__in=findings.get("suspends", ()), status__in=ACTIVE):
        reason = Words("You changed your mind.")
        writes.rule_stop(
            stopped, "suspended", status="suspended", retire_reason="withdrawn", actor=LEARNER, reason=reason
        )


def _refresh(proposal: Proposal, group: Group, fate: Fate, known: frozenset[str]) -> None:
    """A suggestion or a mentor's proposal keeps its id while its group grows."""
    proposal.strength = group.strength(clock.now())
    if fate.candidate:
        findings = writes.replaced_rules(proposal.workspace, fate.candidate.contradicts) | fate.findings
        if (proposal.text, proposal.place, proposal.findings) != (fate.candidate.text, fate.candidate.place, findings):
            before = {"text": proposal.text}
            for name, value in writes.candidate_fields(fate.candidate).items():
                setattr(proposal, name, value)
            proposal.findings = findings
            proposal.version += 1
            after = {"text": proposal.text}
            history_add(
                proposal.workspace,
                "redrafted",
                actor=LEARNER,
                reason=fate.reason,
                proposal=proposal,
                before=before,
                after=after,
            )
    proposal.save()
    writes.evidence_add(proposal, group.ids - known)


def _block(workspace: Workspace, group: Group, fate: Fate, intent: Intent) -> None:
    assert fate.candidate
    code = writes.next_code(workspace, "B", clock.now().date())
    text = fate.candidate.text
    writes.veto_add(
        workspace, "blocked", code=code, reason=fate.reason, evidence=group.ids, text=text, **_origin(fate, intent)
    )
    history_add(workspace, "blocked", actor=LEARNER, reason=fate.reason, after={"id": code, "text": text})


def _watch_pool_write(workspace: Workspace, plan: Plan, intents: dict[str, Intent]) -> None:
    # An intent has one place in the pool, which goes to its strongest side.
    watched = list({group.intent: (group, fate) for group, fate in plan[::-1] if fate.action == "watch"}.values())
    changed = []
    for group, fate in watched:
        values = watch_fields(group, fate.detail, fate.reason)
        if any(getattr(intents[group.intent], name) != value for name, value in values.items()):
            changed.append(Intent(workspace=workspace, phrase=group.intent, **values))
    Intent.objects.bulk_create(
        changed, update_conflicts=True, unique_fields=["workspace", "phrase"], update_fields=WATCH_FIELDS
    )
    left = workspace.intents.exclude(waiting_for="").exclude(phrase__in=[group.intent for group, _ in watched])
    left.update(waiting_for="", lack={}, watched_events=[])
