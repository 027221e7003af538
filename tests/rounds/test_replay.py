import json
from pathlib import Path

import pytest

from learning.judges.protocol import Reply
from learning.models import Workspace
from learning.services.deciding.rules import rule_revoke
from learning.services.running.intake import workspace_read
from learning.services.running.replay import replay
from learning.services.running.workspaces import workspace_register
from learning.workspace.ledger import read_event_file
from tests.builders import ScriptedJudge, append, demand, event, learned_rule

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
