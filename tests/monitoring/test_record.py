import pytest

import monitor
from monitor.models import LoggedDecision
from monitor.services import decision_log, decision_preview, outcome_report, outcome_withdraw
from tests.monitoring.samples import import_levels

pytestmark = pytest.mark.django_db
SURE = {"confidence": 0.95, "uncertainty": 0.1, "scope_match": 0.9, "domain": "sql"}


def test_six_wrong_outcomes_slow_the_seventh_decision_in_that_domain_only():
    for _ in range(6):
        outcome_report(decision_log(SURE)["id"], correct=False)
    seventh = decision_log(SURE)
    assert (seventh["verdict"], seventh["action"], seventh["calibration_failure"]) == ("PROCEED", "DEGRADE", False)
    assert "only 0 of 6 decisions at confidence 0.9 or more" in seventh["reason"]
    assert LoggedDecision.objects.get(pk=seventh["id"]).slowed
    assert decision_log(SURE | {"domain": "css"})["action"] == "PROCEED"
    assert decision_log(SURE, scope="team")["action"] == "PROCEED"
    assert monitor.decide(SURE).action == "PROCEED"


@pytest.mark.parametrize(
    ("level", "state", "action"),
    [
        ((0.95, 0, 4), {}, "PROCEED"),
        ((0.9, 0, 5), {}, "DEGRADE"),
        ((0.89, 0, 50), {}, "PROCEED"),  # a lower bin
        ((0.95, 0, 50), {"confidence": 0.7}, "DEGRADE"),  # a higher one
        ((0.95, 2, 3), {}, "PROCEED"),  # the interval reaches 0.77
        ((0.95, 0, 50), {"uncertainty": 0.5, "scope_match": 0.1}, "SEEK_HELP"),
        ((0.95, 0, 50), {"necessity": 0.1}, "DEFER"),
    ],
)
def test_the_record_speaks_only_against_a_proceed_that_it_clearly_contradicts(level, state, action):
    import_levels(level, domain="sql")
    assert decision_preview(SURE | state)["action"] == action


def test_an_assumed_confidence_is_not_held_against_the_record():
    import_levels((0.95, 0, 50), domain="sql")
    assert decision_preview({"uncertainty": 0.1, "scope_match": 0.9, "domain": "sql"})["action"] == "PROCEED"


def test_a_withdrawn_outcome_no_longer_counts():
    for _ in range(5):
        outcome_report(last := decision_log(SURE)["id"], correct=False)
    outcome_withdraw(last)
    outcome_withdraw(last)
    assert decision_preview(SURE)["action"] == "PROCEED"
    assert LoggedDecision.objects.get(pk=last).domain.outcomes == 4
