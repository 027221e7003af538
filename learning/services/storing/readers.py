"""On a team, who may read a rule, a proposal or a veto. Called inside a change.

A record is the team's once two people are behind it, unless its wording holds a sentence that was not shared. Then it
stays with that sentence's author. From all its other columns and rows, such sentences are cut out.
"""

from typing import Any

from django.db.models import QuerySet

from learning.capture.private import PRIVATE
from learning.capture.quotations import Quotations
from learning.models import Proposal, Rule, Veto
from learning.models.columns import word_columns
from learning.models.rules import Learned
from learning.services.storing.private_words import SHARE, is_typed_in_private, private_words
from learning.services.storing.transactions import LEARNER, history_add
from smlearn_base.words import Words

OWNERS = "(owners)"  # in place of a person, where no member may read it: no account can have this name


def readers_settle(record: Learned, *, is_new: bool = False) -> None:
    if isinstance(record, Proposal) and record.kind == SHARE:
        return
    people = set(record.evidence.values_list("person", flat=True))
    person = record.person
    if people and (person or is_new):
        person = people.pop() if len(people) == 1 else ""
    if record.workspace.is_team:
        person = _held_back(record, person)
    if person != record.person:
        if not (is_new or person or isinstance(record, Veto)):
            reason, before = Words("A second person asked for it."), {"person": record.person}
            about: dict[str, Any] = {"rule" if isinstance(record, Rule) else "proposal": record}
            history_add(record.workspace, "shared", actor=LEARNER, reason=reason, before=before, **about)
        record.person = person
        record.save(update_fields=["person"])


def _held_back(record: Learned, wanted: str) -> str:
    """The person with whom it stays, after what they may not read is cut out."""
    words = private_words(record, wanted)
    authors = {author for author, quotations in words.items() if quotations.occur_in(record.text)}
    if isinstance(record, Rule) and not wanted and is_typed_in_private(record):
        authors.add(record.person)
    elif not isinstance(record, Rule) and not wanted:
        # A copy of the wording of a rule that is held back is held back with it.
        held = record.workspace.rules.filter(text=record.text, proposals__kind=SHARE).exclude(person="")
        authors.update(held.values_list("person", flat=True))
    if isinstance(record, Veto):  # it holds for whoever had the rule or proposal, so it loses the words instead
        vetoed = record.rule or record.proposal
        person = vetoed.person if vetoed and vetoed.person not in ("", OWNERS) and authors else wanted
    else:
        person = wanted if not authors else authors.pop() if len(authors) == 1 and not wanted else OWNERS
    if person != OWNERS:
        for author, quotations in words.items():
            if author != person:
                _cut_out(record, quotations)
    return person


def _cut_out(record: Learned, quotations: Quotations) -> None:
    def changes(row: Any) -> dict[str, Any]:
        values = {name: getattr(row, name) for name in word_columns(row._meta.model) if name != "definition"}
        return {name: new for name, old in values.items() if (new := quotations.erased(old, PRIVATE, name=name)) != old}

    rows: list[Any] = [record]
    for link in record._meta.related_objects:
        if link.one_to_many and not hasattr(link.related_model, "person"):  # one that has is settled by itself
            related: QuerySet[Any] = getattr(record, str(link.get_accessor_name())).all()
            rows += related
    for row in rows:
        if changed := changes(row):
            vars(row).update(changed)
            row.save(update_fields=list(changed))
