import pytest

from learning.agents.hooks.news import unseen_news
from learning.capture.standing import withdraws
from learning.selectors.briefing import recent_summaries
from learning.selectors.personal import rules_in_force
from learning.services.deciding.personal import rule_make_personal
from learning.services.deciding.proposals import proposal_decide
from tests.builders import ScriptedJudge, demand, event, learn, learned_rule, loaded

OPPOSED = {"spaces": {"contradicts": ["tabs"]}, "tabs": {"contradicts": ["spaces"]}}
WITHDRAWAL = "I changed my mind, stop using tabs"


def in_force(workspace):
    return [rule.text for rule in workspace.rules.order_by("code") if rule.is_active]


@pytest.mark.parametrize("old_days", [(30, 28, 26, 24, 22, 20), (80, 75, 70)], ids=["stronger", "weaker"])
def test_of_two_opposed_demands_read_at_once_only_the_later_starts(coding, old_days):
    judge = ScriptedJudge(OPPOSED)
    learn(coding, *demand("tabs", old_days), *demand("spaces", (9, 6, 3)), *demand("other", (89, 88, 87)), judge=judge)
    learn(coding, judge=judge)
    assert (in_force(coding), coding.proposals.count()) == (["Always spaces.", "Always other."], 0)
    assert "you later asked for “spaces”" in coding.intents.get(phrase="tabs").lack["en"]


def test_opposed_demands_of_the_same_weeks_are_put_to_the_person(coding):
    learn(coding, *demand("tabs", (20, 10, 5, 2)), *demand("spaces", (9, 6, 3)), judge=ScriptedJudge(OPPOSED))
    assert (in_force(coding), coding.proposals.get().kind) == (["Always tabs."], "amendment")


@pytest.mark.parametrize(("profile", "status"), [("coding", "suspended"), ("investor", "trial")])
def test_a_later_group_suspends_the_rule_only_in_coding(request, profile, status):
    workspace = request.getfixturevalue(profile)
    rule = learned_rule(workspace, "tabs", days=(89, 70, 50))
    learn(workspace, *demand("spaces", home=rule.home), judge=ScriptedJudge(OPPOSED))
    rule.refresh_from_db()
    assert (rule.status, workspace.proposals.get(status="open").kind) == (status, "amendment")


@pytest.mark.parametrize(("decision", "after"), [("adopt", "Always spaces."), ("reject", "Always tabs.")])
def test_a_withdrawal_suspends_the_rule_at_once_and_tells_the_way_back(coding, decision, after):
    rule = learned_rule(coding, "tabs")
    learn(coding, event(intent="spaces", raw=WITHDRAWAL), judge=ScriptedJudge(OPPOSED))
    proposal = coding.proposals.get()
    assert (in_force(coding), "tabs" in loaded(coding, rule)) == ([], False)
    briefing = {"summaries": list(recent_summaries(coding).items())}
    [told] = unseen_news(coding.root, briefing, only_urgent=True)
    assert f"suspended: {rule.code} Always tabs." in told
    assert f'"reject {proposal.code}" to go back' in told
    proposal_decide(proposal, decision, actor="person")
    learn(coding, judge=ScriptedJudge(OPPOSED))
    assert in_force(coding) == [after]


@pytest.mark.parametrize(
    ("said", "stays"),
    [(WITHDRAWAL, False), ("Stop using tabs in this file", True), ("I changed my mind, make the button blue", True)],
)
def test_without_a_judge_it_takes_a_withdrawal_of_that_very_rule(coding, said, stays):
    learned_rule(coding, "tabs", {"rule": "Use tabs for indentation."})
    learn(coding, event(raw=said), judge="offline")
    assert (bool(in_force(coding)), coding.proposals.exists()) == (stays, not stays)


@pytest.mark.parametrize(
    ("said", "lasting"),
    [
        ("We no longer want a changelog entry", True),
        ("don't add the summary table anymore", True),
        ("我改主意了，别再用 tab", True),
        ("I changed my mind, use spaces just this once", False),
        ("这次别再用 tab", False),
        ("Why did you stop using the cache?", False),
    ],
)
def test_a_waiver_for_the_moment_is_no_withdrawal(said, lasting):
    assert withdraws(said) is lasting


def test_the_judge_is_told_what_its_confidence_decides_and_why_a_draft_was_held(coding):
    judge = ScriptedJudge({"x": {"confidence": 0.78}})
    learn(coding, *demand("x"), judge=judge)
    learn(coding, event(intent="x"), judge=judge)
    first, second = judge.asked("draft")
    assert (first["least_confidence"], "held" in first, second["held"]) == (0.8, False, "its confidence was 0.78")
    assert "`least_confidence`" in first["instructions"]


def test_a_personal_rule_is_kept_from_this_workspace_until_the_person_decides(coding):
    rule_make_personal(learned_rule(coding, "tabs"), actor="person")
    learn(coding, event(intent="spaces", raw=WITHDRAWAL), judge=ScriptedJudge(OPPOSED))
    assert not rules_in_force(coding).exists()
    proposal_decide(coding.proposals.get(), "reject", actor="person")
    assert [rule.text for rule in rules_in_force(coding)] == ["Always tabs."]
