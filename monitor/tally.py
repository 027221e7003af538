"""Outcomes counted by level of confidence. Every metric works on this, so none depends on the order of rows."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from monitor.errors import BadInput
from monitor.values import truth, unit_number
from smlearn_base.words import Words, quoted

Floats = NDArray[np.float64]
Counts = NDArray[np.int64]


@dataclass(frozen=True)
class Tally:
    levels: Floats  # distinct and ascending
    counts: Counts
    rights: Counts

    @property
    def n(self) -> int:
        return int(self.counts.sum())

    @property
    def wrongs(self) -> Counts:
        return self.counts - self.rights

    @classmethod
    def of_pairs(cls, pairs: Iterable[Any]) -> "Tally":
        listed = list(pairs)
        # Checking a row at a time is slow, so it is left for unusual types and for naming a bad row.
        if set(map(type, listed)) <= {list, tuple} and set(map(len, listed)) == {2}:
            confidences, corrects = (list(map(itemgetter(column), listed)) for column in (0, 1))
            if set(map(type, confidences)) <= {float, int} and set(map(type, corrects)) <= {bool, int}:
                with suppress(OverflowError):
                    return cls.of_columns(confidences, corrects)
        checked = list(_checked(listed))
        return cls.of_columns([pair[0] for pair in checked], [pair[1] for pair in checked])

    @classmethod
    def of_columns(cls, confidences: ArrayLike, corrects: ArrayLike) -> "Tally":
        stated, outcomes = np.asarray(confidences, dtype=np.float64), np.asarray(corrects)
        if not stated.size:
            raise BadInput(Words("there are no rows"))
        if not ((stated >= 0) & (stated <= 1) & ((outcomes == 0) | (outcomes == 1))).all():
            list(_checked(zip(stated.tolist(), outcomes.tolist(), strict=True)))
            stated = stated.clip(0, 1)
        levels, counts = np.unique(stated, return_counts=True)
        right_levels, right_counts = np.unique(stated[outcomes == 1], return_counts=True)
        rights = np.zeros_like(counts)
        rights[np.searchsorted(levels, right_levels)] = right_counts
        return cls(levels, counts, rights)

    @classmethod
    def of_counts(cls, rows: Iterable[tuple[float, int, int]]) -> "Tally":
        """From (confidence, outcomes, correct ones), in any order; a level may come more than once."""
        stated, counts, rights = np.fromiter(chain.from_iterable(rows), np.float64).reshape(-1, 3).T
        levels, place = np.unique(stated, return_inverse=True)
        return cls(levels, np.bincount(place, counts).astype(np.int64), np.bincount(place, rights).astype(np.int64))

    def halves(self, random: np.random.Generator) -> tuple["Tally", "Tally"]:
        """The outcomes shuffled and cut in two."""
        drawn = random.multivariate_hypergeometric(np.concatenate([self.rights, self.wrongs]), self.n // 2)
        rights, wrongs = np.split(drawn, 2)
        return self._part(rights + wrongs, rights), self._part(self.counts - rights - wrongs, self.rights - rights)

    def _part(self, counts: Counts, rights: Counts) -> "Tally":
        kept = counts > 0
        return Tally(self.levels[kept], counts[kept], rights[kept])


def _checked(pairs: Iterable[object]) -> Iterator[tuple[float, bool]]:
    for row, pair in enumerate(pairs, 1):
        try:
            if not isinstance(pair, list | tuple | np.ndarray) or len(pair) != 2:
                raise BadInput(Words("expected [confidence, correct], not {value}", value=quoted(pair)))
            yield unit_number("confidence", pair[0]), truth("correct", pair[1])
        except BadInput as error:
            raise error.in_row(row) from error
