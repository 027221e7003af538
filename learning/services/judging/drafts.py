"""Getting a group its draft: the stored one while it holds, else the judge's, else the offline judge's."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.db.models import QuerySet

from learning.engine.facts import Draft, KnownRule, KnownVeto, Place
from learning.engine.groups import Group
from learning.engine.people import concerns
from learning.judges.answers import DraftAnswer
from learning.judges.questions import draft_payload
from learning.models import Event, Intent, JudgeQuestion, Rule, Workspace
from learning.selectors.backlog import awaiting_judge
from learning.selectors.facts import known_rule, phrase_of, window_events
from learning.selectors.lists import event_json
from learning.selectors.norms import norms_of, skill_questions, target_sector
from learning.selectors.vouching import needs_person
from learning.services.judging.asking import Asking
from smlearn_base.digests import digest_of
from smlearn_base.words import Words

PASSED = {"pass": True}


class Drafts:
    """The engine's drafter for one round."""

    def __init__(self, workspace: Workspace, asker: Asking, vetoes: Sequence[KnownVeto]) -> None:
        self.workspace, self.asker = workspace, asker
        self.norms = norms_of(workspace)
        self.vetoes = vetoes
        self.waiting = False
        unlabelled = awaiting_judge(window_events(workspace)).values_list("key", flat=True)
        self.unlabelled = set(unlabelled) if asker.expects_answers else set()

    def __call__(self, group: Group, rules: Sequence[KnownRule], *, fresh: bool) -> Draft | None:
        intent = self.workspace.intents.filter(phrase=group.intent).first()
        # It was merged away since the round began, or its labels are still the offline judge's guess.
        if intent is None or group.ids & self.unlabelled:
            return None
        rules = self._with_vetoed(group, rules)
        basis = digest_of([self.norms.digest, sorted((rule.id, rule.text) for rule in rules)])
        outdated = not group.ids <= set(intent.draft_events)
        outdated |= fresh and intent.draft != PASSED and intent.draft_basis != basis
        if outdated and not fresh and _can_wait(intent, group) and not self._is_anothers(intent, group):
            outdated = False
        # While a stronger group waits for its draft, a fresh look at the rules would soon be stale again.
        if outdated and self.asker.listening and not (fresh and self.waiting):
            outdated = not self._ask(group, rules, intent, basis)
            self.waiting |= outdated and self.asker.collecting
        # On a team one intent may be drafted for several people apart, and none is given another's draft.
        if intent.draft and intent.draft != PASSED and not (outdated and self._is_anothers(intent, group)):
            stored = DraftAnswer.model_validate(intent.draft).as_draft()
            return None if outdated and fresh else self._vouched(stored, group, intent)
        if outdated and self.asker.expects_answers:
            return None
        from learning.judges.offline import draft_offline

        return self._vouched(draft_offline(group.events, rules, self._written(group), group.profile), group, intent)

    def _is_anothers(self, intent: Intent, group: Group) -> bool:
        people = {"", *(event.person for event in group.events)}
        return self.workspace.events.filter(key__in=intent.draft_events).exclude(person__in=people).exists()

    def _vouched(self, draft: Draft, group: Group, intent: Intent) -> Draft:
        if not draft.sure:
            return draft
        drafted_by = intent.draft_question.answered_by if intent.draft_question else ""
        events = list(self.workspace.events.filter(key__in=group.ids))
        written = f"{draft.rule} {draft.trigger} {draft.sector}"
        if needs_person(events, written, drafted_by):
            return replace(draft, sure=False)
        return draft

    def _with_vetoed(self, group: Group, rules: Sequence[KnownRule]) -> list[KnownRule]:
        ids = {rule.id for rule in rules}
        vetoed = [veto for veto in self.vetoes if veto.id not in ids and veto.text and concerns(veto, group)]
        return [*rules, *(KnownRule(v.id, v.kind, v.text, Place("global"), intent=v.intent) for v in vetoed)]

    def _skill_questions(self, group: Group) -> list[str]:
        return [question for home in group.homes for question in skill_questions(self.workspace, home)]

    def _written(self, group: Group) -> list[str]:
        return [*self.norms.lines, *self._skill_questions(group)]

    def _ask(self, group: Group, rules: Sequence[KnownRule], intent: Intent, basis: str) -> bool:
        self.asker.tell(Words("Drafting a rule"))
        evidence = _evidence_json(self.workspace, self.workspace.events.filter(key__in=group.ids))
        payload = draft_payload(
            group.intent, evidence, rules_json(rules), self.norms.lines, self._skill_questions(group), group.profile
        )
        # A lifted block is judged afresh, not from the stored answer.
        lifted = intent.vetoes.filter(kind="blocked").exclude(lifted_at=None).count()
        subject = {"events": sorted(group.ids), "basis": basis, "lifted": lifted}
        answered = self.asker.ask("draft", payload, subject)
        with suppress(Intent.DoesNotExist):
            intent.refresh_from_db()
        return answered


def _can_wait(intent: Intent, group: Group) -> bool:
    """Whether a little more evidence leaves the stored draft good enough, until the group is about to start."""
    if not intent.draft or intent.draft == PASSED:
        return False
    new = [event for event in group.counted if event.id not in intent.draft_events]
    if any(event.standing or event.src == "mentor" for event in new):
        return False
    if intent.draft.get("one_off"):
        return len(new) < len(intent.draft_events)
    return not new or intent.waiting_for == "slot"


def draft_apply(question: JudgeQuestion, answer: DraftAnswer | None) -> None:
    if "rewrite" in question.subject:
        return  # read from the question when the trial is settled
    events = question.subject["events"]
    question.workspace.intents.filter(events__key__in=events, phrase=question.payload["intent"]).update(
        draft=answer.model_dump(mode="json") if answer else PASSED,
        draft_events=events,
        draft_basis=question.subject["basis"],
        draft_question=question,
    )


def rewrite_ask(rule: Rule, asker: Asking) -> None:
    workspace = rule.workspace
    others = [known_rule(other) for other in workspace.rules.exclude(pk=rule.pk).order_by("code")]
    payload = draft_payload(
        phrase_of(rule),
        _evidence_json(workspace, rule.evidence.filter(forgotten=False)),
        rules_json(others),
        norms_of(workspace).lines,
        skill_questions(workspace, rule.home),
        workspace.profile,
        rewrite=rule.text,
    )
    asker.ask("draft", payload, {"rewrite": rule.code})


def rules_json(rules: Sequence[KnownRule]) -> list[dict[str, Any]]:
    return [{"id": rule.id, "status": rule.status, "intent": rule.intent, "text": rule.text} for rule in rules]


def _evidence_json(workspace: Workspace, events: QuerySet[Event]) -> list[dict[str, Any]]:
    listed = [event_json(event) for event in events.order_by("at", "pk")]
    sectors = {
        target: target_sector(workspace, target) for target in {event.get("target") for event in listed} if target
    }
    return [event | ({"sector": sector} if (sector := sectors.get(event.get("target"))) else {}) for event in listed]
