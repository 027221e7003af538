import json

import pytest

from monitor.models import LoggedDecision
from tests.monitoring.samples import CALM, import_levels, raise_alarms


def test_calibrate_prints_the_error_first(run):
    result = run("monitor", "--calibrate", "[[0.9,true],[0.6,false],[0.8,true],[0.3,false]]")
    assert result.stdout.splitlines()[0] == "calibration_error(ECE) = 0.3"


def test_a_decision_outside_any_workspace_gets_its_outcome_later(smlearn, folder):
    decision = json.loads(smlearn("monitor", "--json", "-", stdin="\ufeff" + json.dumps(CALM)).stdout)
    assert (
        decision.items() >= (CALM | {"verdict": "PROCEED", "action": "PROCEED", "calibration_failure": False}).items()
    )
    smlearn("monitor", "--outcome", decision["id"], "--wrong")
    assert json.loads(smlearn("calibration", "--json").stdout)["ece"] == 0.7
    assert not any(folder.iterdir())


def test_the_selftest_reaches_every_verdict(run):
    printed = run("monitor", "--selftest").stdout
    assert all(verdict in printed for verdict in ("PROCEED", "DEGRADE", "DEFER", "SEEK_HELP", "OVERCONFIDENT"))


def test_the_selftest_fails_on_a_broken_table(run, monkeypatch):
    monkeypatch.setattr("monitor.policy.DEFER_NECESSITY", 0)
    assert "FAIL necessity=0.1: PROCEED, not DEFER" in run("monitor", "--selftest", ok=False).stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["monitor", "--json", '{"confidence": NaN}'], "confidence must be a number"),
        (["monitor", "--json", '{"uncertainty": 1, "uncertainty": 0}'], "given twice"),
        (["monitor", "--json", "{confidence: 1}"], "not valid JSON"),
        (["monitor", "--json", ""], "not valid JSON"),
        (["monitor", "--json", "{}", "--selftest"], "give one of"),
        (["monitor", "--calibrate", "[]"], "no rows"),
        (["monitor", "--calibrate", "7"], "JSON list"),
        (["monitor", "--calibrate", "[[1,1]]", "--bins", "0"], "bins must be"),
        (["monitor", "--outcome", "D-1"], "goes with --correct or --wrong"),
        (["monitor", "--outcome", "D-1", "--correct"], "no decision has the id"),
        (["monitor", "undo", "7"], "no lowering"),
        (["monitor", "certify", "sql"], "either --budget or --off"),
        (["monitor", "certify", "sql", "--off"], "no domain"),
        (["calibration"], "no outcome is logged"),
        (["calibration", "missing.csv"], "missing.csv"),
        (["calibration", "--import"], "needs a FILE"),
        (["learner", "insight", "missing"], "missing"),
        (["learner", "record", "--capability", " "], "capability is empty"),
    ],
)
def test_bad_input_ends_in_one_line(run, words, cause):
    result = run(*words, ok=False)
    assert (result.stdout, len(result.stderr.splitlines())) == ("", 1)
    assert cause in result.stderr
    assert not LoggedDecision.objects.exists()


def test_a_lowering_is_listed_and_undone(run):
    raise_alarms(3)
    assert "lowered" in run("monitor", "thresholds").stdout
    (change,) = json.loads(run("monitor", "thresholds", "--json").stdout)["changes"]
    assert "from uncertainty 0.7." in run("monitor", "undo", change["id"]).stdout


def test_certify_says_what_it_promises(run):
    import_levels((0.9, 60, 0), (0.6, 20, 20))
    assert "confidence 0.7 or more, at most 10% go wrong" in run("monitor", "certify", "sql", "--budget", 0.1).stdout


TABLE = "domain,date,confidence,correct\na,2025-01-01,0.9,1\na,2025-01-02,0.6,0\nb,2025-01-02,0.8,1\nb,,0.3,0\n"


def test_a_file_is_measured_overall_by_domain_and_over_time_without_being_stored(run):
    figures = json.loads(run("calibration", "-", "--json", stdin=TABLE).stdout)
    assert (figures["n"], figures["ece"], figures["auroc"]) == (4, 0.3, 1)
    assert {name: part["ece"] for name, part in figures["by_domain"].items()} == {"a": 0.35, "b": 0.25}
    assert {day: part["n"] for day, part in figures["over_time"].items()} == {"2025-01-01": 1, "2025-01-02": 2}
    assert not LoggedDecision.objects.exists()


def test_imported_outcomes_are_measured_with_the_log(run, folder):
    (folder / "past.csv").write_text(TABLE)
    run("calibration", "past.csv", "--import")
    assert "ECE          0.3500" in run("calibration", "--domain", "A").stdout


@pytest.mark.parametrize(("last_row", "options"), [("b,,2000,1", []), ("", ["--budget", "5"])])
def test_a_failed_import_stores_nothing(run, last_row, options):
    run("calibration", "-", "--import", *options, stdin=TABLE + last_row, ok=False)
    assert not LoggedDecision.objects.exists()
