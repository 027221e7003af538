import json
from pathlib import Path

import pytest

from learning.judges.protocol import Reply
from learning.models import Workspace
from learning.services.deciding.rules import rule_revoke
from learning.services.running import backtests
from learning.services.running import replay as replaying
from learning.services.running.intake import workspace_read
from learning.services.running.jobs import job_run
from learning.services.running.replay import replay
from learning.services.running.workspaces import workspace_register
from learning.workspace.ledger import read_event_file
from tests.builders import ScriptedJudge, append, demand, event, learn, learned_rule

CORPUS = Path(__file__).parents[1] / "data/corpus"


class GoldJudge:
    name = "gold"

    def __init__(self, intents):
        self.intents = intents
        self.intent_of = {key: name for name, intent in intents.items() for key in intent["events"]}

    def ask(self, question):
        answer = {"pass": True}
        if question["kind"] == "label":
            answer = {"labels": [{"id": e["id"], "intent": self.intent_of.get(e["id"])} for e in question["events"]]}
        elif question["kind"] == "draft":
            answer = dict(self.intents[question["intent"]]["answer"])
            answer["contradicts"] = [r["id"] for r in question["rules"] if r["intent"] == answer["contradicts"]]
        return Reply(answer, 0, 0)


@pytest.mark.parametrize("name", ["analyst-zh", "engineer-en"])
def test_every_intent_of_the_corpus_meets_its_expected_fate(db, folder, name):
    gold = json.loads((CORPUS / f"{name}.gold.json").read_bytes())
    workspace = workspace_register(folder, profile_name=gold["profile"]).workspace
    events = read_event_file(CORPUS / f"{name}.jsonl", workspace.profile).events
    outcome = replay(workspace, events, judge=GoldJudge(gold["intents"]))
    fates = {rule["intent"]: ("rule", rule["layer"]) for rule in outcome["rules"]}
    fates |= {row["intent"]: ("proposal", row["kind"]) for row in outcome["proposals"] if row["kind"] != "mentor"}
    fates |= {veto["intent"]: ("blocked", None) for veto in outcome["vetoes"]}
    assert fates == {
        name: (intent["expect"], intent.get("layer") or intent.get("kind"))
        for name, intent in gold["intents"].items()
        if intent["expect"] != "none"
    }


def test_a_replay_tells_when_a_rule_was_learned_and_what_it_might_have_saved(coding):
    events = demand("x", (50, 45, 40, 35, 20, 10))
    (learned,) = replay(coding, events[::-1], judge=ScriptedJudge())["learned"]
    assert (learned["at"][:10], learned["saved"]) == (events[3]["ts"][:10], 2)
    assert (coding.rules.get().status, coding.rules.get().signals.count()) == ("trial", 0)


def test_a_dry_run_meets_the_vetoes_keeps_nothing_and_is_not_paid_for_twice(coding):
    rule_revoke(learned_rule(coding, "vetoed"), actor="person")
    events, judge = [*demand("vetoed"), *demand("new"), event()], ScriptedJudge()
    preview = replay(coding, events, dry_run=True, judge=judge)
    assert [rule["text"] for rule in preview["learned"]] == ["Always new."]
    assert (Workspace.objects.count(), coding.rules.count(), coding.events.count()) == (1, 1, 3)
    calls = len(judge.questions)
    assert replay(coding, events, judge=judge)["rules"] == preview["rules"]
    assert [question["kind"] for question in judge.questions[calls:]] == ["guard"], "a preview drafts none"


def test_a_failing_judge_is_given_up_on(coding):
    judge = ScriptedJudge(failing=True)
    outcome = replay(coding, demand("x", range(30)), judge=judge)
    assert (len(judge.questions), coding.events.count(), outcome["judge_error"]) == (3, 30, "the judge crashed")


def test_replaying_the_workspaces_own_ledger_does_not_see_the_future(investor):
    events = demand("x", (80, 65, 50, 40, 20, 10), home="deepdive")
    append(investor, *events)
    workspace_read(investor)
    (learned,) = replay(investor, events, judge=ScriptedJudge())["learned"]
    assert (learned["at"][:10], learned["saved"], investor.rules.get().status) == (events[3]["ts"][:10], 2, "trial")


def test_a_slip_in_the_year_neither_moves_the_clock_nor_completes_a_count(coding):
    rule = learned_rule(coding)
    outcome = replay(coding, demand("x", (0, 0, -365)), judge=ScriptedJudge())
    assert [(row["id"], row["status"]) for row in outcome["rules"]] == [(rule.code, "trial")]


def test_the_clocks_of_a_replayed_rule_start_when_it_is_delivered(coding):
    replay(coding, [*demand("old", (300, 290, 280, 270)), *demand("new", (150, 140, 130, 120))], judge=ScriptedJudge())
    learn(coding)
    assert [(rule.status, rule.untested) for rule in coding.rules.all()] == [("trial", False)] * 2


@pytest.mark.parametrize("fatal_call", [2, 4])
def test_a_replay_that_is_interrupted_and_run_again_ends_like_an_undisturbed_one(coding, fatal_call):
    def interrupt(_question):
        if len(judge.questions) == fatal_call:
            raise KeyboardInterrupt

    events = [*demand("old", (300, 290, 280, 270)), *demand("new", (150, 140, 130, 120)), event(100)]
    undisturbed = replay(coding, events, dry_run=True, judge=ScriptedJudge())["rules"]
    coding.questions.all().delete()
    with pytest.raises(KeyboardInterrupt):
        replay(coding, events, judge=(judge := ScriptedJudge(before_answer=interrupt)))
    assert replay(coding, events, judge=judge)["rules"] == undisturbed


class TestApplyingAPreview:
    @pytest.fixture
    def judge(self, monkeypatch):
        judge = ScriptedJudge()
        for module in (backtests, replaying):
            monkeypatch.setattr(module, "configured_judge", lambda: judge)
        return judge

    def previewed(self, workspace, judge, tmp_path, events):
        (path := tmp_path / "past.jsonl").write_text("".join(json.dumps(one) + "\n" for one in events))
        job = backtests.backtest_create(workspace, [path], actor="person", person="")
        job_run(job.pk)
        assert ("tokens" in job.result["cost"]["en"], judge.questions) == (True, []), "the cost comes first"
        return self.accepted(job)

    def accepted(self, job):
        backtests.backtest_accept(job.workspace, job.pk)
        job_run(job.pk)
        job.refresh_from_db()
        return job

    def test_it_meets_events_that_are_older_than_the_window(self, coding, judge, tmp_path):
        append(coding, *demand("x", (210, 205)))
        workspace_read(coding)
        job = self.previewed(coding, judge, tmp_path, demand("x", (200,)))
        assert [rule["text"] for rule in job.result["learned"]] == ["Always x."]
        assert (self.accepted(job).kind, coding.rules.get().text) == ("replay", "Always x.")

    def test_a_judge_that_has_recovered_adds_nothing(self, coding, judge, tmp_path):
        judge.failing = True
        job = self.previewed(coding, judge, tmp_path, demand("x"))
        judge.failing = False
        assert (self.accepted(job).kind, coding.events.count(), coding.rules.count()) == ("replay", 3, 0)

    def test_nothing_is_applied_when_it_would_now_differ(self, coding, judge, tmp_path):
        job = self.previewed(coding, judge, tmp_path, demand("x"))
        rule_revoke(learned_rule(coding, "x"), actor="person")
        assert (self.accepted(job).kind, job.result["learned"], coding.events.count()) == ("preview", [], 3)
