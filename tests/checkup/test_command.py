import subprocess
import sys

import pytest

from learning.agents.connected import connected_agents
from learning.agents.connecting.installation import plan_connect
from learning.agents.connecting.user_level import plan_user_connect
from learning.models import Event, Message, Rule, Workspace
from learning.selectors.backlog import round_due
from learning.selectors.settings import setting_get
from smlearn_base.errors import Refused
from smlearn_site.cli.checkup.prompts import numbers_in
from tests.builders import learn

FOUND = ["pin the version", "keep the changelog", "name the branch", "test time zones"]


def offered(outcome):
    return {rule["intent"]: len(rule["events"]) for rule in outcome["rules"]}


def test_the_history_is_read_as_a_whole_and_nothing_starts(checkup, history, judge, folder):
    history()
    outcome = checkup("--yes", "--json")
    assert offered(outcome) == dict(zip(FOUND, (4, 3, 3, 3), strict=True))
    assert sorted(question["intent"] for question in judge.asked("draft")) == sorted(FOUND), "each once"
    assert (outcome["sessions"], outcome["spent"]["calls"], outcome["proposals"]) == (16, len(judge.questions), [])
    assert outcome["claims"] == {"count": 13, "true": 9, "percent": 69}
    workspace = Workspace.objects.get()
    assert (round_due(workspace), connected_agents(folder)) == (False, [])
    learn(workspace)
    assert Rule.objects.count() == 0, "a round leaves the offers to the person"

    judge.questions.clear()
    again = checkup("--yes", "--json")
    assert (offered(again), again["estimate"]["calls"], judge.questions) == (offered(outcome), 0, [])


@pytest.mark.parametrize("typed", [None, "n\nn\n"], ids=["no terminal", "declined"])
def test_without_a_yes_nothing_is_spent_and_no_message_is_kept(checkup, history, judge, typed):
    history()
    printed = checkup(typed=typed)
    assert (judge.questions, Message.objects.count()) == ([], 0)
    assert "tokens and" in printed
    assert "Nothing was spent. `smlearn checkup --yes` goes on." in printed


def test_the_latest_weeks_can_be_read_first_and_the_rest_later(checkup, history, judge):
    history()
    printed = checkup(typed="w\nn\n")
    assert "1. 3× Always test time zones. you: “Please test time zones, as in task" in printed
    assert "Always pin" not in printed
    assert len(offered(checkup("--yes", "--json"))) == 4
    read = [message["id"] for question in judge.asked("capture") for message in question["messages"]]
    assert len(read) == len(set(read))


def test_one_answer_starts_some_rules_and_connects_the_agent(checkup, history, judge, folder):
    history()
    printed = checkup("--yes", typed="7\n1\n")
    assert "start 4 rules and connect Claude Code" in printed
    assert "Please type one of these" in printed
    assert (Rule.objects.get().text, connected_agents(folder)) == ("Always pin the version.", ["claude-code"])
    assert "Always pin the version." in "".join(path.read_text() for path in folder.glob(".claude/rules/*"))
    for jargon in ("round", "trial", "overlay", "event", "intent"):
        assert jargon not in printed


def test_a_throwaway_copy_installs_no_hook_and_says_how_to_install(checkup, history, judge, folder, monkeypatch):
    history()
    monkeypatch.setattr(sys, "prefix", str(folder.parent / "cache/uv/archive-v0/x1"))
    printed = checkup("--yes", "--start")
    assert (Rule.objects.count(), connected_agents(folder)) == (4, [])
    assert "uv tool install" in printed
    for connect in (lambda: plan_connect(folder, "codex", folder), lambda: plan_user_connect("codex", folder, None)):
        with pytest.raises(Refused, match="uv tool install"):
            connect()


@pytest.mark.parametrize("kind", ["capture", "label", "draft", "scan"])
def test_a_judge_that_gives_out_leaves_what_is_known_and_is_not_paid_twice(checkup, history, judge, kind):
    history()
    judge.fails_on = kind
    printed = checkup("--yes", "--start")
    assert "You've hit your limit" in printed
    assert "Run `smlearn checkup` again" in printed
    assert ("4× pin the version" in printed, Rule.objects.count()) == (kind in ("draft", "scan"), 0)
    paid = {question["kind"] for question in judge.questions} - {kind, "scan"}
    judge.fails_on, judge.questions = "", []
    assert len(offered(checkup("--yes", "--json"))) == 4
    assert paid.isdisjoint(question["kind"] for question in judge.questions)


def test_ctrl_c_ends_with_what_is_known(checkup, history, judge, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    history()
    monkeypatch.setattr("learning.services.rounds.offers.comparison_ask", interrupt)
    printed = checkup("--yes", status=130)
    assert "4× pin the version" in printed
    assert "nothing is paid for twice" in printed


def compared(judge, finding, first, second):
    def scan(question):
        ids = {rule["intent"]: rule["id"] for rule in question["rules"]}
        pair = {"a": ids.get(first), "b": ids.get(second), "keep": ids.get(first), "merge": ids.get(second)}
        return {finding: [pair] if first in ids and second in ids else []}

    judge.answers["scan"] = scan


@pytest.mark.parametrize(
    ("finding", "days", "expected"),
    [
        ("contradictions", (9, 6, 3), {"use spaces": 3}),
        ("contradictions", (45, 25, 3), {"indent with tabs": 6}),
        ("duplicates", (9, 6, 3), {"indent with tabs": 9}),
    ],
    ids=["the later wins", "of the same weeks, one at a time", "one demand gets one rule"],
)
def test_drafts_are_compared_before_any_is_offered(checkup, history, judge, finding, days, expected):
    history({"indent with tabs": (30, 28, 26, 24, 22, 20), "use spaces": days})
    compared(judge, finding, "indent with tabs", "use spaces")
    assert offered(checkup("--yes", "--json")) == expected
    assert len(judge.asked("draft")) == 2


def test_one_sentence_that_takes_a_demand_back_is_enough(checkup, history, judge):
    history({"indent with tabs": (30, 28, 26), "stop using tabs": (2,)})
    compared(judge, "contradictions", "indent with tabs", "stop using tabs")
    assert offered(checkup("--yes", "--json")) == {}


def test_where_the_judge_passes_on_comparing_plain_opposites_are_still_seen(checkup, history, judge):
    history({"squash the commits": (30, 28, 26, 24), "avoid squashing": (9, 6, 3)})
    judge.drafts["avoid squashing"] = {"rule": "Never squash the commits."}
    assert offered(checkup("--yes", "--json")) == {"avoid squashing": 3}


def test_with_no_transcript_no_git_and_no_agent_it_says_what_to_do(checkup, history):
    assert "name them: `smlearn checkup PATH`" in checkup()
    history()
    assert "No agent's program is on PATH" in checkup(typed="n\n")
    assert Event.objects.count() == 0


def test_a_program_on_the_path_is_offered_and_runs_only_after_a_yes(checkup, history):
    history()
    (program := checkup.programs / "claude").write_text(f"#!/bin/sh\n: > '{checkup.programs}/ran'\nexit 3\n")
    program.chmod(0o755)
    assert "`smlearn config set judge.preset claude`" in checkup("--yes")
    assert not (checkup.programs / "ran").exists()
    assert "claude exited with status 3" in checkup(typed="y\n")
    assert setting_get("judge.preset") == "claude"


def test_from_a_subfolder_it_takes_the_repository_and_never_the_home_folder(checkup, folder, home):
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    (folder / "web").mkdir()
    checkup(at=folder / "web")
    assert "a project's own folder" in checkup(at=home.parent, status=1)
    assert Workspace.objects.get().path == folder


@pytest.mark.parametrize(("typed", "numbers"), [("2", [2]), ("1,3-5", [1, 3, 4, 5]), ("4，2 2", [2, 4])])
def test_rules_are_chosen_by_number(typed, numbers):
    assert numbers_in(typed, 5) == numbers


@pytest.mark.parametrize(("answered", "alone"), [(4, 0), (3, 1), (0, 4)])
def test_a_model_drafts_several_rules_in_a_call_and_what_it_leaves_out_one_by_one(
    checkup, history, judge, answered, alone
):
    def drafts(question):
        groups = question["groups"][:answered]
        return {"drafts": [{"id": group["id"], "rule": f"Always {group['intent']}."} for group in groups[::-1]]}

    history()
    judge.is_model, judge.answers["drafts"] = True, drafts
    outcome = checkup("--yes", "--json")
    assert [rule["text"] for rule in outcome["rules"]] == [f"Always {rule['intent']}." for rule in outcome["rules"]]
    assert (len(outcome["rules"]), len(judge.asked("drafts")), len(judge.asked("draft"))) == (4, 1, alone)
