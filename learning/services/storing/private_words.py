"""On a team, the sentences behind a record that their authors have not shared."""

from django.contrib.auth.models import User
from django.db.models import Q

from learning.capture.quotations import Quotations, clauses_of, is_distinct, letters_of
from learning.engine.candidates import with_conditions
from learning.models import Rule, Workspace
from learning.models.rules import Learned
from learning.selectors.wordings import forms_of

SHARE = "share"  # the kind of proposal that asks whether the team may have a rule in its present words


def private_words(record: Learned, reader: str) -> dict[str, Quotations]:
    """By author, what `reader` may not read. The reader is a person, or empty for the whole team.

    Words that two people said alike are nobody's own, and neither is a wording that a person gave to the team.
    """
    workspace = record.workspace
    # The judge that worded it was shown its whole group.
    behind = Q(pk__in=record.evidence.values("pk")) | (Q(intent=record.intent_id) if record.intent_id else Q())
    events = workspace.events.filter(behind, forgotten=False)
    people = set(events.values_list("person", flat=True))
    authors = people - {"", reader}
    if not authors or not (authors := authors - _sharing(workspace)):
        return {}
    said = {one: forms_of(events.filter(person=one), workspace.profile) for one in people}
    agreed, words = agreed_wordings(workspace), {}
    for author in authors:
        # One person's own rule may hold a colleague's two or three words by chance.
        sentences = [one for one in (*said[author], *clauses_of(said[author])) if not reader or is_distinct(one)]
        # While the record was this author's alone, its judge was shown their other rules.
        for records in () if reader else (workspace.rules, workspace.vetoes):
            unrelated = records.filter(person=author).exclude(intent=record.intent_id).exclude(text=record.text)
            sentences += filter(is_distinct, unrelated.values_list("text", flat=True))
        theirs = Quotations(sentences)
        common = {held for other in people - {author} for text in said[other] for held in theirs.held_by(text)}
        words[author] = Quotations([one for one in sentences if letters_of(one) not in common], keep=agreed)
    return words


def authors_quoted(record: Learned, text: str, reader: str = "") -> set[str]:
    if not record.workspace.is_team:
        return set()
    return {author for author, words in private_words(record, reader).items() if words.occur_in(text)}


def is_typed_in_private(rule: Rule) -> bool:
    """Whether its person wrote its wording themselves, as when they edited a rule that was theirs alone."""
    workspace = rule.workspace
    if not rule.person or rule.person in _sharing(workspace):
        return False
    drafts = workspace.questions.filter(Q(pk=rule.question_id or 0) | Q(subject__rewrite=rule.code), kind="draft")
    sources = [(answer or {}).get("rule") or "" for answer in drafts.values_list("answer", flat=True)]
    sources += [*forms_of(rule.evidence.all(), workspace.profile), *agreed_wordings(workspace)]
    language = workspace.profile.language
    known = {letters_of(one) for text in sources for one in (text, with_conditions(text, rule.conditions, language))}
    return letters_of(rule.text) not in known


def agreed_wordings(workspace: Workspace) -> list[str]:
    return list(workspace.history.filter(after__agreed=True).values_list("after__text", flat=True))


def _sharing(workspace: Workspace) -> set[str]:
    sharing = User.objects.filter(memberships__workspace=workspace, memberships__shares_sentences=True)
    return set(sharing.values_list("username", flat=True))
