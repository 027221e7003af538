"""A sentence of the interface: English in the source, Chinese in the catalog, and stored in both.

Hooks load this, so it imports next to nothing, and the catalog is read only when Chinese is asked for.
"""

import functools
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from gettext import NullTranslations

LOCALE = os.path.join(os.path.dirname(__file__), "locale")  # noqa: PTH118, PTH120


@functools.cache
def chinese_catalog() -> "NullTranslations":
    import gettext

    return gettext.translation("django", LOCALE, ["zh_Hans"])


class Words:
    """`Words("Read {count:event|events} of {name}.", count=2, name=name)`. The template is always a literal.

    A value may be `Words` itself, or an error that has `words`. `{count:event|events}` gives "1 event" or "2 events".
    """

    __slots__ = ("_context", "_template", "_values")

    def __init__(self, template: str, /, **values: object) -> None:
        self._context, self._template, self._values = "", template, values

    @staticmethod
    def within(context: str, template: str, /, **values: object) -> "Words":
        """For English that is translated differently from place to place."""
        words = Words(template, **values)
        words._context = context
        return words

    @staticmethod
    def by_language(text_in: "Callable[[str], str]") -> "Words":
        return _Computed(text_in)

    @staticmethod
    def verbatim(text: object) -> "Words":
        """Somebody else's text, which is the same in every language."""
        return _Computed(lambda language: format(_Value(text, language)))

    @staticmethod
    def listed(items: "Iterable[object]", between: "Words | str | None" = None) -> "Words":
        parts = [Words.verbatim(item) for item in items]
        separator = Words.verbatim(Words.within("between the items of a list", ", ") if between is None else between)
        return _Computed(lambda language: separator.in_language(language).join(p.in_language(language) for p in parts))

    @staticmethod
    def joined(sentences: "Iterable[Words]") -> "Words":
        return Words.listed(sentences, _Computed(lambda language: "" if _is_chinese(language) else " "))

    @staticmethod
    def from_json(stored: "Mapping[str, str] | None") -> "Words":
        return _Computed(lambda language: (stored or {}).get("zh" if _is_chinese(language) else "en", ""))

    def as_json(self) -> dict[str, str]:
        return {"en": self.en, "zh": self.in_language("zh")}

    def in_language(self, language: str) -> str:
        template = self._template
        if _is_chinese(language):
            catalog = chinese_catalog()
            template = catalog.pgettext(self._context, template) if self._context else catalog.gettext(template)
        return template.format_map({name: _Value(value, language) for name, value in self._values.items()})

    @property
    def en(self) -> str:
        return self.in_language("en")

    def __str__(self) -> str:
        return self.en

    def __repr__(self) -> str:
        return f"Words({self.en!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Words) and self.en == other.en

    def __hash__(self) -> int:
        return hash(self.en)

    def __reduce__(self) -> tuple[object, ...]:
        return Words.from_json, (self.as_json(),)


class _Computed(Words):
    __slots__ = ("_text_in",)

    def __init__(self, text_in: "Callable[[str], str]") -> None:
        self._text_in = text_in

    def in_language(self, language: str) -> str:
        return self._text_in(language)


class _Value:
    def __init__(self, value: object, language: str) -> None:
        words = getattr(value, "words", value) if isinstance(value, Exception) else value
        self.value = words.in_language(language) if isinstance(words, Words) else value

    def __repr__(self) -> str:
        return repr(self.value)

    def __format__(self, spec: str) -> str:
        one, counted, many = spec.partition("|")
        return f"{self.value} {one if self.value == 1 else many}" if counted else format(self.value, spec)


def _is_chinese(language: str) -> bool:
    return language.startswith("zh")


def about(subject: object, said: object) -> Words:
    return Words("{subject}: {said}", subject=subject, said=said)


def quoted(value: object, most: int = 40) -> str:
    """Someone's value, short and on one line, for use in a message."""
    text = repr(value)
    return text if len(text) <= most else f"{text[:most]}…"
