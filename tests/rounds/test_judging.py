import shlex
import sys
import threading

import pytest
from django.db import connection

from learning.models import JudgeCall
from learning.selectors.backlog import round_due
from learning.selectors.lookups import question_get, rule_get
from learning.selectors.settings import AUTOMATIC_CALLS_A_DAY, judge_state, setting_get
from learning.services.deciding.rules import rule_revoke
from learning.services.deciding.settings import judge_resume, setting_set
from learning.services.judging.questions import question_answer
from learning.services.running.intake import workspace_read
from learning.services.running.pending import questions_pending
from learning.services.running.rounds import round_run
from smlearn_base.errors import Refused
from tests.builders import ScriptedJudge, append, demand, event, learn, learned_rule, loaded


@pytest.mark.parametrize("program", ["raise SystemExit(3)", "print('nonsense')", "print('{\"labels\": 7}')"])
def test_a_judge_that_crashes_or_prints_nonsense_loses_no_event(coding, program):
    setting_set("judge.command", shlex.join([sys.executable, "-c", program]))
    append(coding, *demand("x"))
    assert round_run(coding, actor="person").error
    assert (coding.questions.get(kind="label").status, coding.rules.count()) == ("pending", 0)
    learn(coding)
    assert coding.rules.get().evidence.count() == 3


def test_three_failures_in_a_row_pause_the_judge(coding):
    setting_set("judge.command", shlex.join([sys.executable, "-c", "pass"]))
    judge = ScriptedJudge(failing=True)
    for _ in range(5):
        learn(coding, event(), judge=judge, trigger="due")
    assert (len(judge.questions), judge_state().paused) == (3, True)
    judge_resume()
    assert not judge_state().paused


def test_automatic_calls_are_limited_and_manual_ones_are_not(coding):
    JudgeCall.objects.bulk_create(JudgeCall(kind="label", automatic=True) for _ in range(AUTOMATIC_CALLS_A_DAY))
    assert "used up" in learn(coding, *demand("x"), trigger="due").error
    learn(coding)
    assert coding.rules.count() == 1


def test_naming_one_judge_unsets_another(db):
    setting_set("judge.command", shlex.quote(sys.executable))
    setting_set("judge.preset", "codex")
    assert setting_get("judge.command") == ""
    with pytest.raises(Refused, match="no setting"):
        setting_set("judge.comand", "x")


def test_a_group_is_drafted_again_only_when_its_evidence_grew(coding):
    judge = ScriptedJudge()
    learn(coding, *demand("x", target="one"), judge=judge)
    learn(coding, judge=judge)
    assert len(judge.asked("draft")) == 1
    learn(coding, event(intent="x", target="one"), judge=judge)
    assert len(judge.asked("draft")) == 2


def test_labels_go_25_at_a_time_and_see_the_growing_vocabulary(coding):
    judge = ScriptedJudge()
    learn(coding, *(event(intent="x") for _ in range(30)), judge=judge)
    first, second = judge.asked("label")
    assert (len(first["events"]), first["vocabulary"], second["vocabulary"][0]["intent"]) == (25, [], "x")


def test_a_judge_that_passes_leaves_the_step_to_the_offline_judge(coding):
    judge = ScriptedJudge(answers=dict.fromkeys(("label", "draft"), lambda question: {"pass": True}))
    learn(coding, *demand("x", raw="wrap lines at the margin"), judge=judge)
    learn(coding, judge=judge)
    assert (coding.rules.get().text, len(judge.asked("label"))) == ("wrap lines at the margin", 1)


def test_an_agent_can_answer_the_pending_questions(coding):
    append(coding, *demand("x"), *demand("y"))
    workspace_read(coding)
    while questions := questions_pending(coding):
        for question in questions:
            question_answer(question_get(coding, question["id"]), ScriptedJudge().answer(question), actor="person")
    assert round_due(coding)
    round_run(coding, actor="person")
    assert {rule.text for rule in coding.rules.all()} == {"Always x.", "Always y."}


def test_a_bad_answer_is_refused_and_the_question_stays(coding):
    append(coding, event())
    workspace_read(coding)
    (question,) = questions_pending(coding)
    with pytest.raises(Refused):
        question_answer(question_get(coding, question["id"]), {"labels": [{"id": "z", "intent": "x"}]}, actor="person")
    assert questions_pending(coding) == [question]


def test_a_veto_follows_its_evidence_when_a_better_judge_relabels(coding):
    learn(coding, *(event(day, raw="wrap lines at the margin") for day in range(3)), judge="offline")
    rule_revoke(coding.rules.get(), actor="person")
    relabel = {"label": lambda question: {"labels": [{"id": e["id"], "intent": "wrap"} for e in question["events"]]}}
    learn(coding, event(raw="fold the long ones"), judge=ScriptedJudge(answers=relabel))
    assert (coding.vetoes.get().intent.phrase, coding.rules.get().status) == ("wrap", "retired")


@pytest.mark.django_db(transaction=True)
def test_a_rule_revoked_while_a_slow_judge_is_asked_stays_revoked(coding):
    rule = learned_rule(coding, "x")

    def revoke_elsewhere():
        rule_revoke(rule_get(type(coding).objects.get(), rule.code), actor="person")
        connection.close()

    def think(question):
        assert not connection.in_atomic_block
        if question["kind"] == "draft":
            other = threading.Thread(target=revoke_elsewhere)
            other.start()
            other.join()

    judge = ScriptedJudge({"y": {"same_as": "x"}}, before_answer=think)
    learn(coding, *demand("x"), *demand("y"), judge=judge)
    assert judge.asked("draft")
    assert (coding.rules.get().status, coding.vetoes.get().lifted_at) == ("retired", None)
    assert rule.code not in loaded(coding, rule)


def test_one_question_that_the_judge_cannot_answer_holds_up_no_other(coding):
    learn(coding, *demand("odd", range(5)), *demand("x"), judge=ScriptedJudge({"odd": {"rule": None}}))
    assert (coding.rules.get().text, coding.intents.get(phrase="odd").waiting_for) == ("Always x.", "judge")


def test_declining_to_word_a_forbidden_rule_blocks_it(coding):
    learn(coding, *demand("x"), judge=ScriptedJudge({"x": {"rule": None, "violates": "It skips tests."}}))
    assert coding.vetoes.get().kind == "blocked"
