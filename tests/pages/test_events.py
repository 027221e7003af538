from django.db import connection

from learning.selectors.pages.search import has_search_index
from tests.pages.furniture import CHANGELOG, WATCHED, ask, url


def test_a_rule_links_to_exactly_its_evidence(client, furnished):
    rule = furnished.rules.get(text=CHANGELOG)
    assert set(client.get(url(furnished, "events"), {"rule": rule.code}).context["page"]) == set(rule.evidence.all())


def test_a_bad_line_is_shown_with_its_number_and_cause(client, furnished):
    page = client.get(url(furnished, "bad-lines")).text
    assert "Line 7" in page
    assert "it is not JSON" in page


def test_a_forgotten_event_leaves_the_list(client, furnished):
    [key] = ask(furnished, "Mention the merger with Acme", 1)
    client.post(url(furnished, "forget", furnished.events.get(key=key).pk))
    assert "Acme" not in client.get(url(furnished, "events")).text


def test_forgetting_everything_needs_the_workspaces_name(client, furnished):
    client.post(url(furnished, "forget-all"), {"name": "another"})
    assert furnished.events.filter(raw=WATCHED[0]).exists()
    client.post(url(furnished, "forget-all"), {"name": furnished.name})
    assert not furnished.events.filter(raw=WATCHED[0]).exists()


def test_the_search_index_has_outlasted_every_migration(db):
    assert has_search_index() == (connection.vendor == "sqlite")


def test_the_confirmation_warns_that_a_rule_may_go_with_its_event(client, furnished):
    page = client.get(url(furnished, "events"), {"rule": furnished.rules.get(text=CHANGELOG).code}).text
    assert page.count("or else is revoked") == page.count("Erase for good") > 0
