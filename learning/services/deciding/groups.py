"""The person as the judge: merging, splitting, adopting and dismissing groups. They are never overridden."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from learning import clock
from learning.engine.candidates import candidate_from, with_conditions
from learning.engine.facts import Candidate, Draft, KnownRule, Place
from learning.engine.gates import Case, pass_gates
from learning.engine.groups import Group
from learning.engine.people import concerns
from learning.engine.plan import ALL_BUT_CONSTRAINTS
from learning.models import Intent, Proposal, Veto, Workspace
from learning.selectors.facts import evidence_of, snapshot, window_events
from learning.selectors.settings import configured_judge
from learning.services.changes import changing
from learning.services.deciding.proposals import decision_apply
from learning.services.judging.drafts import Drafts
from learning.services.judging.questions import Asker
from learning.services.storing import writes
from learning.services.storing.admission import allowed_text
from learning.services.storing.transactions import history_add
from learning.services.storing.vocabulary import (
    PHRASE_CHARACTERS,
    intent_for,
    intents_merge,
    records_follow,
    watch_fields,
)
from learning.services.storing.writes import Outcome
from smlearn_base.errors import Refused, Stale
from smlearn_base.words import Words


def groups_merge(into: Intent, others: Iterable[Intent], *, actor: str) -> Outcome:
    workspace = into.workspace
    others = [other for other in others if other != into]
    if not others:
        raise Refused("a merge needs at least two groups")
    with changing(workspace):
        _require_present(workspace, [into, *others])
        before = {"intents": [other.phrase for other in others]}
        intents_merge(into, others)
        into.events.update(labelled_by="person")
        workspace.intents.filter(pk=into.pk).update(provisional=False)
        reason = Words("You merged these groups.")
        history_add(workspace, "merged", actor=actor, reason=reason, before=before, after={"intent": into.phrase})
        _await_round(into)
    return Outcome(Words("Merged into “{phrase}”.", phrase=into.phrase))


def group_split(intent: Intent, event_keys: Collection[str], *, phrase: str, actor: str) -> Intent:
    workspace, phrase = intent.workspace, " ".join(phrase.split())
    with changing(workspace):
        _require_present(workspace, [intent])
        leaving = intent.events.filter(key__in=event_keys).order_by("at", "pk")
        if strangers := set(event_keys) - set(leaving.values_list("key", flat=True)):
            raise Refused("{strangers} is not in this group", strangers=min(strangers))
        if not 0 < leaving.count() < intent.events.count():
            raise Refused("a split moves some of a group's events, not none or all")
        phrase = (phrase or leaving[0].raw)[:PHRASE_CHARACTERS]
        if phrase == intent.phrase:
            raise Refused("the new group needs a phrase of its own")
        intent.refresh_from_db()
        workspace.intents.filter(pk=intent.pk).update(aliases=[name for name in intent.aliases if name != phrase])
        new = intent_for(workspace, phrase)
        intent.events.update(labelled_by="person")
        leaving.update(intent=new)
        workspace.intents.filter(pk=intent.pk).update(draft=None, draft_events=[], draft_question=None)
        records_follow(workspace.events.filter(key__in=event_keys))
        after = {"intent": phrase, "events": sorted(event_keys)}
        reason = Words("You split this group.")
        history_add(workspace, "split", actor=actor, reason=reason, before={"intent": intent.phrase}, after=after)
        _await_round(intent)
        _await_round(new)
        return new


def group_adopt(intent: Intent, *, actor: str, text: str = "", layer: str = "") -> Outcome:
    """Waives the counts, but no constraint, conflict check or cap. A configured judge is asked first."""
    draft_fetch(_watched_group(intent), intent.workspace)
    with changing(intent.workspace):
        proposal = group_propose(intent, _watched_group(intent), actor=actor, text=text, layer=layer)
        if proposal.kind != "suggestion":
            reason = Words.from_json(proposal.reason)
            words = Words("{reason} Decide {code} to go on.", reason=reason, code=proposal.code)
            return Outcome(words, proposal=proposal)
        return decision_apply(proposal, "adopt", actor=actor)


def group_dismiss(intent: Intent, *, actor: str) -> Outcome:
    """A veto, as rejecting a proposal is."""
    workspace = intent.workspace
    with changing(workspace):
        group = _watched_group(intent)
        code = writes.next_code(workspace, "P", clock.now().date())
        reason = Words("You dismissed it from the watch pool.")
        text = group.events[0].raw
        writes.veto_add(workspace, "rejected", code=code, reason=reason, evidence=group.ids, text=text, intent=intent)
        for queued in intent.proposals.filter(status__in=("open", "queued")):
            writes.proposal_end(queued, "closed", actor=actor, reason=reason)
        workspace.intents.filter(pk=intent.pk).update(waiting_for="")
        history_add(workspace, "dismissed", actor=actor, reason=reason, after={"id": code, "intent": intent.phrase})
    return Outcome(Words("“{phrase}” is dismissed, and listed under vetoes.", phrase=intent.phrase))


def split_report(new: Intent, moved: int) -> Outcome:
    """A split under a name that is taken joins that group, which the person must hear."""
    if others := new.events.count() - moved:
        return Outcome(
            Words(
                "The group “{phrase}” existed already, so the ticked events joined its {count}.",
                phrase=new.phrase,
                count=others,
            )
        )
    return Outcome(Words("Split off as “{phrase}”.", phrase=new.phrase))


def block_lift(veto: Veto, *, actor: str) -> Outcome:
    """The next round drafts and gates it again, the hard constraints included."""
    workspace = veto.workspace
    with changing(workspace):
        if not workspace.vetoes.filter(pk=veto.pk, kind="blocked", lifted_at=None).update(lifted_at=clock.now()):
            raise Stale("{code} is not blocked", code=veto.code)
        workspace.intents.filter(vetoes=veto).update(draft=None, draft_events=[], draft_question=None)
        reason = Words("You asked to have it judged afresh.")
        history_add(workspace, "unblocked", actor=actor, reason=reason, before={"id": veto.code})
        writes.round_want(workspace)
    return Outcome(Words("The next round judges it afresh. The hard constraints still hold."))


def _require_present(workspace: Workspace, intents: list[Intent]) -> None:
    if workspace.intents.filter(pk__in=[intent.pk for intent in intents]).count() < len(set(intents)):
        raise Stale("that group has changed since you saw it")


def _group_of(intent: Intent) -> Group:
    events = evidence_of(window_events(intent.workspace).filter(intent=intent))
    return Group(intent.phrase, tuple(events), intent.workspace.profile)


def _watched_group(intent: Intent) -> Group:
    group = _group_of(intent)
    if not group.events or not intent.workspace.intents.filter(pk=intent.pk).exclude(waiting_for="").exists():
        raise Stale("that group is no longer in the watch pool")
    return group


def _await_round(intent: Intent) -> None:
    if (group := _group_of(intent)).events:
        fields = watch_fields(group, "judge", Words("the next round"))
        intent.workspace.intents.filter(pk=intent.pk).update(**fields)
    writes.round_want(intent.workspace)


def draft_fetch(group: Group, workspace: Workspace) -> None:
    """Have the configured judge compare the group with the present rules. Call it outside a transaction."""
    if judge := None if workspace.demo else configured_judge():
        known = snapshot(workspace, window_events(workspace).none())
        drafts = Drafts(workspace, Asker(workspace, judge), known.vetoes)
        drafts.unlabelled.clear()
        drafts(group, [rule for rule in known.rules if concerns(rule, group)], fresh=True)


def stored_draft(group: Group, workspace: Workspace) -> tuple[Draft, list[KnownRule]]:
    """The judge's, or failing that the offline judge's, with the rules that it is to stand beside."""
    known = snapshot(workspace, window_events(workspace).none())
    rules = [rule for rule in known.rules if concerns(rule, group)]
    draft = Drafts(workspace, Asker(workspace, None), known.vetoes)(group, rules, fresh=False)
    assert draft
    return draft, rules


def adoption_preview(intent: Intent) -> tuple[Candidate, list[Place]] | None:
    """The rule that adopting would start, with its conditions, and the places that the person may choose from."""
    group, stored = _group_of(intent), intent.draft or {}
    if not (intent.waiting_for and group.events):
        return None
    said = {name: stored[name] for name in ("rule", "reach", "sector", "trigger", "home") if stored.get(name)}
    candidate = candidate_from(group, Draft(**{"rule": group.events[-1].raw} | said))
    return candidate, list(dict.fromkeys([candidate.place, *_places(group)]))


def _places(group: Group) -> list[Place]:
    usual = candidate_from(group, Draft("")).place
    return [Place("global"), usual, *([Place("target", group.only_target)] if group.only_target else [])]


def _as_chosen(candidate: Candidate, group: Group, text: str, layer: str) -> Candidate:
    """The person's wording stands as it is, so a condition holds only if it is still in there."""
    if text and text != candidate.text:
        kept = {
            name: value
            for name, value in candidate.conditions.items()
            if with_conditions("", {name: value}, group.profile.language).strip()[1:-1] in text
        }
        candidate = replace(candidate, text=text, conditions=kept)
    places = (place for place in (candidate.place, *_places(group)) if place.layer == layer)
    return replace(candidate, place=next(places, candidate.place))


def group_propose(intent: Intent, group: Group, *, actor: str, text: str = "", layer: str = "") -> Proposal:
    """A suggestion that only awaits adopting, or the conflict that stands in its way. Called inside a change."""
    workspace = intent.workspace
    draft, rules = stored_draft(group, workspace)
    text = text.strip() and allowed_text(workspace, text)
    case = Case.of(group, replace(draft, rule=text or draft.rule), rules)
    case = replace(case, candidate=_as_chosen(candidate_from(group, draft), group, text, layer))
    fate = pass_gates(case, set(ALL_BUT_CONSTRAINTS) - {"active-rules", "norms"})
    if fate.action == "block":
        raise Refused(fate.reason)
    for earlier in intent.proposals.filter(status__in=("open", "queued")):
        writes.proposal_end(earlier, "closed", actor=actor, reason=fate.reason)
    workspace.intents.filter(pk=intent.pk).update(waiting_for="")
    conflicts = fate.action == "propose"
    return writes.proposal_open(
        workspace,
        fate.detail if conflicts else "suggestion",
        candidate=case.candidate,
        reason=fate.reason if conflicts else Words("You asked for it as a rule."),
        evidence=group.ids,
        intent=intent,
        rule=workspace.rules.filter(code=fate.record).first(),
        findings=fate.findings,
        actor=actor,
        gates=[gate.as_json() for gate in fate.gates],
    )
