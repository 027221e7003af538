"""How far stated confidence matches what happened."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from monitor.errors import BadInput
from monitor.record import BINS
from monitor.tally import Counts, Floats, Tally
from monitor.values import EDGE_TOLERANCE
from smlearn_base.shares import wilson_interval
from smlearn_base.words import Words, quoted

Binning = Literal["equal-width", "right-closed", "equal-mass"]
MOST_BINS = 1000
NOISE_DRAWS = 1000
# Beyond these digits a sum holds only rounding, which would print 0.3 as 0.29999999999999993.
DIGITS = 14


@dataclass(frozen=True)
class Bin:
    low: float
    high: float
    n: int
    confidence: float
    accuracy: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class NoiseFloor:
    """The ECE of a perfectly calibrated agent with the same confidences: its mean, and what 95% of runs stay under."""

    mean: float
    high: float


def accuracy(tally: Tally) -> float:
    return int(tally.rights.sum()) / tally.n


def mean_confidence(tally: Tally) -> float:
    return float((tally.levels * tally.counts).sum()) / tally.n


def expected_error(tally: Tally, *, bins: int = BINS, binning: Binning = "equal-width") -> float:
    gaps = np.bincount(_bin_numbers(tally, bins, binning), tally.levels * tally.counts - tally.rights)
    return round(float(np.abs(gaps).sum()) / tally.n, DIGITS)


def brier_score(tally: Tally) -> float:
    return float(((1 - tally.levels) ** 2 * tally.rights + tally.levels**2 * tally.wrongs).sum()) / tally.n


def auroc(tally: Tally) -> float | None:
    """The chance that a right answer was given more confidence than a wrong one. A tie counts as a half."""
    wrongs = tally.wrongs
    pairs = int(tally.rights.sum()) * int(wrongs.sum())
    return float((tally.rights * (np.cumsum(wrongs) - wrongs / 2)).sum()) / pairs if pairs else None


def why_no_auroc(tally: Tally) -> Words | None:
    if not tally.wrongs.any():
        return Words("undefined, because every outcome is correct")
    if not tally.rights.any():
        return Words("undefined, because every outcome is wrong")
    return None


def filled_bins(tally: Tally, *, bins: int = BINS, binning: Binning = "equal-width") -> list[Bin]:
    numbers = _bin_numbers(tally, bins, binning)
    filled = []
    for number in np.unique(numbers).tolist():
        inside = slice(*np.searchsorted(numbers, [number, number + 1]))
        part = Tally(tally.levels[inside], tally.counts[inside], tally.rights[inside])
        low, high = part.levels[[0, -1]].tolist() if binning == "equal-mass" else (number / bins, (number + 1) / bins)
        interval = wilson_interval(int(part.rights.sum()), part.n)
        filled.append(Bin(low, high, part.n, mean_confidence(part), accuracy(part), interval))
    return filled


def noise_floor(tally: Tally, *, bins: int = BINS, binning: Binning = "equal-width") -> NoiseFloor:
    numbers = _bin_numbers(tally, bins, binning)
    # Levels within a hundredth of each other are drawn together, so the cost does not grow with the data.
    cells = np.flatnonzero(np.diff(numbers + np.floor(tally.levels * 100), prepend=-1))
    counts = np.add.reduceat(tally.counts, cells)
    expected: Floats = np.add.reduceat(tally.levels * tally.counts, cells)
    drawn = np.random.default_rng(0).binomial(counts, np.minimum(expected / counts, 1), (NOISE_DRAWS, len(cells)))
    gaps = np.add.reduceat(drawn - expected, np.flatnonzero(np.diff(numbers[cells], prepend=-1)), axis=1)
    errors = np.abs(gaps).sum(axis=1) / tally.n
    return NoiseFloor(float(errors.mean()), float(np.quantile(errors, 0.95)))


def _bin_numbers(tally: Tally, bins: int, binning: Binning) -> Counts:
    if not isinstance(bins, int) or not 1 <= bins <= MOST_BINS:
        raise BadInput(Words("bins must be a whole number from 1 to {most}", most=MOST_BINS))
    if binning == "equal-width":
        numbers = np.floor(bins * tally.levels + EDGE_TOLERANCE)
    elif binning == "right-closed":
        numbers = np.ceil(bins * tally.levels - EDGE_TOLERANCE) - 1
    elif binning == "equal-mass":
        # Equal confidences stay together, in the bin of their middle rank.
        numbers = np.floor(bins * (np.cumsum(tally.counts) - tally.counts / 2) / tally.n)
    else:
        raise BadInput(
            Words(
                "binning must be one of {kinds}, not {value}",
                kinds=", ".join(get_args(Binning)),
                value=quoted(binning),
            )
        )
    return np.clip(numbers, 0, bins - 1).astype(np.int64)
