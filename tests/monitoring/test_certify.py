import pytest

from benchmarks.calibration import resample_certified
from monitor import BadInput
from monitor.certification import certify
from monitor.models import Domain, ThresholdChange
from monitor.services import (
    certification_start,
    certification_stop,
    decision_log,
    import_remove,
    outcome_report,
    tuning_lines,
)
from monitor.tally import Tally
from tests.monitoring.samples import CALM, import_levels

SURE_AND_SHAKY = ((0.9, 60, 0), (0.6, 20, 20))


def verdict_at(confidence):
    return decision_log(CALM | {"confidence": confidence, "domain": "sql"})["verdict"]


@pytest.mark.parametrize(("n", "threshold"), [(49, None), (50, 0)])
def test_fifty_outcomes_are_needed(n, threshold):
    assert certify(Tally.of_counts([(1, n, n)]), 0.2).threshold == threshold


@pytest.mark.parametrize(("n", "threshold"), [(42, None), (43, 0.85)])
def test_a_level_passes_within_a_ninth_of_delta(n, threshold):
    # 0.9**42 is just above 0.1 / 9, and 0.9**43 just below.
    assert certify(Tally.of_counts([(0.85, n, n), (0.8, 20, 0)]), 0.1).threshold == threshold


@pytest.mark.parametrize(("top", "threshold"), [(0.99, 0.95), (0.95, None)])
def test_a_passed_level_hands_on_its_allowance(top, threshold):
    # One error in 60 has probability 0.0138: between one allowance and two.
    assert certify(Tally.of_counts([(top, 59, 59), (0.95, 1, 0), (0.9, 30, 0)]), 0.1).threshold == threshold


def test_a_failed_level_hands_on_nothing():
    levels = [(0.99, 45, 45), (0.95, 1, 0), (0.9, 14, 14), (0.85, 30, 0)]
    assert certify(Tally.of_counts(levels), 0.1).threshold == 0.99


def test_the_guarantee_holds_when_every_level_is_just_over_budget():
    population = Tally.of_counts([(level, 1000, 899) for level in (0.99, 0.95, 0.9, 0.85, 0.8, 0.7, 0.6, 0.5, 0.1)])
    assert 0 < resample_certified(population, budget=0.1, size=900).broken <= 0.1


@pytest.mark.parametrize("budget", [0, 1, 10, float("nan")])
def test_a_budget_lies_between_nothing_and_everything(db, budget):
    with pytest.raises(BadInput, match="budget"):
        certification_start("sql", budget=budget, actor="person")
    assert not Domain.objects.exists()


def test_nothing_is_gated_until_the_domain_opts_in(db):
    import_levels(*SURE_AND_SHAKY)
    assert verdict_at(0.6) == "PROCEED"
    certification_start("sql", budget=0.1, actor="person")
    assert (verdict_at(0.69), verdict_at(0.7)) == ("SEEK_HELP", "PROCEED")
    assert "lets through 60% of tasks" in decision_log({"domain": "sql"})["certificate"]
    assert tuning_lines() == ['In the domain "sql", ask for help when confidence is below 0.7.']


def test_switching_off_lifts_the_gate(db):
    import_levels(*SURE_AND_SHAKY)
    certification_start("sql", budget=0.1, actor="person")
    certification_stop("sql", actor="person")
    assert (verdict_at(0.6), tuning_lines()) == ("PROCEED", [])


def test_when_none_can_be_certified_decisions_say_so(db):
    import_levels((0.9, 30, 30))
    certification_start("sql", budget=0.1, actor="person")
    assert decision_log(CALM | {"domain": "sql"})["certificate"].startswith("No threshold can be certified")


def test_the_fiftieth_outcome_certifies(db):
    certification_start("sql", budget=0.1, actor="person")
    import_levels((0.9, 49, 0))
    assert Domain.objects.get().certified_threshold is None
    outcome_report(decision_log(CALM | {"domain": "sql"})["id"], correct=True)
    assert Domain.objects.get().certified_threshold == 0


def test_it_is_certified_again_only_when_outcomes_have_doubled(db):
    import_levels(*SURE_AND_SHAKY)
    certification_start("sql", budget=0.1, actor="person")
    import_levels((0.9, 49, 50))
    certification_stop("sql", actor="person")
    assert certification_start("sql", budget=0.1, actor="person").certified_threshold == 0.7
    import_levels((0.9, 1, 0))
    assert Domain.objects.get().certified_threshold is None
    assert ThresholdChange.objects.latest("pk").kind == "uncertifiable"


def test_a_new_budget_gets_its_own_certificate(db):
    import_levels(*SURE_AND_SHAKY)
    certification_start("sql", budget=0.1, actor="person")
    assert certification_start("sql", budget=0.4, actor="person").certified_threshold == 0


def test_a_certificate_goes_with_the_outcomes_that_earned_it(db):
    imported = import_levels(*SURE_AND_SHAKY)
    certification_start("sql", budget=0.1, actor="person")
    import_remove(imported.pk, actor="person")
    domain = Domain.objects.get()
    assert (domain.outcomes, domain.certified_threshold, domain.recalibration) == (0, None, [])
