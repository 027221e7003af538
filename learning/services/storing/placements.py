"""Deciding which personal rules a workspace is given."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from learning.engine.facts import ACTIVE
from learning.judges.similarity import opposes, similarity
from learning.models import Placement, Rule, Veto, Workspace
from learning.models.prepared import prepared
from learning.selectors.facts import active_rules
from learning.selectors.guards import Instruction
from learning.selectors.norms import Norms, norms_of
from learning.selectors.personal import (
    all_personal_rules,
    demand_name,
    demand_names,
    own_workspaces,
    sharing_of,
)
from learning.selectors.settings import user_settings
from learning.services.storing import writes
from learning.services.storing.guards import guards_follow
from learning.services.storing.transactions import LEARNER, history_add, locked
from smlearn_base.digests import digest_of
from smlearn_base.words import Words

SAME_TOPIC = 0.35  # a norm this much like a rule may oppose it in words that only a judge understands


@dataclass(frozen=True)
class _Ground:
    """What a workspace says for itself."""

    sharing: str
    norms: Norms
    rules: Sequence[Rule]
    vetoes: Sequence[Veto]
    has_judge: bool
    withdrawn: Sequence[str]  # ids of rules that the person has turned against here, and not yet decided on

    @classmethod
    def of(cls, workspace: Workspace) -> "_Ground":
        rules = prepared(lambda its: active_rules(its).select_related("intent"), workspace)
        has_judge = not user_settings().keys().isdisjoint(("judge.command", "judge.preset", "judge.url"))
        withdrawn = sorted(code for found in prepared(_undecided_suspensions, workspace) for code in found["suspends"])
        sharing, norms = sharing_of(workspace), norms_of(workspace)
        return cls(sharing, norms, rules, prepared(_standing_vetoes, workspace), has_judge, withdrawn)

    def basis_for(self, rule: Rule, placement: Placement) -> str:
        if not rule.is_active:
            return ""
        records = [(one.code, one.text, sorted(demand_names(one.intent))) for one in (rule, *self.rules, *self.vetoes)]
        guards = list(rule.guards.order_by("pk").values_list("key", "level"))
        judged = (
            self.has_judge,
            placement.checked,
            placement.findings,
            placement.insisted,
            rule.code in self.withdrawn,
        )
        return digest_of([self.sharing, self.norms.digest, records, rule.status, guards, judged])


def _standing_vetoes(workspace: Workspace) -> Iterable[Veto]:
    return workspace.vetoes.filter(lifted_at=None).exclude(kind="blocked").select_related("intent").order_by("pk")


def _undecided_suspensions(workspace: Workspace) -> Iterable[dict[str, list[str]]]:
    undecided = workspace.proposals.filter(status__in=("open", "queued", "deferred"), findings__has_key="suspends")
    return undecided.values_list("findings", flat=True)


def placements_update(workspace: Workspace) -> None:
    """Changes the workspace, so that its files are written again, only if what it is to be given may have changed."""
    rules = prepared(all_personal_rules)
    if not rules or workspace.scratch:
        return
    if workspace not in own_workspaces():
        if workspace.placements.exists():
            with locked(workspace):
                workspace.placements.all().delete()
    elif _outdated(workspace, rules, _Ground.of(workspace)):
        with locked(workspace):
            ground = _Ground.of(workspace)
            placements = _outdated(workspace, list(all_personal_rules()), ground)
            for placement in placements:
                _place(placement, ground)
            ground = _Ground.of(workspace)  # less the rules that gave way
            for placement in placements:
                placement.basis = ground.basis_for(placement.rule, placement)
                placement.save()


def _outdated(workspace: Workspace, rules: Sequence[Rule], ground: _Ground) -> list[Placement]:
    known = {placement.rule_id: placement for placement in prepared(lambda its: its.placements.all(), workspace)}
    outdated = []
    for rule in rules:
        placement = known.get(rule.pk) or Placement(workspace=workspace)
        placement.rule = rule
        if placement.basis != ground.basis_for(rule, placement):
            outdated.append(placement)
    return outdated


def _place(placement: Placement, ground: _Ground) -> None:
    rule, workspace = placement.rule, placement.workspace
    if not rule.is_active:
        return
    withheld, reason = _withholding(placement, ground) or ("", Words("It is given here."))
    if withheld != placement.withheld and {withheld, placement.withheld} != {"", "unchecked"}:
        state = writes.rule_state(rule)
        said = Words("{name}: {reason}", name=workspace.name, reason=reason)
        action = "withheld" if withheld else "given"
        history_add(workspace, action, actor=LEARNER, reason=said, rule=rule, before=state, after=state)
    placement.withheld, placement.reason = withheld, reason.as_json()
    for own in () if withheld else ground.rules:
        if says_the_same(own, rule) and own.status in ACTIVE:
            _upstream(own, rule)


def says_the_same(record: Rule | Veto, rule: Rule) -> bool:
    same_words = record.code == rule.code or demand_name(record.text) == demand_name(rule.text)
    return same_words or not demand_names(record.intent).isdisjoint(demand_names(rule.intent))


def _withholding(placement: Placement, ground: _Ground) -> tuple[str, Words] | None:
    rule, found = placement.rule, placement.findings
    if ground.sharing == "off":
        return "off", Words("This workspace has opted out of personal rules.")
    if veto := next((veto for veto in ground.vetoes if says_the_same(veto, rule)), None):
        return "revoked", Words("You {kind} it here: {text}", kind=veto.kind, text=veto.text)
    if rule.code in ground.withdrawn:
        return "rule", Words("You changed your mind.")
    for own in ground.rules:
        if says_the_same(own, rule):
            if _kept_apart(own, rule):
                return "said", Words("{code} says it here: {text}", code=own.code, text=own.text)
        elif _contradicts(own, placement):
            return "rule", Words("It contradicts {code}: {text}", code=own.code, text=own.text)
    if placement.insisted:
        return None
    lines = ground.norms.lines
    if line := next((line for line in lines if demand_name(line) == demand_name(rule.text)), found.get("covered")):
        return "said", Words("The instructions here say it already: {line}", line=line)
    if line := found.get("norm_conflict") or next((line for line in lines if opposes(rule.text, line)), ""):
        return "norm", Words("It conflicts with the instructions here: {line}", line=line)
    unread = lines if ground.has_judge and not placement.checked else ()
    if line := next((line for line in unread if similarity(rule.text, line) >= SAME_TOPIC), ""):
        return "unchecked", Words("The judge has yet to compare it with: {line}", line=line)
    return None


def _contradicts(own: Rule, placement: Placement) -> bool:
    rule = placement.rule
    judged = rule.code in own.contradicts or own.code in placement.findings.get("contradicts", ())
    return judged or (not placement.insisted and opposes(own.text, rule.text))


def _kept_apart(own: Rule, rule: Rule) -> bool:
    """The person chose this workspace's own wording while the personal rule was there to be had."""
    return (not own.auto and own.pk > rule.pk) or own.history.filter(action="upstreamed").exists()


def _upstream(own: Rule, rule: Rule) -> None:
    reason = Words("The personal rule {code} says it now.", code=rule.code)
    guards_follow(own, Instruction.of_rule(rule), actor=LEARNER)
    writes.rule_stop(own, "upstreamed", status="retired", retire_reason="upstreamed", actor=LEARNER, reason=reason)
