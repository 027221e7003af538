"""Which words are being forgotten, and how far each of them is followed."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q, QuerySet

from learning.capture.quotations import Quotations, clauses_of, is_distinct, letters_of, texts_in, trimmed
from learning.capture.redact import redact
from learning.models import Proposal, Rule, Workspace
from learning.selectors.personal import personal_rules_named


@dataclass
class Forgetting:
    workspace: Workspace
    actor: str
    everything: bool = False
    people: set[str] = field(default_factory=set)  # whose words these are
    sessions: set[str] = field(default_factory=set)  # in which they were said
    keys: set[str] = field(default_factory=set)  # of the events and messages
    rules: Sequence[Rule] = ()  # whose every wording is forgotten too
    wordings: list[str] = field(default_factory=list)  # theirs, which go even if an event says the same
    sentences: list[str] = field(default_factory=list)
    names: Quotations = field(default_factory=lambda: Quotations(()))  # targets and sections that no other event has

    def worded(self, records: QuerySet[Any]) -> QuerySet[Any]:
        """Those that may have their wording from it. One on other evidence may use the same words by chance."""
        # Also evidence that was forgotten earlier, when other events still held its words.
        backed = Q(evidence__forgotten=True) | (Q(workspace=self.workspace) if self.everything else Q())
        if records.model is Rule:
            backed |= Q(pk__in=[rule.pk for rule in self.rules])
        else:
            backed |= Q(rule__evidence__forgotten=True) | Q(rule__in=self.rules)
            backed |= Q(result__in=self.rules) if records.model is Proposal else Q()
        return records.filter(pk__in=records.filter(backed).values("pk"))


class Sought:
    """What is looked for in one workspace, or outside all of them.

    A whole sentence is followed everywhere. Its clauses, and a sentence of a few words, are followed only where it
    was said or given as a rule: anywhere else they are more likely somebody's own words.
    """

    def __init__(self, forgetting: Forgetting, workspace: Workspace | None) -> None:
        self.workspace = workspace
        self.is_near = workspace is not None and _is_near(forgetting, workspace)
        sentences = forgetting.sentences
        sentences = [*sentences, *clauses_of(sentences)] if self.is_near else list(filter(is_distinct, sentences))
        self.holders: list[tuple[str, str]] = []  # the id and person of each event that says the same
        self.rules_holding: list[tuple[str, str]] = []
        keep: list[str] = []
        if workspace:
            sentences = self._unheld(workspace, sentences, forgetting)
            keep = self._own_wordings(workspace, forgetting, Quotations(sentences))
        self.sentences = sentences
        self.all = Quotations(sentences, keep=keep)
        # In the conversation itself, a looser likeness is enough.
        is_loose = workspace == forgetting.workspace and not forgetting.everything
        self.loose = Quotations([*sentences, *trimmed(sentences)], keep=keep) if is_loose else self.all
        distinct = list(filter(is_distinct, sentences))
        self.distinct = self.all if distinct == sentences else Quotations(distinct, keep=keep)

    def _unheld(self, workspace: Workspace, sentences: list[str], forgetting: Forgetting) -> list[str]:
        """Words that a remaining event holds too are that event's, and their quotations stay."""
        remaining = workspace.events.filter(forgotten=False).order_by("pk")
        if not remaining.exists():
            return sentences
        stored = {sentence: redact(sentence) for sentence in sentences}
        sought, whole = Quotations(stored.values()), {letters_of(stored.get(one, "")) for one in forgetting.sentences}
        held: set[str] = set()
        for key, person, raw, norm in remaining.values_list("key", "person", "raw", "norm").iterator():
            if found := sought.held_by(raw) | (sought.held_by(norm) & {letters_of(norm)} if norm else set()):
                held |= found
                self.holders += [(key, person)] if found & whole else []
        return [one for one in sentences if letters_of(stored[one]) not in held or one in forgetting.wordings]

    def _own_wordings(self, workspace: Workspace, forgetting: Forgetting, sought: Quotations) -> list[str]:
        keep = [*texts_in(list(workspace.guards.values_list("definition", flat=True)))]
        keep = [text for text in keep if not is_distinct(text)]  # such as `pip install`, which a message may be too
        rules = workspace.rules.all() | personal_rules_named(workspace)
        for records in (rules, workspace.proposals.exclude(evidence=None)):
            others = records.exclude(pk__in=forgetting.worded(records).values("pk"))
            for code, person, text in others.values_list("code", "person", "text"):
                if sought.occur_in(text):
                    keep.append(text)
                    self.rules_holding += [(code, person)] if records is rules and sought.held_by(text) else []
        # A rule that keeps its wording, since an event of its own workspace still holds it, is quoted here too.
        if not workspace.is_personal:
            given = personal_rules_named(workspace).values_list("text", flat=True)
            keep += [text for text in given if sought.occur_in(text) and _is_still_said(text)]
        return keep


def _is_still_said(text: str) -> bool:
    sentences = Rule.objects.filter(text=text, evidence__forgotten=False).values_list("evidence__raw", flat=True)
    return Quotations(sentences).occur_in(text)


def _is_near(forgetting: Forgetting, workspace: Workspace) -> bool:
    if workspace == forgetting.workspace:
        return True
    rules = workspace.rules.all() if workspace.is_personal else personal_rules_named(workspace)
    return forgetting.worded(rules).exists() or (
        workspace.is_personal and workspace.events.filter(forgotten=True).exists()
    )


def unique(texts: Iterable[str], without: Collection[str] = ()) -> list[str]:
    return [text for text in dict.fromkeys(texts) if text and text not in without]
