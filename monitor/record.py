"""How often something turned out right, and how sure that share is. Deciding uses it, so it needs no numpy."""

import math
from dataclasses import dataclass

from monitor.values import EDGE_TOLERANCE

BINS = 10
Z_95 = 1.959963984540054
LEAST_OUTCOMES = 5
SLOWING_GAP = 0.2


def wilson_interval(hits: int, n: int) -> tuple[float, float]:
    """The 95% interval of a share. Unlike the normal one it keeps a width at 0 and 1, where small bins often lie."""
    centre = (hits + Z_95**2 / 2) / (n + Z_95**2)
    reach = Z_95 * (hits * (n - hits) / n + Z_95**2 / 4) ** 0.5 / (n + Z_95**2)
    return (centre - reach if hits else 0.0), (centre + reach if hits < n else 1.0)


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
