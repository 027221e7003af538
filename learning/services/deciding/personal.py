"""What a person can do about a personal rule in one workspace, and making a workspace's rule personal."""

from dataclasses import replace

from learning import clock
from learning.engine.facts import PERSONAL, Place
from learning.models import Rule, Workspace
from learning.selectors.facts import active_rules, candidate_of
from learning.selectors.instructions.twins import require_not_written
from learning.selectors.personal import sharing_of
from learning.services.changes import changing
from learning.services.deciding.proposals import decision_apply
from learning.services.deciding.rules import rule_restore
from learning.services.storing import writes
from learning.services.storing.personal_evidence import events_copy, personal_workspace_open
from learning.services.storing.placements import says_the_same
from learning.services.storing.rewording import require_active
from learning.services.storing.transactions import history_add
from learning.services.storing.vocabulary import intent_for, intents_for
from learning.services.storing.writes import Outcome
from smlearn_base.errors import Refused
from smlearn_base.words import Words


def rule_revoke_here(rule: Rule, workspace: Workspace, *, actor: str) -> Words:
    """A veto of the workspace's own, so the demand is not learned there again either. Twice is harmless."""
    _require_personal(rule, workspace)
    reason = Words("You revoked it in {name}.", name=workspace.name)
    with changing(workspace):
        if not workspace.vetoes.filter(code=rule.code, lifted_at=None).exists():
            phrase = rule.intent.phrase if rule.intent and not rule.intent.provisional else ""
            writes.veto_add(
                workspace,
                "revoked",
                code=rule.code,
                reason=reason,
                evidence=(),
                text=rule.text,
                intent=intent_for(workspace, phrase) if phrase else None,
                rule=rule,
            )
            _note(rule, workspace, "withheld", actor, reason)
            workspace.placements.filter(rule=rule).update(withheld="revoked", insisted=False)
    return Words(
        "{code} is revoked in {name}, and stays in force elsewhere: {text}",
        code=rule.code,
        name=workspace.name,
        text=rule.text,
    )


def rule_restore_from(rule: Rule, workspace: Workspace, *, actor: str) -> Outcome:
    """Undo the latest step: a personal rule that is in force elsewhere is given to this workspace again."""
    if rule.workspace_id == workspace.pk or not rule.is_active:
        return rule_restore(rule, actor=actor)
    _require_personal(rule, workspace)
    require_not_written(rule, workspace, rule.text)
    reason = Words("You asked for it in {name}.", name=workspace.name)
    with changing(workspace):
        placement, _ = workspace.placements.get_or_create(rule=rule)
        vetoes = [veto.pk for veto in workspace.vetoes.filter(lifted_at=None) if says_the_same(veto, rule)]
        if vetoes or placement.withheld in ("norm", "said", "rule", "unchecked"):
            workspace.vetoes.filter(pk__in=vetoes).update(lifted_at=clock.now())
            workspace.placements.filter(rule=rule).update(withheld="", insisted=not vetoes)
            _note(rule, workspace, "given", actor, reason)
    placement.refresh_from_db()
    if placement.withheld:
        why = Words.from_json(placement.reason)
        raise Refused("{code} is still not given here. {why}", code=rule.code, why=why)
    return Outcome(Words("{code} is in force here: {text}", code=rule.code, text=rule.text), rule=rule)


def rule_make_personal(rule: Rule, *, actor: str) -> Outcome:
    """It starts a trial as a personal rule, under that file's cap; the workspace's rule then retires as upstreamed."""
    workspace = rule.workspace
    _require_portable(rule)
    personal = personal_workspace_open()
    with changing(personal):
        rule.refresh_from_db()
        require_active(rule)
        if same := next((other for other in active_rules(personal) if says_the_same(rule, other)), None):
            raise Refused("the personal rule {code} says that already: {text}", code=same.code, text=same.text)
        said = rule.evidence.filter(forgotten=False) if sharing_of(workspace) == "on" else rule.evidence.none()
        intent = None
        if rule.intent and (said.exists() or not rule.intent.provisional):
            intent = intents_for(personal, [rule.intent.phrase], provisional=rule.intent.provisional)[
                rule.intent.phrase
            ]
        events_copy(personal, said, {rule.intent.pk: rule.intent} if intent and rule.intent else {})
        copies = personal.events.filter(origin__in=said)
        copies.update(processed=True)
        vetoed = next((veto for veto in personal.vetoes.filter(lifted_at=None) if says_the_same(veto, rule)), None)
        proposal = writes.proposal_open(
            personal,
            "suggestion",
            candidate=replace(candidate_of(rule), place=Place("global"), contradicts=(), confidence=None),
            reason=Words("You promoted {code} of {name}.", code=rule.code, name=workspace.name),
            evidence=list(copies.values_list("key", flat=True)),
            intent=intent,
            findings={
                "veto": {
                    "id": vetoed.code,
                    "kind": vetoed.kind,
                    "at": vetoed.created_at.isoformat(),
                    "text": vetoed.text,
                }
            }
            if vetoed
            else None,
            actor=actor,
        )
        outcome = decision_apply(proposal, "adopt", actor=actor)
    if not (new := outcome.rule):
        return outcome
    return replace(
        outcome,
        words=Words(
            "{code} is now the personal rule {new_code}, on trial in all your coding workspaces: {text}",
            code=rule.code,
            new_code=new.code,
            text=new.text,
        ),
    )


def _require_portable(rule: Rule) -> None:
    if rule.workspace.is_personal:
        raise Refused("{code} is a personal rule already", code=rule.code)
    if not (sharing := sharing_of(rule.workspace)):
        raise Refused("only a rule of one of your own coding workspaces can be personal")
    if sharing == "off":
        raise Refused(
            "this workspace has opted out of personal rules; `smlearn config set {personal} on` takes that back",
            personal=PERSONAL,
        )
    if rule.layer == "target":
        raise Refused("{code} is only about {place_name}", code=rule.code, place_name=rule.place_name)


def _require_personal(rule: Rule, workspace: Workspace) -> None:
    if not rule.workspace.is_personal:
        raise Refused("{code} is no personal rule", code=rule.code)
    if not sharing_of(workspace):
        raise Refused("{name} is not given personal rules", name=workspace.name)


def _note(rule: Rule, workspace: Workspace, action: str, actor: str, reason: Words) -> None:
    state = writes.rule_state(rule)
    history_add(workspace, action, actor=actor, reason=reason, rule=rule, before=state, after=state)
