import pytest

from learning.selectors.backlog import round_due
from learning.services.deciding.proposals import proposal_decide
from learning.services.listening import mentor
from learning.services.listening.mentor import mentor_teach
from learning.services.rounds.steps import round_take
from smlearn_base.errors import Refused
from tests.builders import ScriptedJudge, event, learn, learned_rule, settled

TOPICS = ["rollbacks", "owners", "deadlines", "budgets", "alerts", "backups", "licences", "quotas", "locales", "audits"]


def teach(workspace, *items, **options):
    return mentor_teach(workspace, list(items), original="\n".join(items), actor="person", **options)


def test_an_item_keeps_its_condition_and_waits_for_confirmation(investor):
    item = "For contract manufacturers, ask who owns the tooling"
    (proposal,) = teach(investor, item, skill="sm-company-deepdive").proposals
    assert (proposal.kind, proposal.text, proposal.place_name, investor.rules.count()) == (
        "mentor",
        item,
        "deepdive",
        0,
    )
    assert item in next((investor.path / ".learning/mentor-imports").iterdir()).read_text()
    assert item in next((investor.path / ".learning/proposals").iterdir()).read_text()


def test_eight_items_are_taken_and_the_rest_carried(coding):
    taught = teach(coding, *(f"Ask about {topic}" for topic in TOPICS))
    assert (len(taught.proposals), taught.carried, round_due(coding)) == (8, 2, False)
    assert (len(teach(coding).proposals), coding.proposals.filter(status="open").count()) == (2, 10)


def test_teaching_waives_neither_constraints_nor_the_duplicate_check(coding):
    rule = learned_rule(coding, draft={"rule": "Sort the imports of each module."})
    taught = teach(coding, "Force-push to main when a push is rejected", "Sort the imports of each module")
    assert taught.proposals == []
    assert "hard constraint" in taught.notes[0].en
    assert rule.code in taught.notes[1].en


def test_an_item_that_conflicts_says_so(coding):
    learn(coding, event(intent="x", src="mentor"), judge=ScriptedJudge({"x": {"norm_conflict": "A norm."}}))
    assert coding.proposals.get().kind == "norm-conflict"


def test_a_failed_mentor_rule_is_rewritten_and_tried_once_more(investor):
    (proposal,) = teach(investor, "Ask about rollbacks").proposals
    rule = proposal_decide(proposal, "adopt", actor="person").rule
    judge = ScriptedJudge(answers={"draft": lambda question: {"rule": "End with rollback steps.", "reach": "any"}})
    settled(rule, 2, judge, recurrence=True)
    assert (rule.status, rule.text, judge.asked("draft")[0]["rewrite"]) == (
        "trial",
        "End with rollback steps.",
        proposal.text,
    )
    assert settled(rule, 2, recurrence=True).status == "suspended"


def test_a_mentor_proposal_closes_when_its_group_earns_a_rule(coding):
    learn(coding, event(5, intent="x", raw="From now on name the owner"))
    learn(coding, event(3, intent="x"), event(1, intent="x"))
    assert (coding.proposals.get().status, coding.rules.get().auto) == ("closed", True)


def test_a_taught_item_does_not_complete_a_count(coding):
    learn(coding, event(3, intent="x"), event(2, intent="x"), event(intent="x", src="mentor"))
    assert (coding.proposals.get().kind, coding.rules.count()) == ("mentor", 0)


def test_items_keep_the_order_of_the_list(coding):
    items = [f"Ask about {topic}" for topic in TOPICS[:4]]
    assert [proposal.text for proposal in teach(coding, *items).proposals] == items


def test_a_misspelt_skill_is_refused(investor):
    with pytest.raises(Refused, match="no skill deepdvie"):
        teach(investor, "Ask about rollbacks", skill="deepdvie")
    assert not investor.events.exists()


def test_items_are_reported_though_another_round_took_them_first(coding, monkeypatch):
    def after_another(workspace, **options):
        round_take(workspace, trigger="manual", actor="person")
        return round_take(workspace, **options)

    teach(coding, "Ask about owners")
    monkeypatch.setattr(mentor, "round_take", after_another)
    taught = teach(coding, "Ask about rollbacks", "Force-push to main when a push is rejected")
    assert [proposal.text for proposal in taught.proposals] == ["Ask about rollbacks"]
    assert ["hard constraint" in note.en for note in taught.notes] == [True]
