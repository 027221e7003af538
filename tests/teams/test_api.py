import pytest
from django.test import Client

from smlearn_site.signin import local_user
from smlearn_site.team.models import Token
from smlearn_site.team.protocol import MOST_ITEMS, MOST_REQUEST_BYTES
from smlearn_site.team.tokens import token_issue, token_revoke
from tests.teams.desk import DATES, PNPM, correction

RULES, UPLOAD = "/api/v1/rules/", "/api/v1/upload/"


def test_only_a_hash_of_a_token_is_stored(desk):
    secret = desk.token("member")
    assert secret.removeprefix("sml_") not in str(list(Token.objects.values()))


def test_a_revoked_token_stops_working(desk):
    program = desk.program("member")
    assert program.get(RULES).status_code == 200
    token_revoke(Token.objects.get())
    assert program.get(RULES).status_code == 401


def test_a_token_ends_with_its_account(desk):
    program, user = desk.program("member"), desk.user("member")
    user.is_active = False
    user.save()
    assert program.get(RULES).status_code == 401


def test_a_session_is_no_token_and_a_token_is_no_session(desk):
    assert desk.browser("owner").get(RULES).status_code == 401
    assert desk.program("owner").get("/team/").status_code == 302


def test_a_monitor_token_reaches_no_workspace(db):
    headers = {"Authorization": f"Bearer {token_issue(local_user(), None)[1]}"}
    assert Client(headers=headers).get(RULES).status_code == 403


def test_a_viewer_cannot_upload(desk):
    assert desk.upload("viewer", events=[correction(PNPM)]).status_code == 403
    assert not desk.workspace.events.exists()


@pytest.mark.parametrize(
    ("body", "status"),
    [
        pytest.param(b"", 400, id="empty"),
        pytest.param(b"[]", 400, id="not an object"),
        pytest.param(b"\xff\xfe{", 400, id="not UTF-8"),
        pytest.param(b'{"path": "/etc"}', 400, id="unknown key"),
        pytest.param(b'{"events": [' + b"[" * 100_000 + b"]}", 400, id="deep"),
        pytest.param(b'{"events": [' + b"0," * MOST_ITEMS + b"0]}", 400, id="too many"),
        pytest.param(b" " * (MOST_REQUEST_BYTES + 1), 413, id="too large"),
    ],
)
def test_a_malformed_request_is_refused_with_its_cause(desk, body, status):
    response = desk.program("member").post(UPLOAD, body, "application/json")
    assert response.status_code == status
    assert response.json()["error"]


def test_a_bad_item_is_reported_and_the_rest_is_stored(desk):
    events = [correction(PNPM, type="rant"), correction("a\0b " + DATES), 7]
    told = desk.upload("member", events=events, records=[{"kind": "message"}], signals=[{"rule": "x"}]).json()["told"]
    assert len(told) == 4
    assert desk.workspace.events.get().raw == "ab " + DATES


def test_two_people_may_use_the_same_ids_and_cannot_sign_as_each_other(desk):
    event = correction(PNPM, person="member-b")
    desk.upload("member-a", events=[event])
    desk.upload("member-b", events=[event])
    assert sorted(desk.workspace.events.values_list("person", flat=True)) == ["member-a", "member-b"]
    assert desk.workspace.sessions.count() == 2


def test_nobody_reports_on_a_rule_that_is_anothers(desk):
    rule = desk.rule(PNPM, "member-a")
    start = {"kind": "start", "at": rule.created_at.timestamp(), "session": "s", "given": [rule.code]}
    signal = {"rule": rule.code, "day": "2999-01-01", "key": "1", "recurrence": True}
    desk.upload("member-b", records=[start], signals=[signal], events=[correction(DATES, mrule=rule.code)])
    desk.round()
    assert not rule.signals.exists()
    assert desk.workspace.sessions.get(key="member-b/s").given == []


def test_asking_for_a_round_queues_one_and_runs_none_in_the_request(desk):
    desk.command("member", "learn")
    desk.command("member", "learn")
    assert [round_.status for round_ in desk.workspace.rounds.all()] == ["queued"]
