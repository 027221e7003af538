"""Whether two wordings are one instruction. Ids, dates and twins all ask here."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from typing import Generic, TypeVar

from learning.workspace.markdown import LIST_MARKER

LEAST_SHARED = 0.7  # of their words, for a rewording
FEWEST_WORDS_WITHIN = 4  # for a sentence to live on inside a longer one
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")
_CODE = re.compile(r"`([^`]+)`")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|s|e)$")
_DOUBLED = re.compile(r"(?<=([a-z]))\1$")
_REFUSES = re.compile(r"\b(?:never|not|no|avoid|cannot)\b|n['’]t\b|[不别勿]|禁止")
_WAIVES = re.compile(r"\b(?:skip|stop|optional|unnecessary|may|allowed|fine|forbidden|banned)\b|跳过|可以|无需")

Key = TypeVar("Key")


def id_of(text: str) -> str:
    """The id that a new instruction gets."""
    return f"N-{sha256(' '.join(text.replace('**', '').split()).encode()).hexdigest()[:6].upper()}"


def wording_mark(code: str, text: str) -> str:
    """Tells whether a judge has been asked about these very words."""
    return sha256(f"{code} {text}".encode()).hexdigest()[:12]


def without_marker(line: str) -> str:
    return line[marker.end() :] if (marker := LIST_MARKER.match(line)) else line


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def gist(text: str) -> str:
    """Its words alone, so that punctuation, emphasis, case and the spelling of accents make no difference."""
    return " ".join(_WORD.findall(_folded(text)))


@dataclass(frozen=True)
class _Wording:
    gist: str
    words: frozenset[str]
    code: frozenset[str]
    refuses: bool


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    """The same for "commit", "commits" and "committing"."""
    return _DOUBLED.sub("", _ENDING.sub("", word))


@lru_cache(maxsize=8192)
def _wording(text: str) -> _Wording:
    words = gist(text)
    code = frozenset(" ".join(span.split()) for span in _CODE.findall(unicodedata.normalize("NFKC", text)))
    opening = re.split(
        r"[.;:,!(。；：，]\s|[。；：，]| [—-] ", _folded(_CODE.sub("", text)).replace("*", ""), maxsplit=1
    )[0]
    return _Wording(words, frozenset(map(_stem, words.split())), code, bool(_REFUSES.search(opening)))


def likeness(one: str, other: str) -> float:
    """From 0.7 to 1 for a rewording, and otherwise 0. To turn a demand round, or name other code, makes a new one."""
    a, b = _wording(one), _wording(other)
    lost, gained = a.code - b.code, b.code - a.code
    if a.refuses != b.refuses or (lost and gained and len(a.code & b.code) < len(lost)) or not a.words:
        return 0
    if a.gist == b.gist:
        return 1
    shared = 2 * len(a.words & b.words) / (len(a.words) + len(b.words))
    if shared >= LEAST_SHARED:
        return min(shared, 0.99)
    shorter, longer = sorted((a, b), key=lambda wording: len(wording.gist))
    is_within = len(shorter.words) >= FEWEST_WORDS_WITHIN and f" {shorter.gist} " in f" {longer.gist} "
    return LEAST_SHARED if is_within else 0


def name_the_same(one: str, other: str) -> bool:
    """Both name the very same commands or paths, and nothing suggests that one turns the other round."""
    a, b = _wording(one), _wording(other)
    waives = {bool(_WAIVES.search(_folded(_CODE.sub("", text)))) for text in (one, other)}
    return bool(a.code) and a.code == b.code and a.refuses == b.refuses and len(waives) == 1


class Wordings(Generic[Key]):
    """Texts, indexed by their words so that a search does not compare with them all."""

    def __init__(self, texts: Iterable[tuple[Key, str]]) -> None:
        self.texts = list(texts)
        self._holding: dict[str, list[int]] = defaultdict(list)
        for place, (_, text) in enumerate(self.texts):
            for word in _wording(text).words:
                self._holding[word].append(place)

    def like(self, text: str) -> list[tuple[float, Key]]:
        """The rewordings of it, the closest first."""
        words = _wording(text).words
        shared = Counter(place for word in words for place in self._holding.get(word, ()))
        least = min(len(words) / 2, FEWEST_WORDS_WITHIN)
        scored = [(likeness(text, self.texts[place][1]), place) for place in sorted(shared) if shared[place] >= least]
        return [(score, self.texts[place][0]) for score, place in sorted(scored, key=lambda one: -one[0]) if score]

    def quoted_by(self, quotation: str) -> Key | None:
        """The text that a judge meant, which may have quoted a part of it or set words of its own around it."""
        if closest := self.like(quotation):
            return closest[0][1]
        said = f" {gist(quotation)} "
        gists = [(key, f" {_wording(text).gist} ") for key, text in self.texts]
        within = [(len(words), key) for key, words in gists if words in said and words.count(" ") > 2]
        if within:
            return max(within, key=lambda one: one[0])[1]
        return next((key for key, words in gists if said in words), None) if said.strip() else None
