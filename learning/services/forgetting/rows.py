"""The part of forgetting that is done in the records which quote a sentence. Called inside a change."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.contrib.admin.models import LogEntry
from django.db.models import Q, QuerySet

from learning.capture.quotations import FORGOTTEN, Quotations
from learning.engine.constraints import violated
from learning.models import Proposal, Rule, Veto, Workspace
from learning.services.forgetting.places import COLUMNS
from learning.services.storing.admission import rule_veto
from learning.services.storing.rewording import rule_reword
from learning.services.storing.vocabulary import PHRASE_CHARACTERS, unused_phrases_drop
from learning.services.storing.writes import proposal_end
from smlearn_base.errors import Refused
from smlearn_base.words import Words

SAYS_THE_SAME = 0.4  # the similarity at which the offline judge groups two sentences
_WHY = Words("Its wording was a sentence that is now forgotten.")


@dataclass(frozen=True)
class Reach:
    """Whose words these are. Another person, or a rule with other evidence, may use the same ones by chance."""

    workspace: Workspace
    people: Collection[str]
    events: Collection[int] | None  # None when the whole workspace is forgotten
    rule: Rule | None = None  # whose every wording is forgotten too

    def said(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        return rows if self.events is None else rows.filter(person__in=self.people)

    def worded(self, records: QuerySet[Any]) -> QuerySet[Any]:
        if self.events is None:
            return records
        # Also evidence that was forgotten earlier, when other events still held its words.
        backed = Q(evidence__forgotten=True) if hasattr(records.model, "evidence") else Q(rule=None)
        if records.model is not Rule:
            backed |= Q(rule__evidence__forgotten=True)
        if self.rule:
            backed |= Q(pk=self.rule.pk) if records.model is Rule else Q(rule=self.rule)
            backed |= Q(result=self.rule) if records.model is Proposal else Q()
        return records.filter(pk__in=records.filter(backed).values("pk"))


def wordings_replace(reach: Reach, quotations: Quotations, *, actor: str) -> list[Words]:
    """A rule worded in the forgotten sentence takes a like one from its evidence, and without one it ends."""
    workspace, notes = reach.workspace, []
    for rule in reach.worded(workspace.rules.order_by("code")):
        if not quotations.occur_in(rule.text):
            continue
        text = _reworded(rule, quotations)
        if rule.is_active:
            notes.append(_reword_or_revoke(rule, text, actor))
        elif text:
            workspace.rules.filter(pk=rule.pk).update(text=text)
        if not text:
            workspace.rules.filter(pk=rule.pk).update(restore_offered=True)  # there is nothing left to offer
    for proposal in reach.worded(
        workspace.proposals.filter(status__in=("open", "queued", "deferred")).order_by("code")
    ):
        if not quotations.occur_in(proposal.text):
            continue
        # A queued one was adopted in its old words, which the new ones may not match.
        if proposal.status != "queued" and (text := _reworded(proposal, quotations)):
            workspace.proposals.filter(pk=proposal.pk).update(text=text, version=proposal.version + 1)
        else:
            proposal_end(proposal, "closed", actor=actor, reason=_WHY)
            notes.append(Words("{code} is closed. {why}", code=proposal.code, why=_WHY))
    for veto in reach.worded(workspace.vetoes.all()):
        if quotations.occur_in(veto.text) and (text := _reworded(veto, quotations)):
            workspace.vetoes.filter(pk=veto.pk).update(text=text)
    return notes


def vocabulary_clear(workspace: Workspace, quotations: Quotations, keys: Collection[str]) -> None:
    touched = []
    for intent in workspace.intents.all():
        watched = [key for key in intent.watched_events if key not in keys]
        saw_them = any(key in keys for key in intent.draft_events)
        named_by_them = quotations.occur_in(intent.phrase)
        if not (named_by_them or saw_them or watched != intent.watched_events):
            continue
        if named_by_them:
            other = intent.events.filter(forgotten=False).order_by("at", "pk").values_list("raw", flat=True).first()
            phrase = " ".join((other or FORGOTTEN).split())[:PHRASE_CHARACTERS]
            if not other or workspace.intents.filter(phrase=phrase).exists():
                phrase = f"{phrase} ({intent.pk})"
            intent.fingerprint = intent.fingerprint.replace(intent.phrase, phrase)
            intent.phrase, intent.provisional = phrase, intent.provisional or not other
        if saw_them:
            intent.draft, intent.draft_events, intent.draft_basis = None, [], ""
        intent.watched_events = watched
        intent.waiting_for = intent.waiting_for if watched else ""
        intent.save()
        touched.append(intent.pk)
    unused_phrases_drop(workspace, touched)


def questions_withdraw(workspace: Workspace, quotations: Quotations, keys: Collection[str]) -> None:
    """Whole questions go, since an answer may restate what it was shown."""

    def names_them(payload: dict[str, Any]) -> bool:
        return any(
            each["id"] in keys
            for name in ("events", "evidence", "messages", "replies")
            for each in payload.get(name, ())
        )

    withdrawn = [
        question.pk
        for question in workspace.questions.iterator()
        if names_them(question.payload)
        or quotations.occur_in(
            [list(question.payload.values()), list((question.answer or {}).values()), question.error]
        )
    ]
    workspace.questions.filter(pk__in=withdrawn).delete()


def quotations_erase(reach: Reach, quotations: Quotations, names: Quotations | None = None) -> None:
    for model, columns in COLUMNS.items():
        if columns.near or columns.wording or columns.quoting or columns.naming:
            rows = model._default_manager.filter(**{columns.workspace: reach.workspace} if columns.workspace else {})
            _cut_out(reach.said(rows) if columns.near else rows, columns.near, quotations)
            _cut_out(reach.worded(rows) if columns.wording else rows, columns.wording, quotations)
            _cut_out(rows, columns.quoting, quotations)
            _cut_out(rows, columns.naming, names or Quotations(()))
    _cut_out(LogEntry.objects.all(), "object_repr", quotations)


def _cut_out(rows: QuerySet[Any], columns: str, quotations: Quotations) -> None:
    if not (names := columns.split()):
        return
    changes = {
        row["pk"]: changed
        for row in rows.values("pk", *names).iterator()
        if (
            changed := {name: new for name in names if row[name] and (new := quotations.erased(row[name])) != row[name]}
        )
    }
    for pk, changed in changes.items():
        rows.filter(pk=pk).update(**changed)


def _reworded(record: Rule | Proposal | Veto, quotations: Quotations) -> str:
    from learning.judges.similarity import similarity

    sentences = record.evidence.filter(forgotten=False).order_by("at", "pk").values_list("raw", flat=True)[:50]
    best = max(sentences, key=lambda sentence: similarity(sentence, record.text), default="")
    if not best or similarity(best, record.text) < SAYS_THE_SAME:
        return ""
    text = best if quotations.erased(record.text) == FORGOTTEN else quotations.erased(record.text, best.rstrip(".。"))
    return "" if violated(record.workspace.profile, text) else text


def _reword_or_revoke(rule: Rule, text: str, actor: str) -> Words:
    try:
        if text:
            rule_reword(rule, text=text, actor=actor)
            return Words("{code} now reads: {text}", code=rule.code, text=text)
    except Refused:
        pass  # the other sentence does not fit the file's cap
    rule_veto(rule, actor=actor, reason=_WHY)
    return Words("{code} is revoked. {why}", code=rule.code, why=_WHY)
