"""The speed of the metrics beside scikit-learn's.

Given files of outcomes, `python -m benchmarks.calibration FILE...` also measures recalibration and the certified
threshold on them.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, roc_auc_score

from monitor import metrics
from monitor.certification import certify, cut_at
from monitor.outcome_files import read_outcomes
from monitor.recalibration import held_out
from monitor.record import Record, bin_floor
from monitor.tally import Tally

PAIRS = 1_000_000
SHUFFLES = 200
RESAMPLES = 1000
BUDGETS = (0.05, 0.1, 0.15, 0.2, 0.3)
SIZES = (50, 200, 1000, 5547)


class Certified(NamedTuple):
    broken: float
    coverage: float
    best_coverage: float


def measure() -> list[tuple[str, float, float | None]]:
    random = np.random.default_rng(0)
    distinct = random.beta(5, 2, PAIRS)
    correct = random.random(PAIRS) < distinct**1.5
    rounded = distinct.round(2)
    pairs = list(zip(distinct.tolist(), correct.tolist(), strict=True))
    what = "ECE, Brier score and AUROC of a million pairs / scikit-learn"
    return [
        (f"{what} (distinct values)", _ratio(lambda: Tally.of_columns(distinct, correct), distinct, correct), 1.0),
        (f"{what} (two decimals)", _ratio(lambda: Tally.of_columns(rounded, correct), rounded, correct), 1.0),
        # No target, since only our side pays for turning a list into arrays.
        (f"{what} (ours from a list)", _ratio(lambda: Tally.of_pairs(pairs), distinct, correct), None),
    ]


def _ratio(make_tally: Callable[[], Tally], stated: np.ndarray, correct: np.ndarray) -> float:
    def ours() -> object:
        tally = make_tally()
        return metrics.expected_error(tally), metrics.brier_score(tally), metrics.auroc(tally)

    def theirs() -> object:
        curve = calibration_curve(correct, stated, n_bins=10)
        return curve, brier_score_loss(correct, stated), roc_auc_score(correct, stated)

    return _seconds(ours) / _seconds(theirs)


def _seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def resample_certified(population: Tally, *, budget: float, size: int, runs: int = RESAMPLES) -> Certified:
    """Certify on samples drawn with replacement, and judge each threshold on the whole population."""
    random = np.random.default_rng(0)
    shares = np.concatenate([population.rights, population.wrongs]) / population.n
    cuts = []
    for drawn in random.multinomial(size, shares, runs):
        rights, wrongs = np.split(drawn, 2)
        threshold = certify(Tally(population.levels, rights + wrongs, rights), budget).threshold
        if threshold is not None:
            cuts.append(cut_at(population, threshold))
    hindsight = [cut_at(population, level) for level in population.levels]
    return Certified(
        sum(cut.risk > budget for cut in cuts) / runs,
        sum(cut.coverage for cut in cuts) / runs,
        max((cut.coverage for cut in hindsight if cut.risk <= budget), default=0.0),
    )


def share_slowed(population: Tally, *, decisions: int = 500, runs: int = 100) -> float:
    """Of a well calibrated agent with these confidences, if every decision were a PROCEED and got its outcome."""
    random = np.random.default_rng(0)
    shares, slowed = (population.rights + population.wrongs) / population.n, 0
    for stated in random.choice(population.levels, (runs, decisions), p=shares):
        correct = random.random(decisions) < stated
        for turn, confidence in enumerate(stated):
            earlier = correct[:turn][stated[:turn] >= bin_floor(confidence) - 1e-9]
            slowed += Record(len(earlier), int(earlier.sum())).falls_short_of(confidence)
    return slowed / (runs * decisions)


def tally_in(path: Path) -> Tally:
    with path.open("rb") as file:
        return Tally.of_pairs((outcome.confidence, outcome.correct) for outcome in read_outcomes(file))


def _report_on(path: Path) -> None:
    tally = tally_in(path)
    after = np.array([held.ece_after for seed in range(SHUFFLES) if (held := held_out(tally, seed=seed))])
    print(f"\n{path.name}: ECE {metrics.expected_error(tally):.3f} on {tally.n} outcomes")
    if after.size:
        print(
            f"held-out ECE over {SHUFFLES} shuffles: mean {after.mean():.4f}, worst {after.max():.4f}, "
            f"{(after > 0.03).sum()} above 0.03"
        )
    print(f"a well calibrated agent is slowed by its record in {share_slowed(tally):.2%} of its decisions")
    print("budget  outcomes  broken  coverage  best in hindsight")
    for budget in BUDGETS:
        for size in SIZES:
            broken, coverage, best = resample_certified(tally, budget=budget, size=size)
            print(f"{budget:6.2f}  {size:8}  {broken:6.1%}  {coverage:8.1%}  {best:8.1%}")


if __name__ == "__main__":
    for what, ratio, _target in measure():
        print(f"{ratio:.2f}  {what}")
    for name in sys.argv[1:]:
        _report_on(Path(name))
