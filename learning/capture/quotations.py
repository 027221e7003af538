"""Finds given sentences wherever they are quoted, however the quotation is spaced, escaped, cased or cut short."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

FORGOTTEN = "[forgotten]"
FORGOTTEN_BRIEFLY = "-"  # where the bytes that it replaces leave no room
SHORTEST_BYTES = 6  # a shorter sentence is found only where it is the whole text
_KEY_LETTERS = 8
_LONG_PREFIX = 60  # so much of a sentence's beginning is a quotation even without an ellipsis
_NOT_LETTERS = re.compile(r"[\W_]+")
_LETTER = re.compile(r"[^\W_]")
_WITHIN_WORD = re.compile(r"(?<=[A-Za-z0-9])(?<!\\[nrt])(?<!\\u[0-9a-f]{4})[A-Za-z0-9]")
_STRUCTURE = frozenset(("id", "ids", "kind", "status", "gate", "layer", "events", "sessions", "retire_reason"))


def letters_of(text: str) -> str:
    """One small letter or digit for each in the text. İ alone would become two."""
    return _NOT_LETTERS.sub("", text).replace("İ", "i").lower().replace("ς", "σ")


class Quotations:
    def __init__(self, sentences: Iterable[str]) -> None:
        self._whole: set[str] = set()
        self._by_opening: dict[str, list[str]] = defaultdict(list)
        for sentence in sentences:
            for spelling in (sentence, json.dumps(sentence)):
                if (letters := letters_of(spelling)) and letters not in self._whole:
                    self._whole.add(letters)
                    if len(letters.encode()) >= SHORTEST_BYTES:
                        self._by_opening[letters[:_KEY_LETTERS]].append(letters)
        self._opening_sizes = {len(opening) for opening in self._by_opening}

    def occur_in(self, value: object) -> bool:
        return self.erased(value) != value

    def erased(self, value: Any, instead: str = FORGOTTEN) -> Any:
        """A text, or any JSON value, with `instead` for each quotation."""
        if isinstance(value, dict):
            kept = {key for key in _STRUCTURE & value.keys() if not isinstance(value[key], dict)}
            return {key: each if key in kept else self.erased(each, instead) for key, each in value.items()}
        if isinstance(value, list):
            return [self.erased(each, instead) for each in value]
        if isinstance(value, str):
            for start, end in reversed(list(self.spans(value))):
                value = value[:start] + instead + value[end:]
        return value

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        letters = letters_of(text)
        if letters in self._whole:
            yield 0, len(text)
            return
        if len(self._by_opening) < 50 and not any(opening in letters for opening in self._by_opening):
            return
        places = [letter.start() for letter in _LETTER.finditer(text)]
        at = 0
        while at < len(letters):
            length = 0 if _WITHIN_WORD.match(text, places[at]) else self._longest_at(at, letters, text, places)
            if length:
                start = places[at]
                yield start - (text[start - 1 : start + 1] == "\\u"), places[at + length - 1] + 1
            at += length or 1

    def _longest_at(self, at: int, letters: str, text: str, places: list[int]) -> int:
        longest = 0
        for size in self._opening_sizes:
            for sentence in self._by_opening.get(letters[at : at + size], ()):
                shared = len(os.path.commonprefix([sentence, letters[at : at + len(sentence)]]))  # noqa: RUF071
                after = places[at + shared - 1] + 1
                is_cut = shared >= _LONG_PREFIX or "…" in text[after : after + 3]
                if is_cut or (shared == len(sentence) and not _WITHIN_WORD.match(text, after)):
                    longest = max(longest, shared)
        return longest
