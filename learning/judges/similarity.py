"""How alike two sentences are in their letters, and whether they plainly pull apart. Neither is meaning."""

import functools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from learning.judges.wording import Wording, wording_of

# One or two letters of an alphabet say little, while one ideograph is nearly a word.
LETTER_WEIGHTS = (0.2, 0.5, 1.0)
FIRST_IDEOGRAPH = 0x3040
_SAME_TOPIC = 0.3
_SAME_SENTENCE = 0.6
_JOINING = wording_of("before after when while until once each every all").terms


def similarity(a: str, b: str) -> float:
    """From 0 to 1: the cosine of character 1- to 3-grams, filler words aside. It depends on no other sentence."""
    first, second = _grams(wording_of(a).content), _grams(wording_of(b).content)
    return min(1.0, sum(first[gram] * second[gram] for gram in sorted(first.keys() & second.keys())))


def opposes(a: str, b: str) -> bool:
    """One refuses what the other wants, or they are one sentence but for a number or a pair of opposites."""
    first, second = wording_of(a), wording_of(b)
    for refusal, shared in _disputes(first, second):
        terms, wanted = tuple(term for term in refusal if term not in _JOINING), shared - _JOINING
        if not terms or _only_removes(terms, first, second) or _only_removes(terms, second, first):
            continue
        # One common word in passing is a coincidence: the dispute must be much of a sentence, or they must be alike.
        central = 3 * len(wanted) >= min(len(first.terms), len(second.terms)) or similarity(a, b) >= _SAME_TOPIC
        if terms[0] in wanted and 2 * len(wanted) > len(set(terms)) and central:
            return True
    return _values_differ(first, second) and similarity(a, b) >= _SAME_SENTENCE


def stay_apart(first: Wording, second: Wording) -> bool:
    """Any sign of disagreement. Keeping two sentences apart costs little, so this asks for less than `opposes`."""
    return _values_differ(first, second) or bool((first.refused or second.refused) and _disputes(first, second))


def most_related_first(texts: Sequence[str], topics: Sequence[str]) -> list[int]:
    """Indexes of `texts`: each topic's best match, then each one's second best, and so on. Later ones win ties."""
    holders = defaultdict(list)
    for index, text in enumerate(texts):
        for term in wording_of(text).terms:
            holders[term].append(index)
    places = [len(texts)] * len(texts)
    for topic in topics:
        scores: dict[int, float] = defaultdict(float)
        for term in sorted(wording_of(topic).terms & holders.keys()):
            rarity = math.log(1 + len(texts) / len(holders[term]))
            for index in holders[term]:
                scores[index] += rarity
        for place, index in enumerate(sorted(scores, key=lambda index: (-scores[index], -index))):
            places[index] = min(places[index], place)
    return sorted(range(len(texts)), key=lambda index: (places[index], -index))


def _only_removes(terms: Sequence[str], remover: Wording, other: Wording) -> bool:
    """Deleting a thing opposes adding or keeping it, and nothing else that is done with it while it exists."""
    return terms[0] in remover.removed and other.added.isdisjoint(terms) and not other.wanted <= remover.terms


def _values_differ(first: Wording, second: Wording) -> bool:
    numbers_differ = bool(first.numbers and second.numbers and first.numbers != second.numbers)
    return numbers_differ or any(-pole in second.poles for pole in first.poles)


def _disputes(first: Wording, second: Wording) -> list[tuple[tuple[str, ...], frozenset[str]]]:
    """Each refusal of one sentence that the other does not share, with the terms of it that the other wants."""
    found = []
    for refuser, other in ((first, second), (second, first)):
        for refusal in refuser.refused:
            terms = tuple(term for term in refusal if term not in refuser.wanted)
            shared = any(terms[0] in theirs for theirs in other.refused) if terms else True
            if not shared and (wanted := other.wanted.intersection(terms)):
                found.append((terms, wanted))
    return found


@functools.lru_cache(maxsize=2_048)
def _grams(content: str) -> dict[str, float]:
    padded = f" {content} "
    counts = Counter(padded[start : start + size] for size in (1, 2, 3) for start in range(len(padded) - size + 1))
    weights = {
        gram: (1 + math.log(count)) * (1.0 if ord(max(gram)) >= FIRST_IDEOGRAPH else LETTER_WEIGHTS[len(gram) - 1])
        for gram, count in counts.items()
        if gram.strip()
    }
    length = math.hypot(*weights.values())
    return {gram: weight / length for gram, weight in weights.items()}
