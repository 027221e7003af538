import json
import re

import pytest
from click.testing import CliRunner
from django.contrib.auth import authenticate
from django.test import Client
from django.urls import reverse

from smlearn_base.errors import Refused
from smlearn_site.cli import cli
from smlearn_site.cli.serving import team
from smlearn_site.team import accounts
from smlearn_site.team.models import Token
from tests.teams.desk import PASSWORD


@pytest.fixture
def run(db, monkeypatch):
    monkeypatch.setattr(team, "boot", lambda: None)  # the test database is up already
    return lambda *words, typed="": (
        CliRunner().invoke(cli, ["team", *words], input=typed, catch_exceptions=False).stdout
    )


def test_the_commands_set_up_a_team(run):
    run("workspace", "add", "Desk", "--profile", "investor")
    run("user", "add", "first", typed=f"{PASSWORD}\r\n")
    run("role", "first", "desk", "owner")
    secret = run("token", "add", "first", "desk").strip()
    assert authenticate(username="first", password=PASSWORD)
    assert Client(headers={"Authorization": f"Bearer {secret}"}).get("/api/v1/rules/").json()["role"] == "owner"
    assert json.loads(run("list", "--json"))["accounts"][0]["roles"] == {"Desk": "owner"}
    assert secret not in run("list")


def test_a_local_user_gets_a_token_for_the_monitor(run):
    program = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {run('token', 'add').strip()}"})
    assert program.post("/monitor/api/v1/decisions/", {"confidence": 0.9}, "application/json").json()["verdict"]
    run("token", "revoke", str(Token.objects.get().pk))
    assert program.post("/monitor/api/v1/decisions/", {}, "application/json").status_code == 401


@pytest.mark.parametrize(
    ("name", "password", "cause"),
    [
        ("Person", PASSWORD, "reserved"),
        ("MEMBER", PASSWORD, "already"),
        ("a/b", PASSWORD, "cannot be a user name"),
        ("second", "short", "too short"),
    ],
)
def test_a_bad_account_is_refused(desk, name, password, cause):
    desk.user("member")
    with pytest.raises(Refused, match=cause):
        accounts.user_add(name, password=password)


def test_the_last_owner_stays(desk):
    with pytest.raises(Refused, match="only owner"):
        accounts.role_set(desk.workspace, desk.user("owner"), "member", actor="owner")


def test_an_owner_changes_a_role_on_the_page_and_history_says_who(desk):
    desk.user("viewer")
    desk.browser("owner").post(reverse("team:role", args=[desk.workspace.uid]), {"name": "viewer", "role": "member"})
    assert desk.user("viewer").memberships.get().role == "member"
    assert desk.workspace.history.last().actor == "owner"


def test_a_member_cannot_raise_their_own_role(desk):
    address = reverse("team:role", args=[desk.workspace.uid])
    assert desk.browser("member").post(address, {"name": "member", "role": "owner"}).status_code == 403


def test_a_token_made_on_the_page_is_shown_once(desk):
    browser = desk.browser("member")
    page = browser.post(reverse("team:token_add"), {"workspace": desk.workspace.uid, "label": "laptop"}).text
    secret = re.search(r"sml_[\w-]+", page)[0]
    assert Client(headers={"Authorization": f"Bearer {secret}"}).get("/api/v1/rules/").status_code == 200
    assert secret not in browser.get(reverse("team:index")).text


def test_only_its_holder_or_an_owner_revokes_a_token(desk):
    desk.token("member-a")
    address = reverse("team:token_revoke", args=[Token.objects.get().pk])
    assert desk.browser("member-b").post(address).status_code == 404
    desk.browser("owner").post(address)
    assert Token.objects.get().revoked_at


def test_adding_an_owner_as_a_member_does_not_demote_them(desk):
    desk.user("owner-b")
    address = reverse("team:role", args=[desk.workspace.uid])
    page = desk.browser("owner-a").post(address, {"name": "Owner-B", "adding": "yes"}, follow=True)
    assert "keeps their role" in page.text
    assert desk.user("owner-b").memberships.get().role == "owner"


def test_a_disabled_owner_does_not_count_as_the_one_who_stays(desk):
    disabled = desk.user("owner-b")
    disabled.is_active = False
    disabled.save()
    with pytest.raises(Refused, match="only owner"):
        accounts.role_set(desk.workspace, desk.user("owner-a"), "member", actor="owner-a")
    accounts.role_set(desk.workspace, disabled, None, actor="owner-a")
    assert not disabled.memberships.exists()


@pytest.mark.parametrize("route", ["signout", "team:token_add"])
def test_a_form_sent_from_a_stale_tab_leads_to_the_overview_after_signing_in_in_any_case(desk, route):
    desk.user("member")
    browser = Client()
    form = browser.post(reverse(route), follow=True)
    fields = {"username": "Member", "password": PASSWORD, "next": form.context["next"]}
    page = browser.post(reverse("signin"), fields, follow=True)
    assert (page.status_code, page.request["PATH_INFO"]) == (
        200,
        reverse("learning:overview", args=[desk.workspace.uid]),
    )
