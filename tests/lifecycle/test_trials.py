from datetime import timedelta

import pytest

from learning import clock
from learning.models import Session
from learning.selectors.backlog import round_due
from learning.selectors.health import health_report
from learning.selectors.pages.effect import rule_effect
from learning.selectors.pages.story import trial_progress
from learning.services.deciding.rules import rule_confirm, rule_revoke
from learning.services.running.rounds import rounds_run_due
from learning.services.storing.events import events_store
from learning.services.storing.signals import signal_record
from monitor.models import LoggedDecision
from smlearn_base.errors import Refused
from tests.builders import ScriptedJudge, demand, event, learn, learned_rule, loaded, settled, signals


def test_a_verdict_makes_a_round_due_without_any_event(coding):
    rule = learned_rule(coding)
    signals(rule, 4, satisfied=True)
    assert not round_due(coding)
    signals(rule, 1, satisfied=True)
    (round_,) = rounds_run_due(coding)
    rule.refresh_from_db()
    assert (rule.status, rule.low_confidence, rule.spot_check_due) == ("adopted", True, True)
    assert f"`smlearn confirm`:\n   {rule.code} {rule.text}" in round_.summary["en"]


def test_time_alone_settles_a_trial(coding):
    rule = learned_rule(coding)
    with clock.pinned(clock.now() + timedelta(days=20)):
        assert health_report(coding)["idle"][0]["untested"]
    with clock.pinned(clock.now() + timedelta(days=90)):
        rounds_run_due(coding)
    rule.refresh_from_db()
    assert (rule.status, rule.low_confidence) == ("adopted", True)


def test_a_failed_rule_leaves_its_file(investor):
    rule = settled(learned_rule(investor), 2, recurrence=True)
    assert (rule.status, rule.retire_reason) == ("suspended", "trial-failed")
    assert rule.code not in loaded(investor, rule)


def test_an_extension_counts_fresh_uses_and_comes_once(investor):
    rule = settled(learned_rule(investor), 7, satisfied=False)
    assert (rule.status, trial_progress(rule).uses) == ("extended", 2)
    assert settled(rule, 3, satisfied=True).status == "suspended"


def test_a_session_has_one_row_for_a_rule(coding):
    rule = learned_rule(coding)
    for fields in ({"recurrence": True}, {"recurrence": True}, {"satisfied": True}):
        signal_record(rule, session="one", source="agent", **fields)
    assert (trial_progress(rule).uses, trial_progress(rule).recurrences) == (1, 1)


def test_a_session_from_before_the_rule_is_no_use(coding):
    rule = learned_rule(coding)
    with pytest.raises(Refused, match="was not given"):
        signal_record(rule, session=rule.evidence.first().session, source="agent", satisfied=True)


def test_a_bad_session_blames_only_the_rule_concerned(coding):
    rules = [learned_rule(coding, intent, home=home) for intent, home in (("x", "test"), ("y", "test"), ("z", "docs"))]
    Session.objects.create(workspace=coding, key="bad", started_at=clock.now(), given=[rule.code for rule in rules])
    learn(coding, event(intent="x", session="bad"))
    assert [rule.signals.count() for rule in rules] == [1, 0, 0]


@pytest.mark.parametrize("given", [None, []])
def test_a_recurrence_needs_a_session_that_was_given_the_rule(coding, given):
    rule = learned_rule(coding, "x")
    Session.objects.create(workspace=coding, key="later", started_at=clock.now(), given=given)
    learn(coding, event(intent="x", session="later"))
    assert (rule.signals.count(), rule.evidence.count()) == (0, 4)


@pytest.mark.parametrize(("skill", "recurrences"), [("deepdive", 1), ("thesis", 0)])
def test_the_harness_gives_an_overlay_to_its_skill(investor, skill, recurrences):
    rule = learned_rule(investor, "x")
    learn(investor, event(intent="x", home="deepdive", skill=skill))
    assert trial_progress(rule).recurrences == recurrences


def test_imported_history_is_never_a_recurrence(investor):
    rule = learned_rule(investor, "x")
    events_store(investor, [event(intent="x", home="deepdive")], historical=True)
    learn(investor)
    assert not rule.signals.exists()


@pytest.mark.parametrize(("disp", "recurrences"), [("answered", 0), ("partial", 1)])
def test_asking_for_a_new_period_counts_only_if_the_output_lacked_it(investor, disp, recurrences):
    rule = learned_rule(investor, "x", norm="{财期}毛利率")
    learn(investor, event(intent="x", home="deepdive", type="question", disp=disp))
    assert trial_progress(rule).recurrences == recurrences


def test_a_redirect_that_names_a_rule_ignores_it(coding):
    rule = learned_rule(coding)
    learn(coding, event(intent="other", type="redirect", mrule=rule.code))
    assert trial_progress(rule).ignored == 1


def test_the_judge_checks_a_sessions_output_once(coding):
    rule = learned_rule(coding)
    now = clock.now()
    Session.objects.create(workspace=coding, key="s", started_at=now, ended=True, given=[rule.code], output="Done.")
    found = {"rule": rule.code, "applies": True, "satisfied": True, "ignored": False}
    judge = ScriptedJudge(answers={"check": lambda question: {"signals": [found]}})
    learn(coding, judge=judge)
    learn(coding, judge=judge)
    assert (trial_progress(rule).satisfied, len(judge.asked("check"))) == (1, 1)


def test_the_spot_check_comes_every_fifth_use_until_it_is_answered(coding):
    rule = settled(settled(learned_rule(coding), 5, satisfied=True), 4, satisfied=True)
    assert not rule.history.filter(action="spot-check").exists()
    assert settled(rule, 1, satisfied=True).history.filter(action="spot-check").count() == 1
    rule_confirm(rule, using=True, actor="person")
    assert settled(rule, 5, satisfied=True).history.filter(action="spot-check").count() == 1
    assert not rule.low_confidence


def test_no_extends_the_trial(coding):
    rule = settled(learned_rule(coding), 5, satisfied=True)
    rule_confirm(rule, using=False, actor="person")
    assert (rule.status, trial_progress(rule).uses) == ("extended", 0)


def test_a_strong_approval_clears_low_confidence(coding):
    rule = settled(learned_rule(coding), 5, satisfied=True)
    learn(coding, event(type="approval", apr="strong", mrule=rule.code))
    rule.refresh_from_db()
    assert not rule.low_confidence


def test_a_drafts_confidence_meets_its_outcome_in_the_monitor(coding):
    rule = learned_rule(coding, draft={"confidence": 0.9})
    decision = LoggedDecision.objects.filter(domain__name="smlearn").values_list("confidence", "correct")
    assert decision.get() == (0.9, None)
    settled(rule, 5, satisfied=True)
    assert decision.get() == (0.9, True)
    rule_revoke(rule, actor="person")
    assert decision.get() == (0.9, False)


def test_six_months_with_an_agent_that_obeys_some_rules(investor):
    obeys = {f"demand {number}": number % 2 == 0 for number in range(6)}
    start = clock.now() - timedelta(days=182)
    for day in range(0, 182, 3):
        with clock.pinned(start + timedelta(days=day)):
            session, said = f"day{day}", []
            for number, intent in enumerate(obeys):
                if (day // 3 + number) % 3:
                    continue
                rule = investor.rules.filter(intent__phrase=intent).first()
                if rule and rule.is_active:
                    signal_record(rule, session=session, source="agent", satisfied=obeys[intent])
                if not (rule and rule.is_active and obeys[intent]):
                    said.append(event(intent=intent, session=session, home="deepdive"))
            learn(investor, *said, trigger="due")
    rules = {rule.intent.phrase: rule for rule in investor.rules.all()}
    assert {intent: rule.status for intent, rule in rules.items()} == {
        intent: "adopted" if obeyed else "suspended" for intent, obeyed in obeys.items()
    }
    for intent, rule in rules.items():
        assert rule.signals.filter(recurrence=True).exists() != obeys[intent]
        assert rule.proposals.filter(kind="restore").count() == (0 if obeys[intent] else 1)
    assert rule_effect(rules["demand 0"]).verdict == "fewer"


@pytest.mark.parametrize(("raw", "recurrences"), [("收入要按业务分部拆开", 0), ("毛利率要按业务分部拆开啊", 1)])
def test_offline_a_mere_likeness_is_no_recurrence(investor, raw, recurrences):
    said = [event(day, home="deepdive", raw="毛利率要按业务分部拆开") for day in (40, 20, 1)]
    learn(investor, *said, judge="offline")
    learn(investor, event(home="deepdive", raw=raw), judge="offline")
    rule = investor.rules.get()
    assert (trial_progress(rule).recurrences, rule.evidence.count()) == (recurrences, 3 + recurrences)


def test_sessions_that_no_round_has_read_do_not_count_as_quiet(investor):
    rule = learned_rule(investor, "x")
    events_store(investor, demand("x", [-1] * 6, home="deepdive"))
    assert rule_effect(rule).after_sessions == 0
