import json

import pytest

from monitor.patterns import FILE_NAME
from monitor.services import decision_log
from tests.monitoring.samples import CALM, raise_alarms


def stored(folder):
    return json.loads((folder / FILE_NAME).read_text(encoding="utf-8"))


def test_a_new_file_has_every_field(run, folder):
    run("learner", "record", "skill", "--capability", "解析", "--fail", "--error", "timeout", "--note", "slow")
    found = stored(folder / "skill")
    assert " ".join(found) == (
        "version skill totalOps totalErrors capabilityStats errorPatterns preferences recentOps optimizations "
        "lastUpdated"
    )
    assert (found["skill"], found["totalOps"], found["totalErrors"]) == ("skill", 1, 1)
    assert found["capabilityStats"] == {"解析": {"count": 1, "success": 0, "fail": 1}}
    assert found["errorPatterns"]["timeout"]["lastNote"] == "slow"


def test_fields_that_we_do_not_know_survive(run, folder):
    theirs = {"version": 7, "x": [1], "totalOps": 9, "capabilityStats": {"a": {"count": 9, "ms": 3}}}
    (folder / FILE_NAME).write_text(json.dumps(theirs | {"optimizations": {"y": 1}}), encoding="utf-8-sig")
    run("learner", "record", folder, "--capability", "a")
    run("learner", "reflect", folder)
    found = stored(folder)
    assert (found["version"], found["x"], found["totalOps"], found["optimizations"]["y"]) == (7, [1], 10, 1)
    assert found["capabilityStats"]["a"] == {"count": 10, "ms": 3, "success": 1, "fail": 0}


@pytest.mark.parametrize("damaged", ['{"totalOps": 3', "[]", '{"totalOps": "3"}', '{"errorPatterns": {"a": 1}}'])
def test_a_damaged_file_is_left_as_it_is(run, folder, damaged):
    (folder / FILE_NAME).write_text(damaged)
    assert FILE_NAME in run("learner", "record", folder, ok=False).stderr
    assert (folder / FILE_NAME).read_text() == damaged


def test_a_damaged_file_does_not_cost_a_decision(run, home):
    (home / FILE_NAME).write_text("{")
    result = run("monitor", "--json", json.dumps(CALM))
    assert json.loads(result.stdout)["verdict"] == "PROCEED"
    assert "not valid JSON" in result.stderr


@pytest.mark.parametrize(
    ("successes", "errors", "printed"),
    [(7, 2, "Too little"), (10, 0, '"parse" is the most frequent'), (0, 3, 'The error "timeout" came 3 times')],
)
def test_reflection_waits_for_ten_operations_or_three_errors(run, folder, successes, errors, printed):
    for options in [[]] * successes + [["--error", "timeout"]] * errors:
        run("learner", "record", folder, "--capability", "parse", *options)
    assert printed in run("learner", "reflect", folder).stdout


def test_logged_decisions_are_recorded_without_a_second_call(run):
    raise_alarms(9)
    decision_log(CALM)
    assert json.loads(run("learner", "insight", "--json").stdout)["operations"] == 10
    advice = run("learner", "reflect").stdout
    assert '"overconfidence in sql" came 9 times' in advice
    assert '"PROCEED" is rare, 1 of 10' in advice


def test_decisions_are_counted_in_the_current_folders_file(run, folder):
    run("learner", "record", folder)
    run("monitor", "--json", "{}")
    assert "DEGRADE" in run("learner", "insight", folder).stdout


def test_preferences_come_back_with_later_decisions_until_taken_back(run):
    run("learner", "prefer", "skill", "--key", "tone", "--val", "brief")
    assert decision_log(CALM)["preferences"] == {"tone": "brief"}
    run("learner", "prefer", "skill", "--key", "tone", "--val", "")
    assert decision_log(CALM)["preferences"] == {}


def test_a_team_scope_neither_reads_nor_writes_the_servers_file(run, home):
    run("learner", "prefer", "--key", "tone", "--val", "brief")
    assert decision_log(CALM, scope="team")["preferences"] == {}
    assert stored(home)["totalOps"] == 0
