"""Finds given sentences wherever they are quoted, however the quotation is spaced, escaped, cased or cut short."""

import json
import os
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

from smlearn_base.digests import digest_of

FORGOTTEN = "[forgotten]"
FORGOTTEN_BRIEFLY = "-"  # where the bytes that it replaces leave no room
SHORTEST_BYTES = 6  # a shorter sentence is found only where it is the whole text
DISTINCT_BYTES = 18  # about four words, or six Chinese characters: fewer may stand anywhere by chance
_KEY_LETTERS = 8
_LONG_PREFIX = 60  # so much of a sentence's beginning is a quotation even without an ellipsis
_NOT_LETTERS = re.compile(r"[\W_]+")
_LETTER = re.compile(r"[^\W_]")
_WORD = re.compile(r"[A-Za-z0-9]+|[^\W_]")
_WITHIN_WORD = re.compile(r"(?<=[A-Za-z0-9])(?<!\\[nrt])(?<!\\u[0-9a-f]{4})[A-Za-z0-9]")
_CLAUSE_END = re.compile(r"[\n，。；：！？|]|[,.;:!?]\s|\s[-–—]+\s")
_A_NAME = re.compile(r"[\w./:~+-]+", re.ASCII)
# By the name of a column or of a key in JSON. Ids are never quotations, and a few words are never taken for a name.
_IDS = frozenset(("id", "ids", "kind", "status", "gate", "layer", "events", "sessions", "retire_reason", "session"))
_IDS |= {"person", "actor", "code", "key", "ts"}
_NAMES = frozenset(("target", "scene", "scenes", "section", "place_name", "sector"))
_PROSE = frozenset(("", "text", "raw", "norm", "intent", "given_intent", "phrase", "aliases", "rule", "fingerprint"))

Mark = tuple[int, str]


def letters_of(text: str) -> str:
    """One small letter or digit for each in the text. İ alone would become two."""
    return _NOT_LETTERS.sub("", text).replace("İ", "i").lower().replace("ς", "σ")


def is_distinct(sentence: str) -> bool:
    return len(letters_of(sentence).encode()) >= DISTINCT_BYTES


def clauses_of(sentences: Iterable[str]) -> list[str]:
    """The parts of them that would be known again if they were quoted alone."""
    parts = (_CLAUSE_END.split(sentence) for sentence in sentences)
    return list(dict.fromkeys(part for several in parts if len(several) > 1 for part in several if is_distinct(part)))


def trimmed(sentences: Iterable[str]) -> Iterator[str]:
    """Each without up to four words at either end, as an agent repeats "please always do X" as "do X"."""
    for sentence in sentences:
        words = list(_WORD.finditer(sentence))
        for first, last in product(words[:5], words[-5:]):
            if is_distinct(part := sentence[first.start() : last.end()]):
                yield part


def texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)


def mark_of(sentence: str) -> Mark:
    """Lets a machine that has the sentence find it, and tells none that has not."""
    letters = letters_of(sentence)
    return len(letters), digest_of(letters)[:12]


def marked_in(text: str, marks: Iterable[Mark]) -> set[str]:
    """The sentences in the text that have these marks."""
    wanted = {(size, digest) for size, digest in marks}
    sizes, letters = {size for size, _ in wanted}, letters_of(text)
    places = [letter.start() for letter in _LETTER.finditer(text)]
    starts = [at for at, place in enumerate(places) if not _WITHIN_WORD.match(text, place)]
    ends = {*starts, len(letters)}
    return {
        text[places[at] : places[at + size - 1] + 1]
        for at in starts
        for size in sizes
        if size and at + size in ends and (size, digest_of(letters[at : at + size])[:12]) in wanted
    }


class Quotations:
    def __init__(self, sentences: Iterable[str], *, keep: Iterable[str] = ()) -> None:
        """Where a sentence stands within one of the `keep` texts, it is that text which is quoted, and it stays."""
        self._whole = set(_spellings(sentences))
        self._kept: set[str] = set()
        self._index()
        self._kept = set(_spellings([text for text in keep if self.occur_in(text)]))
        if self._kept:
            self._index()

    def _index(self) -> None:
        self._known = {one for one in self._whole | self._kept if len(one.encode()) >= SHORTEST_BYTES}
        self._too_short = self._whole - self._known
        self._sorted = sorted(self._known)
        self._openings = {one[:_KEY_LETTERS] for one in self._known}
        self._opening_sizes = set(map(len, self._openings))

    def __bool__(self) -> bool:
        return bool(self._whole)

    def may_occur_in(self, texts: Iterable[str]) -> bool:
        """A quick look, which may say yes in vain."""
        texts = list(texts)
        if self._too_short and any(letters_of(text) in self._too_short for text in texts if len(text) < 40):
            return True
        letters, openings = letters_of(" ".join(texts)), self._openings
        if len(openings) <= 100:
            return any(opening in letters for opening in openings)
        return any(letters[at : at + size] in openings for size in self._opening_sizes for at in range(len(letters)))

    def occur_in(self, value: object, name: str = "") -> bool:
        return self.erased(value, name=name) != value

    def held_by(self, text: str) -> set[str]:
        """The letters of every sentence that stands whole in the text, also inside another."""
        letters = letters_of(text)
        held = {letters} & self._whole
        for at, _ in self._starts(text, letters):
            held.update(self._whole_ones_at(at, letters))
        return held

    def erased(self, value: Any, instead: str = FORGOTTEN, *, name: str = "") -> Any:
        """A text, or any JSON value, with `instead` for each quotation. `name` is that of its column or key."""
        if isinstance(value, dict):
            return {key: self.erased(each, instead, name=key) for key, each in value.items()}
        if isinstance(value, list):
            return [self.erased(each, instead, name=name) for each in value]
        if isinstance(value, str) and name not in _IDS:
            is_a_name = name in _NAMES or (name not in _PROSE and bool(_A_NAME.fullmatch(value)))
            for start, end in reversed(list(self.spans(value))):
                if not is_a_name or is_distinct(value[start:end]):
                    value = value[:start] + instead + value[end:]
        return value

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        letters = letters_of(text)
        if letters in self._kept:
            return
        if letters in self._whole:
            yield 0, len(text)
            return
        done = 0
        for at, places in self._starts(text, letters):
            if at >= done:
                length, is_kept = self._longest_at(at, letters, text, places)
                if length and not is_kept:
                    start = places[at]
                    yield start - (text[start - 1 : start + 1] == "\\u"), places[at + length - 1] + 1
                done = at + length

    def _starts(self, text: str, letters: str) -> Iterator[tuple[int, list[int]]]:
        """The letters at which a sentence may begin, each with the places of all letters in the text."""
        openings = self._openings
        if len(openings) <= 100 and not any(opening in letters for opening in openings):
            return
        found = {
            at for size in self._opening_sizes for at in range(len(letters)) if letters[at : at + size] in openings
        }
        places = [letter.start() for letter in _LETTER.finditer(text)] if found else []
        yield from ((at, places) for at in sorted(found) if not _WITHIN_WORD.match(text, places[at]))

    def _whole_ones_at(self, at: int, letters: str) -> Iterator[str]:
        """Longest first. Halving a sorted list keeps this quick where thousands of sentences open alike."""
        rest = letters[at:]
        while rest and (before := bisect_right(self._sorted, rest)):
            nearest = self._sorted[before - 1]
            if rest.startswith(nearest):
                yield nearest
                rest = nearest[:-1]
            else:
                rest = _shared_opening(rest, nearest)

    def _longest_at(self, at: int, letters: str, text: str, places: list[int]) -> tuple[int, bool]:
        found = [(0, False)]
        for sentence in self._whole_ones_at(at, letters):
            if not _WITHIN_WORD.match(text, places[at + len(sentence) - 1] + 1):
                found.append((len(sentence), sentence in self._kept))
                break
        after = bisect_right(self._sorted, letters[at:])
        for sentence in self._sorted[max(after - 1, 0) : after + 1]:
            shared = len(_shared_opening(sentence, letters[at : at + len(sentence)]))
            end = places[at + shared - 1] + 1
            if _KEY_LETTERS <= shared < len(sentence) and (shared >= _LONG_PREFIX or "…" in text[end : end + 3]):
                found.append((shared, sentence in self._kept))
        return max(found, key=lambda one: one[0])


def _spellings(sentences: Iterable[str]) -> Iterator[str]:
    for sentence in sentences:
        is_plain = sentence.isascii() and sentence.isprintable()  # so JSON escapes no letter into it
        yield from filter(None, map(letters_of, [sentence] if is_plain else [sentence, json.dumps(sentence)]))


def _shared_opening(one: str, other: str) -> str:
    return os.path.commonprefix([one, other])  # noqa: RUF071
