from tests.builders import ScriptedJudge, demand, learn, learned_rule


def test_in_coding_a_demand_that_no_skill_fits_is_a_global_rule(coding):
    assert learned_rule(coding, home="none").layer == "global"


def test_in_coding_only_a_procedure_asks_for_a_new_skill(coding):
    learn(coding, *demand("x", home="none"), judge=ScriptedJudge({"x": {"outline": ["Find", "Weigh", "Report"]}}))
    assert (coding.proposals.get().kind, coding.rules.count()) == ("new-skill", 0)


def test_an_analysts_demand_that_no_skill_fits_always_asks_for_one(investor):
    learn(investor, *demand("x", home="none"))
    assert investor.proposals.get().kind == "new-skill"
