import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from learning.models import Workspace
from learning.selectors.settings import user_settings
from learning.services.running.rounds import round_run
from tests.pages.furniture import CHANGELOG, ask, learn, list_pages, propose, url

PRIVATE = "Spell out every zebra"


@pytest.fixture
def team(db):
    """A rule of the team's, and a rule, a proposal and a watched group that only `second` stands behind."""
    workspace = Workspace.objects.create(name="desk")
    ask(workspace, CHANGELOG, 2, person="first")
    learn(workspace, CHANGELOG, person="second")
    learn(workspace, PRIVATE, person="second", home="docs")
    ask(workspace, "Count each zebra twice", 2, person="second")
    round_run(workspace, actor="second")
    propose(workspace, "Paint a zebra", "mentor", person="second")
    return workspace


@pytest.fixture
def enter(client, team):
    def enter(role):
        user = User.objects.create(username="first", is_staff=True)
        team.memberships.create(user=user, role=role)
        client.force_login(user)

    return enter


@pytest.mark.parametrize("role", ["viewer", "member"])
def test_no_page_or_export_shows_what_is_another_persons_alone(client, team, enter, role):
    enter(role)
    shared, private = team.rules.get(text=CHANGELOG), team.rules.get(text=PRIVATE)
    paths = [*list_pages(team), url(team, "rules-csv"), url(team, "rules-json"), url(team, "rule", shared.code)]
    paths += [reverse(f"admin:learning_{name}_changelist") for name in ("rule", "event", "intent", "history")]
    for path in paths:
        answer = client.get(path)
        assert answer.status_code in (200, 403), path
        assert "zebra" not in answer.text, path
    assert CHANGELOG in client.get(url(team, "rules")).text
    assert client.get(url(team, "rule", private.code)).status_code == 404


def test_a_viewer_is_offered_no_change_and_can_make_none(client, team, enter):
    enter("viewer")
    rule = team.rules.get(text=CHANGELOG)
    assert "hx-post" not in client.get(url(team, "rule", rule.code)).text
    assert client.post(url(team, "rule-revoke", rule.code)).status_code == 403
    client.post(reverse("admin:learning_rule_changelist"), {"action": "revoke", "_selected_action": rule.pk})
    assert team.rules.get(pk=rule.pk).is_active


def test_a_member_forgets_only_their_own_words(client, team, enter):
    enter("member")
    evidence = team.rules.get(text=CHANGELOG).evidence
    assert client.post(url(team, "forget", evidence.filter(person="second")[0].pk)).status_code == 404
    assert client.post(url(team, "forget", evidence.filter(person="first")[0].pk)).status_code == 302
    assert team.events.get(forgotten=True).person == "first"


def test_an_owner_sees_whose_rule_it_is(client, team, enter):
    enter("owner")
    assert "Only for second" in client.get(url(team, "rules")).text


def test_not_even_an_owner_names_a_judge_or_a_path(client, team, enter):
    enter("owner")
    assert client.post(url(team, "judge-save"), {"kind": "command", "command": "my-judge"}).status_code == 403
    assert client.post(url(team, "paths-save"), {"norms": "STYLE.md"}).status_code == 403
    assert client.get(reverse("admin:learning_setting_changelist")).status_code == 403
    assert user_settings() == {}
