import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.db import OperationalError
from django.db.models import F
from django.test import Client

from smlearn_site import health
from smlearn_site.signin import ATTEMPT_WINDOW, ATTEMPTS_PER_ADDRESS, ATTEMPTS_PER_NAME, link_issue
from smlearn_site.team.models import SignInAttempt

pytestmark = pytest.mark.django_db
RIGHT = {"username": "member", "password": "a long pass phrase"}


@pytest.fixture
def account():
    return User.objects.create_user(**RIGHT)


def test_the_printed_link_signs_in(client):
    assert client.get(link_issue())["Location"] == "/"
    assert get_user(client).is_superuser


@pytest.mark.parametrize("key", ["", "wrong", "钥"])
def test_another_key_does_not(client, key):
    link_issue()
    assert client.get("/signin/", {"key": key}).status_code == 403
    assert get_user(client).is_anonymous


def test_a_new_link_ends_the_old_one(client):
    old = link_issue()
    link_issue()
    assert client.get(old).status_code == 403


def test_a_link_leads_to_no_other_site(client):
    assert client.get(link_issue() + "&next=https://example.com/")["Location"] == "/"


def test_attempts_on_a_name_are_limited_in_any_spelling_until_the_window_passes(client, account):
    for number in range(ATTEMPTS_PER_NAME):
        assert client.post("/signin/", {"username": " " * number + "Ｍember", "password": "guess"}).status_code == 200
    assert client.post("/signin/", RIGHT).status_code == 429
    assert get_user(client).is_anonymous

    SignInAttempt.objects.update(at=F("at") - ATTEMPT_WINDOW)
    client.post("/signin/", RIGHT)
    assert get_user(client) == account


def test_attempts_from_one_address_are_limited(client, account):
    SignInAttempt.objects.bulk_create(SignInAttempt(name=n, address="127.0.0.1") for n in range(ATTEMPTS_PER_ADDRESS))
    assert client.post("/signin/", RIGHT).status_code == 429
    assert client.post("/signin/", RIGHT, REMOTE_ADDR="127.0.0.2").status_code == 302


def test_the_admin_has_no_form_of_its_own(client):
    User.objects.create_superuser(**RIGHT)
    assert client.post("/admin/login/", RIGHT)["Location"].startswith("/signin/")
    assert get_user(client).is_anonymous


def test_a_post_needs_its_csrf_token(account):
    assert Client(enforce_csrf_checks=True).post("/signin/", RIGHT).status_code == 403


def test_another_host_name_is_refused(client):
    assert client.get(link_issue(), headers={"Host": "rebound.example.com"}).status_code == 400
    assert get_user(client).is_anonymous


def test_pages_allow_no_inline_or_foreign_script(client):
    policy = client.get("/signin/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy and "unsafe" not in policy


def test_an_ended_session_sends_the_whole_page_to_sign_in(client):
    assert client.get("/team/", headers={"HX-Request": "true"}, follow=True)["HX-Redirect"] == "/signin/"


def test_health_needs_no_sign_in_and_fails_with_the_database(client, monkeypatch):
    def unreachable():
        raise OperationalError("password authentication failed")

    assert client.get("/health/").json() == {"database": True, "worker": False}
    monkeypatch.setattr(health, "worker_state", unreachable)
    response = client.get("/health/")
    assert response.status_code == 503 and "password" not in response.text
