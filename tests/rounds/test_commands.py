"""The commands as a person runs them, in this process for speed."""

import json

import pytest
from click.testing import CliRunner

from smlearn_site.cli import cli
from tests.builders import demand, event, learned_rule


@pytest.fixture
def run(coding, monkeypatch):
    for module in ("common", "config", "judge"):
        monkeypatch.setattr(f"smlearn_site.cli.{module}.boot", lambda: None)
    monkeypatch.chdir(coding.path)

    def invoke(*words, stdin=None, exits=0):
        done = CliRunner().invoke(cli, [str(word) for word in words], input=stdin, catch_exceptions=False)
        assert done.exit_code == exits, done.output
        return done

    return invoke


def listed(run, name):
    return json.loads(run(name, "--json").stdout)


def test_from_a_ledger_to_a_rule_its_story_and_back(run, tmp_path):
    lines = [json.dumps(fields) for fields in demand("x", raw="wrap lines at the margin")]
    (tmp_path / "past.jsonl").write_text("\n".join([lines[0], "{broken", *lines[1:], ""]))
    imported = run("import", tmp_path / "past.jsonl")
    assert "line 2" in imported.stderr
    assert (len(listed(run, "events")), listed(run, "rules")) == (3, [])
    assert "1 rule now in force" in run("learn").stdout
    (rule,) = listed(run, "rules")
    assert {"id", "status", "layer", "home", "text", "intent", "events"} <= set(rule)
    story = run("why", rule["id"].lower()).stdout
    assert "“wrap lines at the margin”" in story
    assert "too early to tell" in story
    assert rule["id"] in run("audit").stdout
    run("revoke", rule["id"])
    run("revoke", rule["id"])
    assert [veto["kind"] for veto in listed(run, "vetoes")] == ["revoked"]
    run("restore", rule["id"])
    assert (listed(run, "vetoes"), listed(run, "status")["rules"], listed(run, "status")["bad_lines"]) == (
        [],
        {"trial": 1},
        1,
    )


@pytest.mark.parametrize(
    "name", ["rules", "proposals", "watch", "vetoes", "events", "messages", "status", "health", "config"]
)
def test_each_report_is_readable_and_has_json(run, coding, name):
    learned_rule(coding, draft={"rule": "Keep [bold] as text."})
    assert run(name).stdout.strip()
    assert isinstance(listed(run, name), list | dict)
    assert name != "rules" or "[bold]" in run(name).stdout


@pytest.mark.parametrize(
    "words",
    [("why", "L-1"), ("revoke", "L-1"), ("decide", "P-1", "adopt"), ("judge", "answer", "Q-1"), ("audit",), ("teach",)],
)
def test_bad_input_gets_one_line(run, words):
    assert len(run(*words, stdin="", exits=1).stderr.splitlines()) == 1


def test_outside_a_workspace_the_message_says_what_to_do(run, tmp_path):
    assert "smlearn init" in run("--workspace", tmp_path, "rules", exits=1).stderr


def test_nothing_runs_when_no_round_is_due(run):
    assert json.loads(run("learn", "--if-due", "--json").stdout) == {"ran": 0}


def test_teaching_from_stdin_and_confirming_all(run):
    run(
        "teach", "--yes", "--skill", "review", stdin="\ufeff1. Name the riskiest line\r\n\r\n2. List untested paths\r\n"
    )
    assert sorted((rule["text"], rule["home"], rule["auto"]) for rule in listed(run, "rules")) == [
        ("List untested paths", "review", False),
        ("Name the riskiest line", "review", False),
    ]


def test_signals_settle_a_trial(run, coding):
    rule = learned_rule(coding)
    for session in "abc":
        run("signal", rule.code, "--session", session, "--ignored")
    assert "1 suspended" in run("learn", "--if-due").stdout


def test_pending_questions_are_answered_from_stdin(run, tmp_path):
    one = event()
    (tmp_path / "past.jsonl").write_text(json.dumps(one) + "\n")
    run("import", tmp_path)
    (question,) = json.loads(run("judge", "pending").stdout)
    run("judge", "answer", question["id"], stdin=json.dumps({"labels": [{"id": one["id"], "intent": "types"}]}))
    assert listed(run, "events")[0]["intent"] == "types"
