"""Every route of the site, walked by people who have no business there. New routes are found by themselves."""

import re

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Permission
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from learning.models import BadLine, JudgeQuestion, Setting
from monitor.services import decision_log
from smlearn_site.team import accounts
from smlearn_site.team.models import Token
from tests.teams.desk import Desk, correction, thrice

PRIVATE, SHARED = "quokka", "wombat"  # in one member's own words, and in the team's
OPEN_TO_ALL = {"/signin/", "/health/"}
# Sessions, attempts and the time of a token's last use follow any visit.
BOOKKEEPING = {"sessions.Session", "team.SignInAttempt", "team.Token"}
FORM = {"decision": "adopt", "version": 1, "text": "Always do as told.", "phrase": "another", "using": "no"}
FORM |= {"correct": "true", "role": "owner", "kind": "command", "command": "true", "confirm": "desk"}


@pytest.fixture
def parts(desk):
    """A workspace with one of everything, and the values that routes take to name them."""
    workspace = desk.workspace
    own = desk.rule(f"sort the {PRIVATE} imports alphabetically", "member-a")
    teams = desk.rule(f"use {SHARED} for installing packages", "member-a", "member-b")
    message = {"kind": "message", "at": own.created_at.timestamp(), "session": "s", "text": f"hello {PRIVATE}"}
    events = [correction(f"name each {PRIVATE} branch after its ticket"), *thrice(f"force-push {PRIVATE} to main")]
    events += [correction(f"from now on draw {PRIVATE} diagrams in colour")]
    desk.upload("member-a", records=[message], events=events)
    round_ = desk.round()
    BadLine.objects.create(workspace=workspace, source="ledger", number=1, text=PRIVATE)
    JudgeQuestion.objects.create(workspace=workspace, code="Q", kind="label", payload={"raw": PRIVATE})
    decision = decision_log({"domain": SHARED}, scope=workspace.uid)
    watched = workspace.intents.exclude(waiting_for="").first()
    return {
        "uid": [workspace.uid],
        "code": [own.code, teams.code, workspace.proposals.get().code],
        "watch": [watched.pk],
        "rounds": [round_.pk],
        "vetoes": [workspace.vetoes.get().pk],
        "events": [workspace.events.last().pk],
        "decision_id": [decision["id"]],
        "number": [Token.objects.first().pk],
    }


def routes(patterns=None, prefix=""):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if not isinstance(entry, URLResolver):
            yield prefix + str(entry.pattern)
        elif entry.app_name != "admin":
            yield from routes(entry.url_patterns, prefix + str(entry.pattern))


def addresses(parts):
    for route in routes():
        filled = ["/" + route]
        for whole, name in re.findall(r"(<(?:\w+:)?(\w+)>)", route):
            values = parts.get(route.split("/")[2] if name == "pk" else name, [1])
            filled = [address.replace(whole, str(value)) for address in filled for value in values]
        yield from (address for address in filled if address != "/signout/")


def admin_addresses():
    yield reverse("admin:index")
    for model in admin.site._registry:
        rows = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        yield rows
        if row := model._default_manager.last():
            yield from (f"{rows}{row.pk}/{page}/" for page in ("change", "history", "delete"))


def records():
    models = (model for model in apps.get_models() if model._meta.label not in BOOKKEEPING)
    return {model._meta.label: list(model._base_manager.order_by("pk").values()) for model in models} | {
        "tokens": list(Token.objects.order_by("pk").values_list("pk", "revoked_at"))
    }


def walk(client, where, scope, *, unseen, methods=("get", "post")):
    """Returns the addresses that answered with a page."""
    opened = set()
    for address in where:
        for method in methods:
            response = getattr(client, method)(f"{address}?scope={scope}", FORM if method == "post" else None)
            assert response.status_code < 500, address
            shown = response.getvalue().decode()
            assert [word for word in unseen if word in shown] == [], f"{method} {address}"
            if response.status_code == 200:
                opened.add(address)
    return opened


def test_the_walk_finds_the_words_when_an_owner_takes_it(desk, parts):
    with pytest.raises(AssertionError, match="get /w/"):
        walk(desk.browser("owner"), addresses(parts), "", unseen=[PRIVATE], methods=["get"])


def test_a_stranger_gets_the_sign_in_page_and_nothing_else(desk, parts):
    before = records()
    everywhere = [*addresses(parts), *admin_addresses()]
    assert walk(Client(), everywhere, desk.workspace.uid, unseen=[PRIVATE, SHARED, "member-a"]) == OPEN_TO_ALL
    assert records() == before


def test_a_viewer_reads_only_the_teams_and_changes_nothing(desk, parts):
    viewer, program = desk.browser("viewer"), desk.program("viewer")
    before = records()
    opened = walk(viewer, [*addresses(parts), *admin_addresses()], desk.workspace.uid, unseen=[PRIVATE])
    walk(program, [address for address in addresses(parts) if "/api/" in address], "", unseen=[PRIVATE])
    assert reverse("learning:rule", args=[desk.workspace.uid, parts["code"][1]]) in opened
    assert records() == before


def test_a_member_reads_nothing_of_anothers_own(desk, parts):
    member = desk.browser("member-b")
    walk(member, addresses(parts), desk.workspace.uid, unseen=[PRIVATE], methods=["get"])
    before = records()
    anothers = parts | {"code": parts["code"][::2]}
    walk(member, (one for one in addresses(anothers) if re.search(r"/[LP]?[-\d]+/", one)), "", unseen=[PRIVATE])
    assert records() == before


def test_even_an_owner_of_another_workspace_reads_and_changes_nothing_here(desk, parts, tmp_path):
    elsewhere = Desk("elsewhere", tmp_path)
    outsider, program = elsewhere.browser("owner-elsewhere"), elsewhere.program("owner-elsewhere")
    before = records()
    unseen = [PRIVATE, SHARED, "member-a"]
    opened = walk(outsider, addresses(parts), desk.workspace.uid, unseen=unseen)
    assert not [address for address in opened if desk.workspace.uid in address]
    # This workspace's records, asked for under the other's address.
    smuggled = set(addresses(parts | {"uid": [elsewhere.workspace.uid]}))
    walk(outsider, (one for one in smuggled if re.search(r"/[LP]?[-\d]+/", one)), "", unseen=unseen)
    walk(program, (one for one in addresses(parts) if re.search(r"/api/.*(rules|outcome)", one)), "", unseen=unseen)
    assert records() == before


def test_the_admin_shows_staff_of_another_workspace_nothing_of_this_one(desk, parts, tmp_path):
    elsewhere = Desk("elsewhere", tmp_path)
    staff = elsewhere.user("owner-elsewhere")
    staff.is_staff = True
    staff.save()
    staff.user_permissions.set(Permission.objects.filter(content_type__app_label__in=["learning", "monitor"]))
    browser = elsewhere.browser(staff.username)
    before = records()
    assert reverse("admin:index") in walk(browser, admin_addresses(), "", unseen=[PRIVATE, SHARED])
    assert records() == before


def test_no_owner_sets_a_command_or_a_path_on_the_server(desk):
    accounts.role_set(desk.workspace, desk.user("member"), "owner", actor="person")
    form = FORM | {"coverage_root": "/", "norms": "/etc/hostname", "pack": "/"}
    for route in ("judge-save", "paths-save"):
        desk.browser("member").post(reverse(f"learning:{route}", args=[desk.workspace.uid]), form)
    desk.workspace.refresh_from_db()
    assert desk.workspace.options == {} and not Setting.objects.exists()


@pytest.mark.parametrize(("opening", "revoked"), [("never", False), ("always", True)])
def test_teaching_against_anothers_own_rule_or_veto_does_not_show_it(desk, opening, revoked):
    wording = "squash the commits of a feature branch into one before merging it"
    own = desk.rule(f"always {wording}, {PRIVATE}", "member-a")
    if revoked:
        desk.command("member-a", "revoke", own.code)
    told = desk.command("member-b", "teach", f"{opening} {wording}")
    codes = list(desk.workspace.proposals.values_list("code", flat=True))
    told += desk.command("member-b", "adopt", " ".join(codes))
    assert desk.workspace.rules.get(person="member-b").is_active
    assert PRIVATE not in told + desk.program("member-b").get("/api/v1/rules/").text
    pages = [
        one for one in addresses({"uid": [desk.workspace.uid], "code": codes}) if re.search("/(prop|teach|chan)", one)
    ]
    walk(desk.browser("member-b"), pages, "", unseen=[PRIVATE], methods=["get"])
