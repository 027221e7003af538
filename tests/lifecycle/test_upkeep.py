import pytest

from learning.selectors.backlog import round_due
from learning.selectors.health import health_report
from learning.services.deciding.groups import group_adopt, group_dismiss, group_split, groups_merge
from learning.services.deciding.proposals import proposal_decide
from learning.services.deciding.rules import rule_restore, rule_revoke
from learning.services.judging.drift import drift_check
from smlearn_base.errors import Refused
from tests.builders import ScriptedJudge, demand, event, learn, learned_rule, signals


def scanning(**found):
    return ScriptedJudge(answers={"scan": lambda question: found})


def active(workspace):
    return [rule for rule in workspace.rules.order_by("code") if rule.is_active]


@pytest.mark.parametrize(("decision", "kept"), [("adopt", 1), ("reject", 0)])
def test_the_third_round_finds_a_contradiction_and_one_rule_stays(coding, decision, kept):
    rules = [learned_rule(coding, "x"), learned_rule(coding, "y")]
    learn(coding, judge=scanning(contradictions=[{"a": rules[1].code, "b": rules[0].code, "why": "They differ."}]))
    proposal_decide(coding.proposals.get(kind="amendment"), decision, actor="person")
    assert active(coding) == [rules[kept]]


def test_the_scan_merges_synonyms(coding):
    judge = scanning(synonyms=[{"keep": "x", "merge": "y"}])
    learn(coding, *demand("x", (3, 2)), event(intent="y"), judge=judge)
    learn(coding, judge=judge)
    assert not judge.asked("scan")
    learn(coding, judge=judge)
    assert coding.rules.get().evidence.count() == 3


def test_a_rule_conflict_event_forces_an_amendment(coding):
    old, new = learned_rule(coding, "x"), learned_rule(coding, "y")
    learn(coding, event(note=f"rule-conflict {old.code}/{new.code}"))
    assert coding.proposals.get().findings == {"keeps": new.code, "replaces": [old.code]}


def test_rules_are_checked_again_when_a_norms_file_changes(coding):
    rule = learned_rule(coding)
    assert not round_due(coding)
    (coding.path / "CLAUDE.md").write_text("- Loose types are fine here.\n")
    assert round_due(coding)
    learn(coding, judge=scanning(norm_conflicts=[{"rule": rule.code, "norm": "Loose types are fine here."}]))
    assert not round_due(coding)
    proposal_decide(coding.proposals.get(kind="norm-conflict"), "reject", actor="person")
    assert active(coding) == []


def test_groups_merged_by_hand_count_as_one_even_offline(coding):
    sentences = ("wrap the long lines", "fold at the margin", "nothing past column end")
    learn(coding, *(event(day, raw=raw) for day, raw in enumerate(sentences)), judge="offline")
    into, *others = coding.intents.all()
    groups_merge(into, others, actor="person")
    learn(coding, judge="offline")
    assert coding.rules.get().evidence.count() == 3


def test_a_split_is_never_overridden(coding):
    learn(coding, *demand("x", (3, 2)))
    group_split(coding.intents.get(), [coding.events.first().key], phrase="y", actor="person")
    learn(coding)
    learn(coding, judge=scanning(synonyms=[{"keep": "x", "merge": "y"}]))
    assert {intent.phrase: len(intent.watched_events) for intent in coding.intents.all()} == {"x": 1, "y": 1}


def test_adopting_a_watched_group_waives_the_counts_but_not_the_constraints(coding):
    learn(coding, event(intent="x", raw="name the owner"), event(intent="y", raw="force-push to main"))
    assert group_adopt(coding.intents.get(phrase="x"), actor="person").rule.text == "name the owner"
    with pytest.raises(Refused, match="hard constraint"):
        group_adopt(coding.intents.get(phrase="y"), actor="person")


def test_a_dismissed_group_stays_silent(coding):
    learn(coding, event(50, intent="x"))
    group_dismiss(coding.intents.get(), actor="person")
    learn(coding, *demand("x"))
    assert (coding.vetoes.get().kind, coding.rules.count(), coding.intents.get().waiting_for) == ("rejected", 0, "")


def test_health_names_a_failing_rule(coding):
    rule = learned_rule(coding)
    signals(rule, 1, recurrence=True)
    assert [(row["id"], row["recurrences"]) for row in health_report(coding)["failing"]] == [(rule.code, 1)]


@pytest.mark.parametrize(("agreeing", "warning"), [(8, False), (7, True)])
def test_drift_warns_under_eighty_percent_and_changes_no_label(coding, monkeypatch, agreeing, warning):
    learn(coding, *demand("x", range(12)))

    def label(question):
        return {
            "labels": [
                {"id": e["id"], "intent": "x" if n < agreeing else "y"} for n, e in enumerate(question["events"])
            ]
        }

    monkeypatch.setattr(
        "learning.services.judging.drift.configured_judge", lambda: ScriptedJudge(answers={"label": label})
    )
    assert drift_check(coding)["warning"] is warning
    assert coding.events.filter(intent__phrase="x").count() == 12


def test_without_a_judge_evident_opposites_never_stand_together(coding):
    learn(coding, *demand("x", raw="use tabs, not spaces"), judge="offline")
    old = coding.rules.get()
    rule_revoke(old, actor="person")
    learn(coding, *demand("y", raw="use spaces, not tabs"), judge="offline")
    assert rule_restore(old, actor="person").proposal.kind == "amendment"
    assert [rule.text for rule in active(coding)] == ["use spaces, not tabs"]


def test_a_merged_phrase_stays_merged_and_so_stays_vetoed(coding):
    learn(coding, *demand("cite", (3, 2)), event(intent="footnote"))
    groups_merge(coding.intents.get(phrase="cite"), [coding.intents.get(phrase="footnote")], actor="person")
    learn(coding)
    rule_revoke(coding.rules.get(), actor="person")
    learn(coding, *demand("footnote"))
    assert (active(coding), coding.intents.count()) == ([], 1)


def test_a_deferred_contradiction_returns_with_new_evidence(coding):
    old, new = learned_rule(coding, "x"), learned_rule(coding, "y")
    judge = scanning(contradictions=[{"a": old.code, "b": new.code, "why": "They differ."}])
    learn(coding, judge=judge)
    proposal_decide(coding.proposals.get(), "defer", actor="person")
    for events, proposals in (((), 0), (demand("y", [0]), 1)):
        for batch in (events, (), ()):
            learn(coding, *batch, judge=judge)
        assert coding.proposals.filter(status="open").count() == proposals
