import pytest

from tests.builders import demand, event, learn


def waits_for(workspace, intent="x"):
    return workspace.intents.get(phrase=intent).waiting_for


@pytest.mark.parametrize(
    ("days", "fields", "lack"),
    [
        ((40, 1), {}, "events"),
        ((1, 1, 1), {}, "days"),
        ((40, 20, 1), {"target": "one"}, "targets"),
        ((40, 20, 1), {"session": "s", "target": "one"}, "events"),
        ((40, 20, 1), {"type": "question", "disp": "answered"}, "follow-ups"),
        ((95, 20, 1), {}, "events"),
        ((11, 5, 1), {}, "spread"),
        ((40, 20, 1), {"type": "redirect", "section": "合规声明", "home": "close-recap"}, "approval"),
    ],
)
def test_a_group_waits_for_what_it_lacks(investor, days, fields, lack):
    learn(investor, *demand("x", days, **({"home": "deepdive"} | fields)))
    assert (waits_for(investor), investor.rules.count()) == (lack, 0)


@pytest.mark.parametrize("days", [(12, 5, 1), (32, 30, 28, 1)])
def test_evidence_past_the_burst_window_or_spread_over_a_month_is_enough(investor, days):
    learn(investor, *demand("x", days, home="deepdive"))
    assert investor.rules.get().status == "trial"


def test_two_unmet_questions_make_a_must_answer_question(coding):
    asked = [
        event(day, intent="x", type="question", disp=disp)
        for day, disp in enumerate(("answered", "partial", "deferred"))
    ]
    learn(coding, *asked)
    assert coding.rules.get().rule_kind == "question"


def test_an_approval_of_the_section_holds_its_redirects(investor):
    fields = {"home": "close-recap", "section": "资金面"}
    learn(investor, event(50, type="approval", apr="weak", **fields), *demand("x", type="redirect", **fields))
    assert waits_for(investor) == "approval"


def test_approvals_are_never_evidence(coding):
    learn(coding, *demand("x", type="approval", apr="strong"))
    assert not coding.intents.exists()


def test_sessions_on_a_default_branch_are_distinct_targets(coding):
    learn(coding, *demand("x", target="main"))
    assert coding.rules.get().layer == "overlay"
