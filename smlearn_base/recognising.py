"""Messages on pages that were worded for a log or a terminal."""

import functools
import re
from string import Formatter

from smlearn_base.words import Words, chinese_catalog

MOST_CHARACTERS = 1000


def without_flags(message: str) -> str:
    """A page has a field where a command has one of these options."""
    return re.sub(r" ?[（(]--(?:encoding|scale)\b[^)）]*[)）]", "", message)


def recognised(english: str) -> Words:
    """A failure is stored in English, with what programs and servers said. This finds our sentence in it again."""
    return Words.by_language(lambda language: _in_chinese(english) if language.startswith("zh") else english)


@functools.lru_cache(maxsize=256)
def _in_chinese(english: str) -> str:
    for literals, names, chinese in _sentences() if len(english) <= MOST_CHARACTERS else ():
        if all(literal in english for literal in literals) and (
            found := re.fullmatch("(.+?)".join(map(re.escape, literals)), english, re.DOTALL)
        ):
            # A value may be a cause, in a sentence of its own.
            values = {
                name: _in_chinese(text) if " " in text else text
                for name, text in zip(names, found.groups(), strict=True)
            }
            return "".join(text + values.get(name or "", "") for text, name, *_ in Formatter().parse(chinese))
    ours, colon, said = english.partition(": ")
    return (
        f"{_in_chinese(ours)}：{_in_chinese(said)}"
        if colon and len(english) <= MOST_CHARACTERS and _in_chinese(ours) != ours
        else english
    )


@functools.cache
def _sentences() -> list[tuple[list[str], list[str], str]]:
    """Each template's fixed parts, its values' names and its Chinese. Those that say the most come first."""
    sentences = []
    for template, chinese in chinese_catalog()._catalog.items():  # type: ignore[attr-defined]
        if isinstance(template, str) and "{{" not in template:
            parts = re.split(r"\{(\w+)[^}]*\}", template)
            # A short label or a frame such as "{a} of {b}" would match a stranger's words.
            if len("".join(parts[::2]).split()) >= 3 and len(parts) <= 7:
                sentences.append((parts[::2], parts[1::2], chinese))
    return sorted(sentences, key=lambda one: -len("".join(one[0])))
