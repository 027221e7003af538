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
from learning.selectors.confidence import least_confidence
from learning.selectors.facts import known_rule, phrase_of, window_events
from learning.selectors.instructions.covering import asks_of
from learning.selectors.instructions.sessions import Audience
from learning.selectors.lists import event_json
from learning.selectors.norms import norms_of, skill_questions, target_sector
from learning.selectors.vouching import AGENT, needs_person
from learning.services.judging.asking import Asking
from smlearn_base.digests import digest_of
from smlearn_base.words import Words

PASSED = {"pass": True}


class Drafts:
    """The engine's drafter for one round."""

    def __init__(self, workspace: Workspace, asker: Asking, vetoes: Sequence[KnownVeto]) -> None:
        self.workspace, self.asker = workspace, asker
        self.norms, self.audience = norms_of(workspace), Audience(workspace)
        self.vetoes, self.least_confidence = vetoes, least_confidence(workspace)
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
            stored = _as_meant(DraftAnswer.model_validate(intent.draft).as_draft(), intent, rules)
            return None if outdated and fresh else self._vouched(stored, group, intent)
        if outdated and self.asker.expects_answers:
            return None
        from learning.judges.offline import draft_offline

        return self._vouched(draft_offline(group.events, rules, self._written(group), group.profile), group, intent)

    def _is_anothers(self, intent: Intent, group: Group) -> bool:
        people = {"", *(event.person for event in group.events)}
        return self.workspace.events.filter(key__in=intent.draft_events).exclude(person__in=people).exists()

    def _vouched(self, draft: Draft, group: Group, intent: Intent) -> Draft:
        if draft.covered:
            draft = replace(draft, asks=asks_of(self.audience, draft.covered, group.counted))
        if not (draft.sure or draft.contradicts):
            return draft
        drafted_by = intent.draft_question.answered_by if intent.draft_question else ""
        events = list(self.workspace.events.filter(key__in=group.ids))
        written = f"{draft.rule} {draft.trigger} {draft.sector}"
        if needs_person(events, written, drafted_by):
            return replace(draft, sure=False, hearsay=True)
        return draft

    def _with_vetoed(self, group: Group, rules: Sequence[KnownRule]) -> list[KnownRule]:
        ids = {rule.id for rule in rules}
        vetoed = [veto for veto in self.vetoes if veto.id not in ids and veto.text and concerns(veto, group)]
        return [
            *rules,
            *(KnownRule(v.id, v.kind, v.text, Place("global"), intent=v.intent, person=v.person) for v in vetoed),
        ]

    def _skill_questions(self, group: Group) -> list[str]:
        return [question for home in group.homes for question in skill_questions(self.workspace, home)]

    def _written(self, group: Group) -> list[str]:
        return [*self.norms.lines, *self._skill_questions(group)]

    def _ask(self, group: Group, rules: Sequence[KnownRule], intent: Intent, basis: str) -> bool:
        self.asker.tell(Words("Drafting a rule"))
        evidence = _evidence_json(self.workspace, self.workspace.events.filter(key__in=group.ids))
        shown = rules_json([rule for rule in rules if rule.person in ("", group.person)])  # the answer may quote them
        payload = draft_payload(
            group.intent, evidence, shown, self.norms.with_limits, self._skill_questions(group), group.profile
        )
        payload |= _confidence_fields(intent, self.least_confidence)
        payload |= {"for_team": True} if len({event.person for event in group.events}) > 1 else {}
        # A lifted block is judged afresh, not from the stored answer.
        lifted = intent.vetoes.filter(kind="blocked").exclude(lifted_at=None).count()
        subject = {"events": sorted(group.ids), "basis": basis, "lifted": lifted}
        answered = self.asker.ask("draft", payload, subject)
        with suppress(Intent.DoesNotExist):
            intent.refresh_from_db()
        return answered


def _as_meant(draft: Draft, intent: Intent, rules: Sequence[KnownRule]) -> Draft:
    """A rule that it was shown may never have started, and its id have gone to another."""
    named = {draft.same_as, *draft.contradicts, *draft.includes} - {""}
    if not named or not intent.draft_question:
        return draft
    shown = {rule["id"]: rule for rule in intent.draft_question.payload.get("rules", ()) if rule["id"] in named}
    others = {
        rule.id
        for rule in rules
        if rule.id in shown and rule.text != shown[rule.id]["text"] and rule.intent != shown[rule.id].get("intent")
    }
    return replace(
        draft,
        same_as="" if draft.same_as in others else draft.same_as,
        contradicts=tuple(code for code in draft.contradicts if code not in others),
        includes=tuple(code for code in draft.includes if code not in others),
    )


def _confidence_fields(intent: Intent, least: float) -> dict[str, Any]:
    """What the judge's confidence decides, and why its last draft did not start."""
    fields: dict[str, Any] = {"least_confidence": least} if least else {}
    last = intent.draft or {}
    if last.get("one_off"):
        return fields | {"held": "it was marked `one_off`"}
    if (stated := last.get("confidence")) is not None and stated < least:
        return fields | {"held": f"its confidence was {stated}"}
    return fields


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
    shown = {rule["id"]: rule.get("intent") for rule in question.payload["rules"]}
    for code in answer.contradicts if answer and not answer.one_off and question.answered_by != AGENT else ():
        opposition_note(question.workspace, question.payload["intent"], shown[code])


def opposition_note(workspace: Workspace, phrase: str, other: str | None) -> None:
    """Kept apart from the draft, which is replaced, and names only what was a rule at the time."""
    intent = workspace.intents.filter(phrase=phrase).first()
    if intent and other and other not in (phrase, *intent.opposes):
        workspace.intents.filter(pk=intent.pk).update(opposes=[*intent.opposes, other])


def rewrite_ask(rule: Rule, asker: Asking, *, for_team: bool = False) -> None:
    workspace = rule.workspace
    readable = workspace.rules.filter(person__in=("", "" if for_team else rule.person))
    others = [known_rule(other) for other in readable.exclude(pk=rule.pk).order_by("code")]
    payload = draft_payload(
        phrase_of(rule),
        _evidence_json(workspace, rule.evidence.filter(forgotten=False)),
        rules_json(others),
        norms_of(workspace).with_limits,
        skill_questions(workspace, rule.home),
        workspace.profile,
        rewrite=rule.text,
    )
    asker.ask("draft", payload | ({"for_team": True} if for_team else {}), {"rewrite": rule.code})


def rules_json(rules: Sequence[KnownRule]) -> list[dict[str, Any]]:
    return [{"id": rule.id, "status": rule.status, "intent": rule.intent, "text": rule.text} for rule in rules]


def _evidence_json(workspace: Workspace, events: QuerySet[Event]) -> list[dict[str, Any]]:
    listed = [event_json(event) for event in events.order_by("at", "pk")]
    sectors = {
        target: target_sector(workspace, target) for target in {event.get("target") for event in listed} if target
    }
    return [event | ({"sector": sector} if (sector := sectors.get(event.get("target"))) else {}) for event in listed]
