"""With a model doing the grouping, one member's own rule, sentences and vetoes stay their own."""

import json

import pytest
from django.urls import reverse

from learning.services.rounds import steps
from tests.builders import ScriptedJudge
from tests.teams.desk import correction
from tests.teams.test_routes import PRIVATE, addresses, walk

LINE = "install packages with pnpm"


@pytest.fixture(autouse=True)
def judge(monkeypatch):
    """Puts everything under the first sentence that it ever saw, and repeats in its drafts all that it is shown."""
    seen = []

    def label(question):
        seen.extend(event["raw"] for event in question["events"])
        return {"labels": [{"id": event["id"], "intent": seen[0]} for event in question["events"]]}

    def draft(question):
        shown = [*(event["raw"] for event in question["evidence"]), *(rule["text"] for rule in question["rules"])]
        return {"rule": "; ".join(dict.fromkeys(shown)), "reach": "any"}

    judge = ScriptedJudge(answers={"label": label, "draft": draft})
    monkeypatch.setattr(steps, "configured_judge", lambda: judge)
    return judge


def says(desk, name, text, days=(3, 2, 1)):
    desk.upload(name, events=[correction(text, days_ago=day, intent=None) for day in days])
    desk.round()


def given(desk, name):
    return [rule["text"] for rule in desk.program(name).get("/api/v1/rules/").json()["rules"]]


def assert_unseen_by(desk, name):
    workspace = desk.workspace
    parts = {
        "uid": [workspace.uid],
        "code": [record.code for records in (workspace.rules, workspace.proposals) for record in records.all()],
        "watch": [intent.pk for intent in workspace.intents.all()],
        "vetoes": [veto.pk for veto in workspace.vetoes.all()],
    }
    opened = walk(desk.browser(name), addresses(parts), workspace.uid, unseen=[PRIVATE], methods=["get"])
    assert reverse("learning:rules", args=[workspace.uid]) in opened
    assert PRIVATE not in json.dumps(desk.program(name).get("/api/v1/rules/").json())


@pytest.mark.parametrize("days", [(3, 2, 1), (1,)], ids=["a rule", "a watched group"])
def test_a_taught_line_shares_nothing_of_a_colleagues_even_once_it_is_confirmed(desk, days):
    says(desk, "member-a", f"use pnpm, {PRIVATE}", days)
    hers = given(desk, "member-a")
    told = desk.command("member-b", "teach", LINE)
    proposal = desk.workspace.proposals.get(status="open")
    assert (proposal.kind, proposal.person, given(desk, "member-b")) == ("mentor", "member-b", [])
    assert_unseen_by(desk, "member-b")

    told += desk.command("member-b", "adopt", proposal.code)
    assert PRIVATE not in told
    assert (given(desk, "member-a"), given(desk, "member-b"), given(desk, "viewer")) == (hers, [LINE], [])
    if hers:
        desk.round()
        assert (given(desk, "member-a"), given(desk, "member-b")) == (hers, [LINE])
        assert_unseen_by(desk, "member-b")


def test_the_veto_of_ones_own_rule_neither_silences_a_colleague_nor_shows(desk):
    says(desk, "member-a", f"use pnpm, {PRIVATE}")
    desk.command("member-a", "revoke", desk.workspace.rules.get().code)
    says(desk, "member-b", LINE)
    says(desk, "member-a", f"use pnpm again, {PRIVATE}", days=[0])
    assert (given(desk, "member-a"), given(desk, "member-b")) == ([], [LINE])
    assert_unseen_by(desk, "member-b")


def test_the_veto_of_a_team_rule_holds_for_everyone(desk):
    says(desk, "member-a", LINE)
    says(desk, "member-b", LINE, days=[1])
    desk.command("member-a", "revoke", desk.workspace.rules.get(person="").code)
    says(desk, "member-c", LINE)
    assert given(desk, "member-c") == []


def test_a_rule_that_became_the_teams_shows_nobodys_sentences(desk, judge):
    judge.answers["draft"] = lambda question: {"rule": LINE, "reach": "any"}
    says(desk, "member-a", f"use pnpm, {PRIVATE}")
    says(desk, "member-b", "pnpm, please", days=[0])
    assert given(desk, "viewer") == [LINE]
    assert_unseen_by(desk, "member-b")


def test_a_member_is_offered_no_decision_that_is_an_owners(desk, judge):
    says(desk, "member-a", LINE)
    says(desk, "member-b", LINE, days=[1])
    against = {"rule": "Use npm.", "reach": "any", "contradicts": [desk.workspace.rules.get().code]}
    judge.answers = {"draft": lambda question: against}
    desk.command("member-b", "teach", "install packages with npm")
    inbox = reverse("learning:proposals", args=[desk.workspace.uid])
    member, owner = (desk.browser(name).get(inbox).text for name in ("member-b", "owner"))
    assert ("Use npm." in member, 'value="adopt"' in member, 'value="adopt"' in owner) == (True, False, True)
