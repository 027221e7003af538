import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.calibration import calibration_curve
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import brier_score_loss, roc_auc_score

from monitor import BadInput, calibration_error, metrics, recalibration
from monitor.report import summarise
from monitor.tally import Tally

confidences = st.one_of(st.integers(0, 20).map(lambda n: n / 20), st.integers(0, 10**6).map(lambda n: n / 10**6))
pair_lists = st.lists(st.tuples(confidences, st.booleans()), min_size=1, max_size=40)
quick = settings(max_examples=40)


@quick
@given(pair_lists)
def test_brier_score_and_auroc_agree_with_scikit_learn(pairs):
    stated, correct = zip(*pairs, strict=True)
    tally = Tally.of_pairs(pairs)
    assert metrics.brier_score(tally) == pytest.approx(brier_score_loss(correct, stated, pos_label=True), abs=1e-12)
    expected = pytest.approx(roc_auc_score(correct, stated), abs=1e-12) if len(set(correct)) == 2 else None
    assert metrics.auroc(tally) == expected


@quick
@given(pair_lists)
def test_right_closed_bins_agree_with_scikit_learn(pairs):
    stated, correct = zip(*pairs, strict=True)
    # Eighths are exact in binary, so scikit-learn's edges need no tolerance.
    accuracies, means = calibration_curve(correct, stated, n_bins=8, pos_label=True)
    summary = summarise(Tally.of_pairs(pairs), bins=8, binning="right-closed")
    gaps = abs(accuracies - means)
    assert [one.accuracy for one in summary.bins] == pytest.approx(accuracies)
    assert summary.ece == pytest.approx(np.average(gaps, weights=[one.n for one in summary.bins]))
    assert summary.mce == pytest.approx(gaps.max())


@quick
@given(pair_lists, confidences)
def test_recalibration_agrees_with_scikit_learn(pairs, asked):
    theirs = IsotonicRegression(out_of_bounds="clip").fit(*np.array(pairs, dtype=float).T)
    ours = recalibration.recalibrate(recalibration.fit(Tally.of_pairs(pairs)), asked)
    assert ours == pytest.approx(theirs.predict([asked])[0])


@pytest.mark.parametrize(
    ("binning", "lows"), [("equal-width", [0, 0.3, 0.7, 0.9]), ("right-closed", [0, 0.2, 0.6, 0.9])]
)
def test_confidences_on_an_edge_have_one_bin(binning, lows):
    tally = Tally.of_pairs([(0, False), (0.3, False), (0.1 + 0.2, True), (0.7, True), (1, True)])
    assert [one.low for one in metrics.filled_bins(tally, binning=binning)] == lows


def test_equal_mass_bins_are_even_and_keep_ties_together():
    spread = Tally.of_pairs([((n / 100) ** 3, True) for n in range(100)])
    assert [one.n for one in metrics.filled_bins(spread, binning="equal-mass")] == [10] * 10
    assert calibration_error([(0.5, True)] * 10 + [(0.5, False)] * 10, binning="equal-mass") == 0


@pytest.mark.parametrize("binning", ["equal-width", "right-closed", "equal-mass"])
@pytest.mark.parametrize(
    ("pairs", "auroc", "reason"),
    [
        ([(1, True)], None, "undefined, because every outcome is correct"),
        ([(0, False)] * 200, None, "undefined, because every outcome is wrong"),
        ([(0.7, True), (0.7, False)] * 60, 0.5, None),
    ],
)
def test_degenerate_outcomes_never_give_nan(pairs, auroc, reason, binning):
    figures = summarise(Tally.of_pairs(pairs), binning=binning).as_json()
    json.dumps(figures, allow_nan=False)
    assert (figures["auroc"], figures["auroc_reason"]) == (auroc, reason)


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [
        ([], "there are no rows"),
        ([(0.5, True), (math.nan, True)], "row 2: confidence"),
        ([(85, True)], "row 1: confidence"),
        ([(10**400, True)], "row 1: confidence"),
        ([(True, 0.5)], "row 1: confidence"),
        ([(0.5, 2)], "row 1: correct"),
        ([(0.5, 10**400)], "row 1: correct"),
        ([(0.5, "false")], "row 1: correct"),
        ([(0.5, True), 0.5], "row 2: expected"),
    ],
)
def test_a_bad_pair_is_named_by_its_row(pairs, cause):
    with pytest.raises(BadInput, match=cause):
        calibration_error(pairs)


def test_numpy_values_are_taken():
    assert calibration_error(zip(np.float32([0.25, 0.75]), np.array([False, True]), strict=True)) == 0.25


def test_intervals_are_wilsons():
    from scipy.stats import binomtest

    for hits, n in [(0, 1), (3, 10), (10, 10), (480, 500)]:
        assert metrics.wilson_interval(hits, n) == pytest.approx(binomtest(hits, n).proportion_ci(method="wilson"))


def test_the_noise_floor_is_what_calibrated_agents_show():
    random = np.random.default_rng(1)
    stated = random.beta(4, 2, 300)
    errors = [metrics.expected_error(Tally.of_columns(stated, random.random(300) < stated)) for _ in range(500)]
    floor = metrics.noise_floor(Tally.of_columns(stated, np.ones(300)))
    assert (floor.mean, floor.high) == pytest.approx((np.mean(errors), np.quantile(errors, 0.95)), rel=0.08)


@pytest.mark.parametrize(
    ("levels", "reading"),
    [
        ([(0.9, 3, 2)], "The error is no more than chance"),
        ([(0.9, 300, 200)], "Overconfident"),
        ([(0.4, 300, 200)], "Underconfident"),
        ([(0.9, 300, 150), (0.1, 300, 150)], "Miscalibrated both ways"),
    ],
)
def test_the_reading_allows_for_the_sample_size(levels, reading):
    assert str(summarise(Tally.of_counts(levels)).reading).startswith(reading)


def test_recalibration_is_judged_on_outcomes_that_it_did_not_see():
    random = np.random.default_rng(2)
    stated = random.random(400)
    held = recalibration.held_out(Tally.of_columns(stated, random.random(400) < stated**3))
    # On the outcomes that it was fitted to, an isotonic map has no error at all.
    assert held.n == 200
    assert 0.01 < held.ece_after < held.ece_before / 2
