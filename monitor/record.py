"""How often something turned out right, and how sure that share is. Deciding uses it, so it needs no numpy."""

import math
from dataclasses import dataclass

from monitor.values import EDGE_TOLERANCE
from smlearn_base.shares import wilson_interval

BINS = 10
LEAST_OUTCOMES = 5
SLOWING_GAP = 0.2


def bin_floor(confidence: float) -> float:
    return min(BINS - 1, math.floor(BINS * confidence + EDGE_TOLERANCE)) / BINS


@dataclass(frozen=True)
class Record:
    n: int
    rights: int

    @property
    def share(self) -> float:
        return self.rights / self.n

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.rights, self.n)

    def falls_short_of(self, confidence: float, *, by: float = SLOWING_GAP) -> bool:
        """Even the kindest reading of the outcomes is more than `by` below this confidence."""
        return self.n >= LEAST_OUTCOMES and confidence - self.interval[1] > by
