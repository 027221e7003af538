from monitor.outcome_files import Outcome
from monitor.services import decision_log, outcomes_import

CALM = {"confidence": 0.7, "uncertainty": 0.1, "novelty": 0.1, "scope_match": 0.9, "necessity": 0.9}


def raise_alarms(times, domain="sql", scope=""):
    for _ in range(times):
        decision_log(CALM | {"confidence": 0.9, "uncertainty": 0.65, "domain": domain}, scope=scope)


def import_levels(*levels, domain="sql", scope=""):
    """Each level is (confidence, correct ones, wrong ones)."""
    outcomes = [
        Outcome(confidence, n < rights, domain) for confidence, rights, wrongs in levels for n in range(rights + wrongs)
    ]
    return outcomes_import(outcomes, name="past.csv", actor="person", scope=scope)
