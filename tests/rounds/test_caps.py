from datetime import timedelta

import pytest

from learning import clock
from learning.services.deciding.proposals import proposal_decide
from learning.services.deciding.rules import rule_restore, rule_revoke
from tests.builders import ScriptedJudge, demand, event, learn, learned_rule, loaded


def demands(count, **fields):
    return [one for number in range(count) for one in demand(f"demand {number}", (40, 20, 10 - number), **fields)]


def test_a_round_activates_the_three_strongest(coding):
    learn(coding, *demands(4))
    assert coding.intents.get(waiting_for="slot").phrase == "demand 0"
    assert [rule.intent.phrase for rule in coding.rules.order_by("code")] == ["demand 3", "demand 2", "demand 1"]


@pytest.fixture
def five_trials(coding):
    coding.profile_changes = "[caps]\ntrials = 5\n"
    coding.save()


@pytest.mark.usefixtures("five_trials")
def test_a_file_has_five_trials_until_one_lies_idle(coding):
    learn(coding, *demands(6))
    learn(coding)
    learn(coding)
    assert coding.rules.count() == 5
    with clock.pinned(clock.now() + timedelta(days=14)):
        learn(coding)
    assert coding.rules.count() == 6
    assert coding.history.filter(action="untested").count() == 5


@pytest.mark.usefixtures("five_trials")
def test_a_restore_waits_for_a_slot_and_starts_when_one_is_free(coding):
    first = learned_rule(coding)
    rule_revoke(first, actor="person")
    learn(coding, *demands(5))
    learn(coding)
    assert rule_restore(first, actor="person").proposal.status == "queued"
    rule_revoke(coding.rules.filter(status="trial").first(), actor="person")
    learn(coding)
    first.refresh_from_db()
    assert (first.status, coding.proposals.get().status) == ("trial", "adopted")


def test_a_write_past_the_cap_is_frozen_and_nothing_is_deleted(investor):
    first = learned_rule(investor, "a", {"rule": "甲" * 380})
    learn(investor, *demand("b", home="deepdive"), judge=ScriptedJudge({"b": {"rule": "乙" * 380}}))
    proposal = investor.proposals.get()
    assert (proposal.kind, [offer["id"] for offer in proposal.findings["retire"]]) == ("cap", [first.code])
    assert "甲" in loaded(investor, first)
    assert "乙" not in loaded(investor, first)


def test_adopting_past_the_cap_asks_first(investor):
    learned_rule(investor, "a", {"rule": "甲" * 380})
    learn(investor, *demand("b", home="deepdive"), judge=ScriptedJudge({"b": {"rule": "乙" * 380, "covered": "x"}}))
    outcome = proposal_decide(investor.proposals.get(), "adopt", actor="person")
    assert (outcome.proposal.kind, investor.rules.count()) == ("cap", 1)


def test_the_inbox_holds_the_ten_strongest_standing_instructions(coding):
    learn(coding, *(event(day, intent=f"habit {day}", raw=f"From now on keep habit {day}") for day in range(1, 13)))
    learn(coding, event(intent="habit 0", raw="From now on keep habit 0"))
    assert coding.proposals.filter(status="open", kind="mentor").count() == 10
    waiting = coding.intents.filter(waiting_for="inbox").values_list("phrase", flat=True)
    assert set(waiting) == {"habit 10", "habit 11", "habit 12"}
