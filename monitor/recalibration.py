"""Isotonic recalibration: a rising map from stated confidence to the accuracy that went with it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from monitor.metrics import BINS, Binning, expected_error
from monitor.tally import Tally

# With fewer, the map mostly follows noise.
LEAST_OUTCOMES = 100
Knots = Sequence[Sequence[float]]


@dataclass(frozen=True)
class HeldOut:
    """ECE on the half of the outcomes that the map did not see."""

    n: int
    ece_before: float
    ece_after: float


def fit(tally: Tally) -> list[list[float]]:
    """The corners of the map, as [stated, recalibrated]."""
    from scipy.optimize import isotonic_regression

    fitted = isotonic_regression(tally.rights / tally.counts, weights=tally.counts)
    corners = np.union1d(fitted.blocks[:-1], fitted.blocks[1:] - 1)
    return np.column_stack([tally.levels[corners], fitted.x[corners]]).tolist()


def fit_if_it_helps(tally: Tally) -> list[list[float]]:
    """On an agent that is calibrated already, a fitted map only adds noise, so its confidence is kept as stated."""
    judged = held_out(tally)
    return fit(tally) if judged and judged.ece_after < judged.ece_before else [[0.0, 0.0], [1.0, 1.0]]


def recalibrate(knots: Knots, confidence: float) -> float:
    return float(np.interp(confidence, *np.transpose(knots)))


def held_out(tally: Tally, *, bins: int = BINS, binning: Binning = "equal-width", seed: int = 0) -> HeldOut | None:
    if tally.n < LEAST_OUTCOMES:
        return None
    seen, unseen = tally.halves(np.random.default_rng(seed))
    mapped = np.interp(unseen.levels, *np.transpose(fit(seen)))
    after = Tally.of_counts(zip(mapped, unseen.counts, unseen.rights, strict=True))
    return HeldOut(
        unseen.n,
        expected_error(unseen, bins=bins, binning=binning),
        expected_error(after, bins=bins, binning=binning),
    )
