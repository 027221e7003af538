"""An id means nothing to a person, so a message shows the text that it stands for."""

import re

from django.db.models import QuerySet
from django.utils.text import Truncator

from learning.models import Proposal, Rule, Workspace
from learning.selectors.personal import personal_rules_named
from smlearn_base.words import Words

QUOTED_CHARACTERS = 80
_ID = re.compile(r"(?<![A-Za-z0-9-])[LP]-\d{4}-\d\d-\d\d-[A-Za-z0-9]+")
_IN_A_COMMAND = re.compile(r'"[^"]*"|“[^”]*”|`[^`]*`')


def with_texts(words: Words, *readable: QuerySet[Rule] | QuerySet[Proposal]) -> Words:
    """Each id's first mention gets its text, unless the message has it already or quotes the id as one to type."""
    if not (codes := {*_ID.findall(words.en), *_ID.findall(words.in_language("zh"))}):
        return words
    found = [pair for rows in readable for pair in rows.filter(code__in=codes).values_list("code", "text")]
    texts = {code: text for code, text in found if text}
    return Words.by_language(lambda language: _named(words.in_language(language), texts, language))


def plainly(workspace: Workspace, words: Words, *, person: str = "") -> Words:
    """`with_texts`, for whoever works in this workspace."""
    theirs = {"person__in": ("", person)} if person else {}
    return with_texts(
        words, workspace.rules.filter(**theirs), workspace.proposals.filter(**theirs), personal_rules_named(workspace)
    )


def _named(message: str, texts: dict[str, str], language: str) -> str:
    unnamed = {code: text for code, text in texts.items() if text not in message}
    quoted = [found.span() for found in _IN_A_COMMAND.finditer(message)]

    def name(found: re.Match[str]) -> str:
        if found[0] not in unnamed or any(start < found.start() < end for start, end in quoted):
            return found[0]
        text = Truncator(unnamed.pop(found[0])).chars(QUOTED_CHARACTERS)
        return Words("“{text}” ({code})", text=text, code=found[0]).in_language(language)

    return _ID.sub(name, message).replace("） ", "）").replace(" 「", "「")
