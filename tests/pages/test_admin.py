import re

import pytest
from django.apps import apps
from django.contrib import admin
from django.urls import reverse

from tests.pages.furniture import CHANGELOG, CHINESE, loaded

MODELS = list(apps.get_app_config("learning").get_models())


def address(model, view, *arguments):
    return reverse(f"admin:learning_{model._meta.model_name}_{view}", args=arguments)


def test_every_model_is_listed_searched_and_shown_with_links_that_work(client, furnished):
    for model in MODELS:
        assert admin.site.is_registered(model), model
        assert client.get(address(model, "changelist"), {"q": "a"}).status_code == 200, model
        if row := model.objects.first():
            page = client.get(address(model, "change", row.pk)).text
            for link in re.findall(r'href="([^"]+__id__exact=\d+)"', page):
                assert client.get(link).status_code == 200, link


def test_not_even_a_superuser_adds_edits_or_deletes(client, furnished):
    for model in MODELS:
        assert client.post(address(model, "add")).status_code == 403, model
        if row := model.objects.first():
            assert client.post(address(model, "change", row.pk), {"raw": "x"}).status_code == 403, model
            assert client.post(address(model, "delete", row.pk), {"post": "yes"}).status_code == 403, model


def test_search_finds_a_two_character_chinese_word(client, furnished):
    page = client.get(reverse("admin:learning_rule_changelist"), {"q": "测试"}).text
    assert CHINESE in page
    assert CHANGELOG not in page


@pytest.mark.parametrize(("action", "status"), [("adopt", "adopted"), ("reject", "rejected"), ("defer", "deferred")])
def test_a_proposal_is_decided_through_its_service(client, furnished, action, status):
    proposal = furnished.proposals.get(kind="mentor")
    client.post(reverse("admin:learning_proposal_changelist"), {"action": action, "_selected_action": proposal.pk})
    assert proposal.history.filter(action=status, actor="person").exists()
    assert (proposal.text in loaded(furnished)) == (action == "adopt")
