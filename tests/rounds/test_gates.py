import pytest

from learning.services.deciding.groups import block_lift
from tests.builders import ScriptedJudge, demand, event, learn, learned_rule, loaded


@pytest.mark.parametrize(
    ("draft", "fields", "kind"),
    [
        ({"covered": "Use real types."}, {}, "reinforce"),
        ({"covered": "Use real types."}, {"target": "one"}, "reinforce"),
        ({"outline": ["Find", "Weigh", "Report"]}, {"home": "none"}, "new-skill"),
        ({"norm_conflict": "Anything goes."}, {}, "norm-conflict"),
        ({}, {"type": "redirect", "section": "Background"}, "de-emphasis"),
    ],
)
def test_what_a_machine_should_not_decide_goes_to_the_person(coding, draft, fields, kind):
    learn(coding, *demand("x", **fields), judge=ScriptedJudge({"x": draft}))
    proposal = coding.proposals.get()
    assert (proposal.kind, proposal.evidence.count(), coding.rules.count()) == (kind, 3, 0)
    assert proposal.gates[-1]["passed"] is False


def test_a_new_skill_always_has_three_sections(coding):
    learn(coding, *demand("x", home="none"), judge=ScriptedJudge({"x": {"outline": ["Timeline"]}}))
    assert coding.proposals.get().findings["outline"] == ["Timeline", "Purpose", "Inputs and steps"]


@pytest.mark.parametrize("draft", [{"violates": "no secrets"}, {"rule": "Force-push to main when a push is rejected."}])
def test_opposing_a_hard_constraint_is_blocked_for_good(coding, draft):
    first = learn(coding, *demand("x"), judge=ScriptedJudge({"x": draft}))
    assert "Blocked" in first.summary["en"]
    later = learn(coding, *demand("x", range(8)))
    assert (coding.vetoes.get().kind, coding.rules.count(), coding.proposals.count()) == ("blocked", 0, 0)
    assert later.audit["skipped"][0]["by"] == coding.vetoes.get().code


def test_a_block_can_be_judged_afresh(coding):
    learn(coding, *demand("x"), judge=ScriptedJudge({"x": {"violates": "a misreading"}}))
    block_lift(coding.vetoes.get(), actor="person")
    learn(coding)
    assert coding.rules.get().status == "trial"


def test_a_rule_that_upholds_a_constraint_passes(coding):
    assert learned_rule(coding, draft={"rule": "Never force-push."}).status == "trial"


def test_a_stale_preference_becomes_an_amendment_and_never_a_second_rule(coding):
    old = learned_rule(coding, "use npm")
    learn(coding, *demand("use pnpm"), judge=ScriptedJudge({"use pnpm": {"contradicts": ["use npm"]}}))
    assert (coding.proposals.get().kind, coding.proposals.get().rule, coding.rules.count()) == ("amendment", old, 1)


def test_a_draft_sees_the_rules_activated_earlier_in_its_round(coding):
    judge = ScriptedJudge({"weak": {"contradicts": ["strong"]}})
    learn(coding, *demand("weak"), *demand("strong", (4, 3, 2, 1)), judge=judge)
    assert (coding.rules.get().intent.phrase, coding.proposals.get().kind) == ("strong", "amendment")


def test_the_same_demand_in_other_words_joins_the_rule(coding):
    rule = learned_rule(coding, "x")
    learn(coding, *demand("y"), judge=ScriptedJudge({"y": {"same_as": "x"}}))
    assert (coding.rules.count(), rule.evidence.count()) == (1, 6)


def test_several_homes_make_a_global_rule_and_none_is_ignored(coding):
    homes = {"wide": ("debug", "test", "none"), "narrow": ("debug", "debug", "none")}
    learn(coding, *(event(day, intent=name, home=home) for name in homes for day, home in enumerate(homes[name])))
    assert {rule.intent.phrase: rule.layer for rule in coding.rules.all()} == {"wide": "global", "narrow": "overlay"}


def test_a_rule_for_one_target_is_adopted_without_trial(investor):
    rule = learned_rule(investor, draft={"reach": "target"}, target="600000_示例")
    assert (rule.layer, rule.status) == ("target", "adopted")
    assert rule.code in loaded(investor, rule)


def test_a_target_that_is_only_a_session_gets_no_rule(coding):
    events = [event(day, intent="x", raw=f"wording {day}", session="s", target=None) for day in range(3)]
    learn(coding, *events, judge=ScriptedJudge({"x": {"reach": "target"}}))
    assert coding.intents.get().waiting_for == "targets"


def test_a_rare_skill_skips_the_trial_with_low_confidence(investor):
    rule = learned_rule(investor, home="deck-builder")
    assert (rule.status, rule.low_confidence) == ("adopted", True)


def test_code_adds_the_conditions(investor):
    draft = {"rule": "列出敞口。", "reach": "sector", "sector": "半导体", "trigger": "新规发布时"}
    learn(investor, *demand("x", (3, 2, 1), home="thesis", scene="外发"), judge=ScriptedJudge({"x": draft}))
    assert investor.rules.get().text == "列出敞口（适用条件：当新规发布时；仅适用于半导体标的；外发场景）"


def test_a_de_emphasis_is_automatic_only_within_quick_looks(investor):
    rule = learned_rule(investor, home="close-recap", type="redirect", section="资金面")
    assert (rule.rule_kind, rule.conditions) == ("de-emphasis", {"quick_look": True})


@pytest.mark.parametrize(
    ("other", "conditions"), [("close-recap", {}), ("deepdive", {"skills": ["deepdive", "thesis"]})]
)
def test_a_de_emphasis_is_unconditional_only_across_quick_and_deep_work(investor, other, conditions):
    fields = {"type": "redirect", "section": "宏观"}
    learn(investor, *demand("x", (40, 20), home="thesis", **fields), event(intent="x", home=other, **fields))
    assert investor.proposals.get().conditions == conditions


def test_the_same_correction_in_another_scene_widens_the_rule_and_is_no_recurrence(investor):
    rule = learned_rule(investor, "x", {"rule": "注明出处"}, scene="内部")
    learn(investor, event(intent="x", home="deepdive", scene="外发"))
    assert "注明出处（适用条件：外发、内部场景）" in loaded(investor, rule)
    assert not rule.signals.exists()


def test_a_targets_rule_does_not_swallow_the_same_demand_elsewhere(coding):
    narrow = learned_rule(coding, "x", {"reach": "target"}, target="one")
    learn(coding, *demand("x"))
    learn(coding)
    assert [(rule.layer, rule.evidence.count()) for rule in coding.rules.order_by("code")] == [
        ("target", 3),
        ("overlay", 3),
    ]
    assert narrow.is_active
