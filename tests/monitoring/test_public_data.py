import json

import pytest

from benchmarks.calibration import resample_certified, share_slowed, tally_in
from monitor.recalibration import held_out

LARGE = ["gpt-4o.csv", "o3.csv", "llama-3.1-8b.csv"]


def _assert_matches(reference, found, right_closed):
    for name in reference.keys() - {"by_domain", "published", "published_reproduces", "where"}:
        figure = right_closed["ece"] if name == "ece10_right_closed" else found[name.removesuffix("10")]
        assert figure == pytest.approx(reference[name], abs=1e-9), name
    for domain, figures in reference.get("by_domain", {}).items():
        _assert_matches(figures, found["by_domain"][domain], right_closed["by_domain"][domain])


@pytest.mark.parametrize("name", [*LARGE, "claude-haiku-4.5.csv", "gpt-5.4-nano.csv", "gemma-2-27b.csv"])
def test_reference_and_published_figures_are_reproduced(shared, run, name):
    reference = json.loads((shared / "calibration/reference.json").read_text())[name]
    found, right_closed = (
        json.loads(run("calibration", shared / "calibration" / name, "--json", "--binning", binning).stdout)
        for binning in ("equal-width", "right-closed")
    )
    _assert_matches(reference, found, right_closed)
    _assert_matches(reference["published"], found, right_closed)


@pytest.mark.parametrize("name", LARGE)
def test_recalibration_brings_held_out_error_to_three_hundredths(shared, name):
    tally = tally_in(shared / "calibration" / name)
    errors = [held_out(tally, seed=seed).ece_after for seed in range(100)]
    # A half of 2,774 outcomes is noisy enough to pass the mark now and then.
    assert sum(error <= 0.03 for error in errors) >= 90


@pytest.mark.parametrize("name", LARGE)
def test_the_certified_threshold_keeps_its_budget(shared, name):
    result = resample_certified(tally_in(shared / "calibration" / name), budget=0.2, size=1000)
    assert result.broken <= 0.1
    assert result.coverage > result.best_coverage / 2


def test_the_record_seldom_slows_a_well_calibrated_agent(shared):
    assert share_slowed(tally_in(shared / "calibration/gpt-4o.csv"), runs=10) < 0.05
