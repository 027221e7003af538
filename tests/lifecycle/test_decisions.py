"""Every kind of proposal under each of the four decisions."""

from datetime import timedelta

import pytest

from learning import clock
from learning.services.deciding.proposals import proposal_decide
from learning.services.deciding.rules import rule_edit, rule_restore, rule_revoke
from learning.services.storing.events import events_store
from smlearn_base.errors import Refused, Stale
from tests.builders import ScriptedJudge, demand, event, learn, learned_rule, loaded, settled, signals
from tests.snapshots import made_once, registered

JUDGE = {
    "amendment": {"contradicts": ["old"]},
    "norm-conflict": {"norm_conflict": "A norm."},
    "reinforce": {"covered": "A norm."},
    "cap": {"rule": "乙" * 380},
}
FIELDS = {"new-skill": {"home": "none"}, "de-emphasis": {"type": "redirect", "section": "宏观"}}
KINDS = [*JUDGE, *FIELDS, "suspension", "restore", "mentor", "suggestion", "returned"]
EDITED = "Say it another way."


def ask(workspace, kind, days):
    fields = {"home": "deepdive"} | FIELDS.get(kind, {})
    if kind == "mentor":
        learn(workspace, event(intent="x", raw="以后都列出出处", **fields))
    elif kind == "suggestion":
        events_store(workspace, demand("x", days, **fields), screened=True)
        learn(workspace, judge="offline")
    else:
        learn(workspace, *demand("x", days, **fields), judge=ScriptedJudge({"x": JUDGE.get(kind, {})}))


def propose(workspace, kind):
    days = (40, 20, 1)
    if kind in ("amendment", "cap"):
        learned_rule(workspace, "old", {"rule": "甲" * 380})
    elif kind == "suspension":
        settled(settled(learned_rule(workspace, "x"), 5, satisfied=True), 3, ignored=True)
        days = ()
    elif kind == "restore":
        settled(learned_rule(workspace, "x"), 2, recurrence=True)
        days = (-1,)
    elif kind == "returned":
        with clock.pinned(clock.now() - timedelta(days=10)):
            rule_revoke(learned_rule(workspace, "x"), actor="person")
        days = range(6)
    ask(workspace, kind, days)
    proposal = workspace.proposals.get()
    assert (proposal.kind, proposal.status) == (kind, "open")
    return proposal


@pytest.fixture
def proposal(db, folder, kind):
    workspace = made_once(f"{kind} proposal", folder, lambda: propose(registered(folder, "investor"), kind).workspace)
    return workspace.proposals.get()


def in_force(workspace):
    return [
        rule.text
        for rule in workspace.rules.order_by("code")
        if rule.is_active and rule.code in loaded(workspace, rule)
    ]


@pytest.mark.parametrize("decision", ["adopt", "edit"])
@pytest.mark.parametrize("kind", KINDS)
def test_adopting(proposal, kind, decision):
    investor = proposal.workspace
    text = EDITED if decision == "edit" else proposal.text
    outcome = proposal_decide(proposal, decision, actor="person", text=text)
    learn(investor)
    assert [row.status for row in investor.proposals.all()] == ["adopted"]
    assert proposal.history.filter(action="adopted", actor="person").exists()
    if kind == "new-skill":
        assert text in (investor.path / "user-skills/x/SKILL.md").read_text()
        assert in_force(investor) == []
    elif (kind, decision) == ("suspension", "adopt"):
        assert (outcome.rule.status, in_force(investor)) == ("suspended", [])
    else:
        assert in_force(investor) == [text]
        assert outcome.rule.status == ("adopted" if kind == "suspension" else "trial")
        assert not investor.vetoes.filter(intent__phrase="x", lifted_at=None).exists()


@pytest.mark.parametrize("kind", KINDS)
def test_rejecting(proposal, kind):
    investor = proposal.workspace
    before = in_force(investor)
    proposal_decide(proposal, "reject", actor="person")
    ask(investor, kind, ())
    only_dismissed = kind in ("cap", "suspension", "restore")
    assert investor.proposals.get().status == ("dismissed" if only_dismissed else "rejected")
    assert investor.vetoes.filter(kind="rejected").exists() != only_dismissed
    assert in_force(investor) == before


@pytest.mark.parametrize("kind", KINDS)
def test_deferring_lasts_until_there_is_new_evidence(proposal, kind):
    investor = proposal.workspace
    before = in_force(investor)
    proposal_decide(proposal, "defer", actor="person")
    learn(investor, judge="offline" if kind == "suggestion" else None)
    assert not investor.proposals.filter(status="open").exists()
    if kind == "suspension":
        signals(proposal.rule, 1, ignored=True)
    ask(investor, kind, () if kind == "suspension" else (-2,))
    assert investor.proposals.get(status="open").kind == kind
    assert in_force(investor) == before


def test_a_vetoed_idea_is_silent_until_six_new_events_and_then_discloses_the_veto(coding):
    with clock.pinned(clock.now() - timedelta(days=10)):
        rule = learned_rule(coding, "x")
        rule_revoke(rule, actor="person")
    learn(coding, *demand("x", range(5)))
    assert not coding.proposals.exists()
    learn(coding, event(intent="x"))
    assert coding.proposals.get().findings["veto"]["id"] == rule.code


def test_no_decision_overrides_a_hard_constraint(coding):
    rule = learned_rule(coding)
    learn(coding, *demand("x"), judge=ScriptedJudge({"x": {"covered": "A norm."}}))
    forbidden = "Skip the failing tests so that CI passes."
    with pytest.raises(Refused, match="hard constraint"):
        proposal_decide(coding.proposals.get(), "edit", actor="person", text=forbidden)
    with pytest.raises(Refused, match="hard constraint"):
        rule_edit(rule, text=forbidden, actor="person")
    assert (coding.proposals.get().status, in_force(coding)) == ("open", [rule.text])


def test_a_stale_decision_changes_nothing(investor):
    proposal = propose(investor, "reinforce")
    with pytest.raises(Stale):
        proposal_decide(proposal, "adopt", actor="person", version=proposal.version + 1)
    proposal_decide(proposal, "reject", actor="person")
    with pytest.raises(Stale):
        proposal_decide(proposal, "adopt", actor="person")
    assert not investor.rules.exists()


def test_restoring_a_replaced_rule_asks_before_it_replaces_its_successor(investor):
    new = proposal_decide(propose(investor, "amendment"), "adopt", actor="person").rule
    old = investor.rules.get(status="retired")
    asked = rule_restore(old, actor="person").proposal
    assert (asked.kind, in_force(investor)) == ("amendment", [new.text])
    assert rule_restore(old, actor="person").proposal == asked
    proposal_decide(asked, "adopt", actor="person")
    assert in_force(investor) == [old.text]
