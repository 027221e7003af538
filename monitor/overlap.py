"""Which rows of a table an earlier table already held.

Two rows can be alike and still be two tasks, so one match proves nothing. Ids prove it, or a moment or day that
both tables hold, or a run of rows in the same order that chance would not give.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

AGREEING_IDS = 0.9  # two models' tables on one benchmark share their ids too, but not their outcomes
RUN_BITS = 20  # beyond what the tables' length explains: chance gives such a run once in a million


class Row(NamedTuple):
    outcome: Hashable  # domain, confidence and whether it was correct
    domain: Hashable
    at: datetime | None
    id: str


def held_already(new: Sequence[Row], earlier: Sequence[Row], *, in_order: bool = True) -> dict[int, int]:
    """Positions in `new`, each with that of the same row in `earlier`. `in_order`: the earlier order is known."""
    same = _by_id(new, earlier)
    if same is None:
        same = _by_time(new, earlier)
        if in_order:
            run = _by_run(new, earlier)
            same = run if len(run) > len(same) else same
    return same


def _by_id(new: Sequence[Row], earlier: Sequence[Row]) -> dict[int, int] | None:
    """None unless both tables have ids. Shared ones that disagree are mere row numbers, and say nothing."""
    if not all(row.id for row in (*new, *earlier)):
        return None
    places = {(row.domain, row.id): place for place, row in enumerate(earlier)}
    if len(places) < len(earlier):
        return None
    pairs = {place: places[key] for place, row in enumerate(new) if (key := (row.domain, row.id)) in places}
    agreeing = {place: other for place, other in pairs.items() if new[place] == earlier[other]}
    return agreeing if len(agreeing) >= AGREEING_IDS * len(pairs) else None


def _by_time(new: Sequence[Row], earlier: Sequence[Row]) -> dict[int, int]:
    """A day counts as exported twice when one table holds all that the other has of it."""
    before = _moments(earlier)
    same: dict[Any, Any] = {}
    for moment, outcomes in _moments(new).items():
        others = before.get(moment, {})
        mine, theirs = (Counter({key: len(places) for key, places in each.items()}) for each in (outcomes, others))
        if mine <= theirs or theirs <= mine:
            for outcome, places in outcomes.items():
                same.update(zip(places, others.get(outcome, ()), strict=False))
    return same


def _moments(rows: Sequence[Row]) -> dict[Hashable, dict[Hashable, list[int]]]:
    moments: dict[Hashable, dict[Hashable, list[int]]] = defaultdict(lambda: defaultdict(list))
    for place, row in enumerate(rows):
        if row.at:
            moments[row.domain, row.at][row.outcome].append(place)
    return moments


def _by_run(new: Sequence[Row], earlier: Sequence[Row]) -> dict[int, int]:
    """One table lies within the other, or goes on from the other's last rows."""
    letters: dict[Hashable, str] = {}
    mine, theirs = (
        "".join(letters.setdefault((row.outcome, row.at), chr(len(letters))) for row in rows) for rows in (new, earlier)
    )
    runs = [
        *((0, start, length) for start, length in _continuations(theirs, mine)),
        *((start, 0, length) for start, length in _continuations(mine, theirs)),
    ]
    here, there, length = max(runs, key=lambda run: run[2], default=(0, 0, 0))
    return {here + step: there + step for step in range(length)}


def _continuations(first: str, second: str) -> Iterator[tuple[int, int]]:
    """Where `second` begins within `first`, and for how many rows the two then agree, to the end of either."""
    opening = _telling_opening(second, first)
    start = first.find(opening) if opening else -1
    while start >= 0:
        if second.startswith(shared := first[start : start + len(second)]):
            yield start, len(shared)
            return
        start = first.find(opening, start + 1)


def _telling_opening(text: str, other: str) -> str:
    """The shortest opening that chance would not put in `other`. Repeats add nothing, as the table may be sorted."""
    counts, total = Counter(text + other), len(text) + len(other)
    bits = -RUN_BITS - math.log2(len(other) or 1)
    for place, letter in enumerate(text):
        if not place or letter != text[place - 1]:
            bits += math.log2(total / counts[letter])
        if bits >= 0:
            return text[: place + 1]
    return ""
