"""Sentences that are made without Django and shown in either language."""

import functools
import gettext
from pathlib import Path


@functools.cache
def _catalog(language: str) -> gettext.NullTranslations:
    if not language.startswith("zh"):
        return gettext.NullTranslations()
    return gettext.translation("django", Path(__file__).parent / "locale", ["zh_Hans"], fallback=True)


class Phrase:
    """A sentence with its values. Modules import it as `_`, so that message extraction finds the template."""

    def __init__(self, template: str, /, **values: object) -> None:
        self.template = template
        self.values = values

    def __str__(self) -> str:
        return self.in_language("en")

    def in_language(self, language: str) -> str:
        values = {
            name: value.in_language(language) if isinstance(value, Phrase) else value
            for name, value in self.values.items()
        }
        return _catalog(language).gettext(self.template) % values


def quoted(value: object, most: int = 40) -> str:
    """Someone's value, short and on one line, for use in a message."""
    text = repr(value)
    return text if len(text) <= most else f"{text[:most]}…"
