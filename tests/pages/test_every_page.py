import re

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from learning import urls
from learning.services.deciding.proposals import proposal_decide
from learning.services.running.rounds import round_run
from smlearn_site.signin import local_user
from tests.pages.furniture import ask, learn, list_pages, propose, record_pages, url

MARKUP = "<b onclick=x>bold</b>"


def query_counts(client, paths):
    counts = {}
    for path in paths:
        with CaptureQueriesContext(connection) as queries:
            assert client.get(path).status_code == 200, path
        counts[path] = len(queries)
    return counts


def test_every_page_of_an_empty_workspace_opens(client, coding):
    assert all(query_counts(client, list_pages(coding)).values())


def test_the_number_of_queries_does_not_grow_with_the_data(client, furnished):
    paths = [*list_pages(furnished), *record_pages(furnished), url(furnished, "rules-csv")]
    paths += [reverse(f"admin:learning_{name}_changelist") for name in ("rule", "proposal", "event", "history")]
    few = query_counts(client, paths)

    wishes = {"debug": "Reproduce bugs first", "review": "Quote line numbers", "plan": "Estimate in days"}
    for home, text in wishes.items():
        ask(furnished, text, 3, home=home)
        ask(furnished, home[::-1], 2)
    round_run(furnished, actor="person")
    for rule in furnished.rules.filter(text__in=wishes.values()):
        propose(furnished, f"Not: {rule.text}", "amendment", against=rule)
        propose(furnished, f"Also: {rule.text}", "mentor")
        proposal_decide(propose(furnished, f"Never: {rule.text}"), "reject", actor="person")

    assert query_counts(client, paths) == few


def test_markup_in_users_text_is_shown_as_text(client, coding):
    coding.name = MARKUP
    coding.save()
    rule = learn(coding, f"Write {MARKUP}")
    propose(coding, f"Avoid {MARKUP}", "amendment", against=rule)
    ask(coding, MARKUP, 2, target=MARKUP)
    round_run(coding, actor="person")
    admin = [reverse("admin:learning_rule_change", args=[rule.pk]), reverse("admin:learning_event_changelist")]
    for path in [*list_pages(coding), *record_pages(coding), *admin]:
        page = client.get(path, {"q": MARKUP} if path.endswith("rules/") else None).text
        assert "<b onclick" not in page, path
        assert "&lt;b onclick" in page, path


def test_pages_hold_no_inline_script_or_style_and_name_no_other_host(client, furnished):
    for path in [*list_pages(furnished), *record_pages(furnished)]:
        page = client.get(path).text
        assert not re.search(r'<script>|<style|\sstyle=|\son[a-z]+=|(src|href)="(https?:)?//', page), path


def test_nothing_changes_by_get_or_without_the_csrf_token(furnished):
    client = Client(enforce_csrf_checks=True)
    client.force_login(local_user())
    revision = type(furnished).objects.get().revision
    known = {"code": furnished.rules.earliest("pk").code, "pk": 1}
    for route in urls.in_workspace:
        path = url(furnished, route.name, *(known[part] for part in route.pattern.converters))
        assert client.get(path).status_code in (200, 404, 405), path
        assert client.post(path).status_code == 403, path
    furnished.refresh_from_db()
    assert furnished.revision == revision


def test_a_form_never_leads_on_to_another_site(client, furnished):
    code = furnished.rules.earliest("pk").code
    answer = client.post(url(furnished, "rule-revoke", code), {"next": "//elsewhere.example/"})
    assert answer.url == url(furnished, "rules")


def test_a_long_list_is_paged_and_an_odd_page_number_is_no_error(client, coding):
    ask(coding, "Name the risks", 30)
    shown = {
        wanted: len(client.get(url(coding, "events"), {"page": wanted}).context["page"])
        for wanted in ("1", "2", "9" * 30, "x", "-1")
    }
    assert list(shown.values()) == [25, 5, 5, 25, 25]
