"""Nothing is lost or hidden while a judge is slow, silent or failing."""

import shlex
import sys
from datetime import timedelta

import pytest
from click.testing import CliRunner

from learning import clock
from learning.agents.local.local_files import read_briefing
from learning.models import JudgeCall, Setting
from learning.selectors.backlog import capture_waiting, round_due
from learning.selectors.lookups import question_get
from learning.selectors.settings import judge_state
from learning.services.deciding.groups import group_adopt
from learning.services.deciding.settings import setting_set
from learning.services.judging.questions import question_answer
from learning.services.listening.spool import spool_apply
from learning.services.running.pending import questions_pending
from learning.services.storing.events import events_store
from learning.services.storing.messages import messages_store
from smlearn_base.errors import Refused
from smlearn_site.cli import cli
from tests.builders import ScriptedJudge, demand, event, learn, learned_rule
from tests.capturing.samples import typed


def test_a_message_that_the_judge_leaves_out_twice_holds_nothing(coding):
    messages_store(coding, [typed(f"could you keep helper {n * 7919} private?", session=f"s{n}") for n in range(9)])
    first_only = ScriptedJudge(answers={"capture": lambda asked: {"events": [{"id": asked["messages"][0]["id"]}]}})
    for _ in range(4):
        learn(coding, judge=first_only)
    assert (len(first_only.asked("capture")), capture_waiting(coding), judge_state().paused) == (2, 0, False)


def test_a_paused_judge_is_told_of_and_tried_again_after_an_hour(coding):
    setting_set("judge.command", shlex.quote(sys.executable))
    for number in range(3):
        learn(coding, event(), judge=ScriptedJudge(failing=True), trigger="due")
        assert (judge_state().error, judge_state().paused) == ("the judge crashed", number == 2)
    assert "the judge crashed" in str(read_briefing(coding.root)["summaries"])
    JudgeCall.objects.update(at=clock.now() - timedelta(minutes=61))
    learn(coding, event(), trigger="due")
    assert not judge_state().paused


def test_a_judge_program_that_is_gone_shows_before_its_first_call(db):
    Setting.objects.create(key="judge.command", value="/nowhere/judge")
    assert "/nowhere/judge" in judge_state().error


def test_an_answer_clears_only_the_turn_that_it_was_asked_about(coding):
    rule = learned_rule(coding)
    start = {"kind": "start", "at": clock.now().timestamp() + 1, "session": "talk", "given": [rule.code]}
    spool_apply(coding, [start, start | {"kind": "turn", "text": "I wrote the real type."}, start | {"kind": "end"}])
    (question,) = (one for one in questions_pending(coding) if one["kind"] == "check")
    later = start | {"at": start["at"] + 60}
    spool_apply(coding, [later, later | {"kind": "turn", "text": "I used any."}])
    question_answer(question_get(coding, question["id"]), {"signals": []}, actor="person")
    left = coding.sessions.get(key="talk").output
    assert "I used any." in left and "real type" not in left


def test_sessions_that_arrive_during_a_round_count_towards_the_next(coding):
    def arrive(question):
        if question["kind"] == "label":
            events_store(coding, [event() for _ in range(4)])

    learn(coding, event(), judge=ScriptedJudge(before_answer=arrive))
    assert round_due(coding)


def test_too_few_events_for_a_threshold_get_a_round_within_a_day(coding):
    events_store(coding, [event(), event()])
    assert not round_due(coding)
    with clock.pinned(clock.now() + timedelta(hours=24)):
        assert round_due(coding)


def test_two_demands_about_one_thing_are_no_conflict_without_a_judge(coding):
    for text in ("Name the branch after the ticket", "Delete the branch after merging"):
        learn(coding, *demand(text, raw=text), judge="offline")
    assert not coding.proposals.filter(kind="amendment").exists() and coding.rules.first().is_active


def test_adopting_a_watched_group_asks_the_judge_first(coding, monkeypatch):
    learn(coding, event(intent="cut corners"))
    blocking = ScriptedJudge({"cut corners": {"violates": "Never weaken or skip tests."}})
    monkeypatch.setattr("learning.selectors.settings.judge_from", lambda _: blocking)
    with pytest.raises(Refused, match="skip tests"):
        group_adopt(coding.intents.get(), actor="person")
    assert not coding.rules.exists()


def test_status_shows_the_backlog_of_a_new_judge_and_how_long_it_takes(coding):
    messages_store(coding, [typed(f"could you keep helper {n * 7919} private?", session=f"s{n}") for n in range(70)])
    setting_set("judge.command", shlex.quote(sys.executable))
    shown = CliRunner().invoke(cli, ["--workspace", coding.root, "status"]).output
    assert "70 messages" in shown and "tokens" in shown and "1 day" in shown


def test_a_judge_renames_a_phrase_and_labels_two_demands(coding):
    learn(coding, event(intent="no sleep in unit tests"))

    def label(asked):
        labels = [{"id": asked["events"][0]["id"], "intent": "no sleep in tests", "also": "use fake clocks"}]
        return {"labels": labels, "renames": [{"intent": "no sleep in unit tests", "to": "no sleep in tests"}]}

    learn(coding, event(), judge=ScriptedJudge(answers={"label": label}))
    assert {one.phrase: one.events.count() for one in coding.intents.all()} == {
        "no sleep in tests": 2,
        "use fake clocks": 1,
    }


def test_of_three_like_groups_only_the_unsure_and_thinly_backed_one_is_suggested(coding):
    drafts = {"sure": {"confidence": 0.9}, "unsure": {"confidence": 0.6}, "backed": {"confidence": 0.6}}
    learn(coding, *demand("sure"), *demand("unsure"), *demand("backed", range(6)), judge=ScriptedJudge(drafts))
    assert {rule.intent.phrase for rule in coding.rules.all()} == {"sure", "backed"}
    proposal = coding.proposals.get()
    assert (proposal.kind, proposal.intent.phrase) == ("suggestion", "unsure") and "60%" in proposal.reason["en"]


def test_the_investor_profile_holds_no_draft_back(investor):
    assert learned_rule(investor, draft={"confidence": 0.3}).status == "trial"
