from datetime import date

import pytest

from monitor import BadInput
from monitor.errors import UnknownDecision
from monitor.models import Domain, LoggedDecision, OutcomeImport
from monitor.outcome_files import Outcome
from monitor.report import Counted, by_period
from monitor.selectors.activity import alarms_by_domain, alarms_by_novelty, decisions_in, outcomes_counted
from monitor.services import confidence_log, decision_log, demo_fill, outcome_report, outcomes_import
from tests.monitoring.samples import CALM, import_levels, raise_alarms

pytestmark = pytest.mark.django_db


def recalibrated(confidence, domain="sql"):
    return decision_log(CALM | {"confidence": confidence, "domain": domain})["recalibrated_confidence"]


def test_a_later_outcome_replaces_the_earlier_one():
    logged = confidence_log(domain="smlearn", confidence=0.8)
    outcome_report(logged, correct=True)
    outcome_report(logged, correct=False)
    assert [row[2:] for row in outcomes_counted(decisions_in("", "smlearn"))] == [(0.8, 1, 0)]
    assert Domain.objects.get().outcomes == 1


def test_the_learners_outcomes_stay_apart_from_the_agents():
    outcome_report(confidence_log(domain="smlearn", confidence=0.8), correct=True)
    assert outcomes_counted(decisions_in("")) == []
    with pytest.raises(BadInput, match="kept for the learner"):
        decision_log({"domain": "SMLearn"})


def test_an_outcome_needs_a_decision_of_its_own_scope():
    logged = decision_log(CALM, scope="ours")["id"]
    for decision_id in (logged, "D-0", "a\x00"):
        with pytest.raises(UnknownDecision):
            outcome_report(decision_id, correct=True, scope="theirs")


def test_an_assumed_confidence_is_not_measured():
    outcome_report(decision_log({"uncertainty": 0.2})["id"], correct=True)
    assert (outcomes_counted(decisions_in("")), Domain.objects.get().outcomes) == ([], 0)


def test_confidence_is_recalibrated_from_a_hundred_outcomes_in_the_domain():
    import_levels((0.9, 30, 20), (0.7, 9, 40))
    assert recalibrated(0.9) is None
    outcome_report(decision_log(CALM | {"domain": "sql"})["id"], correct=True)
    assert [recalibrated(stated) for stated in (0.1, 0.7, 0.8, 0.9, 1)] == [0.2, 0.2, 0.4, 0.6, 0.6]
    assert recalibrated(0.9, "css") is None


def test_confidence_stays_as_stated_when_the_map_does_not_help():
    import_levels((0, 0, 50), (1, 50, 0))
    import_levels((1, 100, 0), domain="css")
    assert (recalibrated(0.3), recalibrated(0.3, "css")) == (0.3, 0.3)


def test_the_same_outcomes_are_not_imported_twice():
    import_levels((0.9, 2, 1), (0.5, 1, 0))
    with pytest.raises(BadInput, match=r"already imported, from past\.csv"):
        import_levels((0.5, 1, 0), (0.9, 2, 1))
    assert import_levels((0.9, 2, 1), (0.5, 1, 0), scope="team").rows == 4


def test_an_import_that_fails_midway_stores_nothing(monkeypatch):
    monkeypatch.setattr("monitor.services.domains.MOST_DOMAINS", 2)
    with pytest.raises(BadInput, match="at most 2 domains"):
        outcomes_import([Outcome(0.5, True, name) for name in "abc"], name="wide.csv", actor="person")
    assert not any(model.objects.exists() for model in (Domain, LoggedDecision, OutcomeImport))


def test_alarms_are_counted_by_domain_and_novelty():
    raise_alarms(2)
    for novelty, correct in ((0.6, True), (1, False)):
        outcome_report(decision_log(CALM | {"novelty": novelty})["id"], correct=correct)
    assert [(one.label, one.alarms) for one in alarms_by_domain(decisions_in(""))] == [("sql", 2), ("general", 0)]
    assert [(one.label, one.share, one.gap) for one in alarms_by_novelty(decisions_in(""))] == [
        ("0.0–0.2", 1, None),
        ("0.6–0.8", 0, pytest.approx(-0.3)),
        ("0.8–1.0", 0, 0.7),
    ]


@pytest.mark.parametrize(
    ("last", "first_period"),
    [(date(2025, 1, 20), date(2025, 1, 8)), (date(2025, 3, 1), date(2025, 1, 6)), (date(2026, 1, 1), date(2025, 1, 1))],
)
def test_periods_are_days_weeks_or_months_by_span(last, first_period):
    assert min(by_period([Counted("sql", day, 0.5, 1, 1) for day in (date(2025, 1, 8), last, None)])) == first_period


def test_the_demo_is_marked_and_filled_once():
    demo_fill()
    demo_fill()
    assert decisions_in("").count() == LoggedDecision.objects.count() == 1000
    assert all(domain.name.endswith("(simulated)") for domain in Domain.objects.all())
    assert Domain.objects.filter(help_threshold__lt=0.7).exists()
    assert Domain.objects.filter(certified_threshold__gt=0).exists()
