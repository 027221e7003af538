import pytest

from learning.models import Workspace
from monitor.models import Domain, LoggedDecision, ThresholdChange
from smlearn_site.signin import local_user
from smlearn_site.team.tokens import token_issue
from tests.monitoring.samples import CALM, import_levels, raise_alarms
from tests.monitoring.test_pages import ADMIN, PAGES

DECISIONS = "/monitor/api/v1/decisions/"


@pytest.fixture
def ours(db):
    for uid in ("", "theirs", "ours"):
        raise_alarms(3, f"secret-{uid}", scope=uid)
        import_levels((0.9, 1, 1), domain=f"secret-{uid}", scope=uid)
    Workspace.objects.create(uid="theirs", name="Their desk")
    return Workspace.objects.create(uid="ours", name="Our desk")


@pytest.fixture
def join(ours, client, django_user_model):
    def as_role(role):
        user = django_user_model.objects.create(username=role, is_staff=True)
        ours.memberships.create(user=user, role=role)
        client.force_login(user)
        return user

    return as_role


def changes_in(scope):
    decision = LoggedDecision.objects.filter(domain__scope=scope)
    return {
        f"/monitor/decisions/{decision.filter(imported=None)[0].pk}/outcome/?": {"correct": "true"},
        f"/monitor/thresholds/{ThresholdChange.objects.get(domain__scope=scope).pk}/undo/?": {},
        f"/monitor/thresholds/certify/?domain=secret-{scope}&": {"budget": "10"},
        f"/monitor/imports/{decision.exclude(imported=None)[0].imported_id}/remove/?": {},
    }


def snapshot():
    return [list(model.objects.order_by("pk").values()) for model in (Domain, LoggedDecision, ThresholdChange)]


def call(client, address, body, token):
    return client.post(address, body, "application/json", headers={"authorization": f"Bearer {token}"})


def test_a_member_reads_their_own_workspace_only(join, client):
    join("member")
    text = "".join(client.get(address).text for address in [f"/monitor/{page}" for page in PAGES] + ADMIN)
    assert text.count("secret-") == text.count("secret-ours") > 0
    assert "Their desk" not in text
    assert {client.get(f"/monitor/{page}?scope=theirs").status_code for page in PAGES} == {404}


def test_an_owner_changes_nothing_in_another_scope(join, client):
    join("owner")
    before = snapshot()
    for address, posted in (changes_in("theirs") | changes_in("")).items():
        for scope in ("theirs", "ours", ""):
            client.post(f"{address}scope={scope}", posted)
    assert snapshot() == before


@pytest.mark.parametrize(
    ("role", "statuses"), [("viewer", [403] * 4), ("member", [302, 403, 403, 403]), ("owner", [302] * 4)]
)
def test_members_report_outcomes_and_owners_set_thresholds(join, client, role, statuses):
    join(role)
    assert [client.post(address, posted).status_code for address, posted in changes_in("ours").items()] == statuses


def test_the_json_route_logs_in_its_tokens_scope(join, ours, client):
    token = token_issue(join("member"), ours)[1]
    decision = call(client, DECISIONS, CALM, token).json()
    assert call(client, f"{DECISIONS}{decision['id']}/outcome/", {"correct": True}, token).status_code == 200
    logged = LoggedDecision.objects.get(pk=decision["id"])
    assert (logged.domain.scope, logged.actor, logged.correct) == ("ours", "member", True)
    other = LoggedDecision.objects.filter(domain__scope="theirs")[0].pk
    assert call(client, f"{DECISIONS}{other}/outcome/", {"correct": True}, token).status_code == 404


def test_the_json_route_takes_a_token_and_no_session(admin_client):
    assert call(admin_client, DECISIONS, CALM, "wrong").status_code == 401


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("", '{"confidence": NaN}', 400),
        ("", b"\xff", 400),
        ("", "[" * 9000, 400),
        ("", " " * 10_001, 413),
        ("D-1/outcome/", "[]", 400),
        ("D-1/outcome/", '{"correct": "no"}', 400),
    ],
    ids=range(6),
)
def test_the_json_route_explains_bad_input(db, client, path, body, status):
    response = call(client, DECISIONS + path, body, token_issue(local_user(), None)[1])
    assert (response.status_code, list(response.json())) == (status, ["error"])
