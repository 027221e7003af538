"""Undo puts back what was, in the records and in the files that agents load."""

import pytest
from django.contrib.auth.models import User
from django.test import Client

from learning.models import Event, Intent, Proposal, Rule, Undo, Veto
from learning.services.deciding.rules import rule_restore, rule_revoke
from learning.services.forgetting.forget import event_forget
from learning.services.running.rounds import round_run
from monitor.models import LoggedDecision
from tests.builders import learned_rule, settled, signals
from tests.pages.furniture import CHANGELOG, REVOKED, WATCHED, loaded, propose, url


def state(workspace):
    rows = [list(model.objects.order_by("pk").values()) for model in (Rule, Proposal, Veto, Event)]
    watched = list(Intent.objects.exclude(waiting_for="").order_by("pk").values())
    return rows, watched, loaded(workspace), list(LoggedDecision.objects.values_list("pk", "correct"))


def press(client, address, **fields):
    """The message, and the address of its Undo."""
    [message] = client.post(address, fields, follow=True).context["messages"]
    return message.message, message.extra_tags


def deciding(workspace, kind, decision, **fields):
    proposal = workspace.proposals.get(kind=kind, status="open")
    return url(workspace, "decide", proposal.code), {"decision": decision, "version": proposal.version, **fields}


def group(workspace, number=0):
    return workspace.intents.get(phrase=WATCHED[number])


def on_rule(workspace, route, wording, **fields):
    return url(workspace, route, workspace.rules.get(text=wording).code), fields


DECISIONS = {
    "revoke": lambda ws: on_rule(ws, "rule-revoke", CHANGELOG),
    "restore": lambda ws: on_rule(ws, "rule-restore", REVOKED),
    "reword": lambda ws: on_rule(ws, "rule-edit", CHANGELOG, was=CHANGELOG, text="Keep a changelog"),
    "adopt an amendment": lambda ws: deciding(ws, "amendment", "adopt"),
    "edit and adopt": lambda ws: deciding(ws, "mentor", "edit", text="List the risks"),
    "reject": lambda ws: deciding(ws, "mentor", "reject"),
    "defer": lambda ws: deciding(ws, "mentor", "defer"),
    "dismiss": lambda ws: (url(ws, "group-dismiss", group(ws).pk), {}),
    "merge": lambda ws: (url(ws, "group-merge"), {"group": [group(ws).pk, group(ws, 1).pk]}),
    "split": lambda ws: (url(ws, "group-split", group(ws).pk), {"event": group(ws).events.first().pk, "phrase": "New"}),
}


def test_each_decision_is_undone_exactly_and_only_once(client, furnished):
    for name, decision in DECISIONS.items():
        before = state(furnished)
        address, fields = decision(furnished)
        _message, undo = press(client, address, **fields)
        assert state(furnished) != before, name
        assert press(client, undo)[0].startswith("Undone."), name
        assert state(furnished) == before, name
        assert press(client, undo)[0] == "That can no longer be undone."


def test_an_adopted_rule_comes_back_adopted_even_after_a_round(client, coding):
    rule = settled(learned_rule(coding, draft={"confidence": 0.9}), 5, satisfied=True)
    assert rule.status == "adopted"
    before = state(coding)
    message, undo = press(client, url(coding, "rule-revoke", rule.code))
    assert message == f"“{rule.text}” ({rule.code}) is revoked."
    round_run(coding, actor="person")
    press(client, undo)
    assert state(coding) == before
    assert rule.history.latest("pk").action == "undone"


def test_nothing_is_undone_once_something_has_built_on_it(client, furnished):
    address, fields = deciding(furnished, "mentor", "adopt")
    _message, undo = press(client, address, **fields)
    rule = furnished.rules.latest("pk")
    signals(rule, 1, satisfied=True)
    assert "nothing was undone" in press(client, undo)[0]

    _message, undo = press(client, url(furnished, "rule-revoke", rule.code))
    rule_restore(rule, actor="person")
    rule_revoke(rule, actor="person")
    assert "nothing was undone" in press(client, undo)[0]
    assert rule.text not in loaded(furnished)


def test_an_undo_never_brings_back_a_rule_beside_its_opposite(client, furnished):
    old = furnished.rules.get(text=CHANGELOG)
    _message, undo = press(client, url(furnished, "rule-revoke", old.code))
    address, fields = deciding(furnished, "amendment", "adopt")
    press(client, address, **fields)
    assert "cannot stand beside “Leave the changelog to releases”" in press(client, undo)[0]
    assert CHANGELOG not in loaded(furnished)


@pytest.mark.parametrize("afterwards", ["another user", "forgetting"])
def test_an_undo_is_its_authors_and_ends_with_forgetting(client, coding, afterwards):
    proposal = propose(coding, "Name the risks")
    _message, undo = press(client, url(coding, "decide", proposal.code), decision="reject", version=1)
    if afterwards == "forgetting":
        event_forget(coding.events.get(), actor="person")
        assert not Undo.objects.exists()
    else:
        client = Client()
        client.force_login(User.objects.create_superuser("mia"))
    client.post(undo)
    assert coding.proposals.get().status == "rejected"


def test_an_undo_with_an_unknown_key_calls_nothing_and_changes_nothing(client, coding, tmp_path):
    rule = learned_rule(coding, CHANGELOG)
    _, undo = press(client, url(coding, "rule-revoke", rule.code))
    Undo.objects.update(calls=[["os.mkdir", [str(tmp_path / "made")]]])
    assert "can no longer be undone" in press(client, undo)[0]
    assert not (tmp_path / "made").exists() and not coding.rules.get().is_active
