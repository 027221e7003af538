"""What every page does when an answer redraws it."""

import pytest
from playwright.sync_api import expect

from learning.selectors.pages.paging import PAGE_ROWS
from tests.pages.furniture import CHANGELOG, CHINESE, ask, learn, propose, url

TEXTS = ("Name the risks", "List the open questions", "Sort the imports")


def press_twice(page, button, *, quickly):
    """A slow second press comes after the answer, and the browser does not count it as a double click."""
    box = button.bounding_box()
    spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.click(*spot)
    page.locator(".toast").first.wait_for()
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    page.mouse.down(click_count=2 if quickly else 1)
    page.mouse.up(click_count=2 if quickly else 1)
    expect(page.locator("[aria-disabled]")).to_have_count(0)
    return posts


@pytest.mark.parametrize("query", ["?status=active", ""], ids=["the next row moves up", "it turns into Restore"])
def test_a_double_click_on_revoke_is_one_decision(page, furnished, query):
    page.goto(url(furnished, "rules") + query)
    assert press_twice(page, page.get_by_role("button", name="Revoke").first, quickly=not query) == []
    assert furnished.rules.filter(text__in=(CHANGELOG, CHINESE), status="retired").count() == 1


@pytest.mark.parametrize("name", ["Adopt", "Reject"])
def test_a_double_click_on_a_taught_item_is_one_decision(page, coding, name):
    for text in TEXTS:
        propose(coding, text, "mentor")
    page.goto(url(coding, "teach"))
    assert press_twice(page, page.get_by_role("button", name=name, exact=True).first, quickly=False) == []
    assert coding.proposals.filter(status="open").count() == 2
    page.get_by_role("button", name=name, exact=True).first.dblclick()
    expect(page.get_by_role("article")).to_have_count(1)
    assert coding.proposals.filter(status="open").count() == 1


def test_typing_outlasts_a_decision_on_another_card_and_is_handed_back_when_its_own_goes(page, coding):
    edited, other = (page.get_by_role("article", name=propose(coding, text).code) for text in TEXTS[:2])
    page.goto(url(coding, "proposals"))
    edited.locator("summary").click()
    edited.get_by_label("Wording").fill("写明最大的三个风险")
    other.get_by_role("button", name="Reject").click()
    expect(other).to_have_count(0)
    expect(edited.get_by_label("Wording")).to_be_visible()
    expect(edited.get_by_label("Wording")).to_have_value("写明最大的三个风险")

    edited.get_by_role("button", name="Defer").click()
    expect(page.get_by_label("what you had typed")).to_have_value("写明最大的三个风险")


def test_a_stale_form_keeps_its_typing_and_can_then_be_saved(page, coding):
    rule = learn(coding, CHANGELOG)
    page.goto(url(coding, "rule", rule.code))
    page.get_by_text("Edit the wording").click()
    page.get_by_label("Wording").fill("Keep the changelog current")
    coding.rules.update(text="Write a changelog entry")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", name="Write a changelog entry")).to_be_visible()
    expect(page.get_by_label("Wording")).to_have_value("Keep the changelog current")

    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", name="Keep the changelog current")).to_be_visible()
    expect(page.get_by_label("Wording")).to_be_hidden()


def test_groups_on_different_pages_are_merged(page, coding):
    keys = [ask(coding, f"Wish {number}", 1)[0] for number in range(PAGE_ROWS + 1)]
    learn(coding, CHANGELOG)
    page.goto(url(coding, "watch"))
    page.get_by_role("checkbox").first.check()
    page.get_by_role("link", name="Next").click()
    expect(page.locator("#merge").get_by_role("checkbox")).to_be_checked()
    page.get_by_role("checkbox").first.check()
    page.get_by_role("button", name="Merge").click()
    expect(page.get_by_role("status")).to_contain_text("Merged into")
    expect(page.locator(":checked")).to_have_count(0)
    assert coding.events.filter(key__in=keys).values("intent").distinct().count() == PAGE_ROWS


def test_an_export_follows_a_filter_that_was_not_submitted(page, furnished):
    page.goto(url(furnished, "rules"))
    page.get_by_role("searchbox").fill("changelog")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    table = download.value.path().read_text(encoding="utf-8")
    assert CHANGELOG in table
    assert CHINESE not in table
    page.get_by_role("searchbox").press("Enter")
    expect(page.locator(".entry")).to_have_count(1)


def test_the_audit_trails_quotations_are_readable_on_a_phone(open_page, furnished):
    page = open_page(viewport={"width": 360, "height": 700}, locale="zh-CN")
    page.goto("/admin/learning/event/")
    assert page.get_by_role("cell", name=CHINESE).first.bounding_box()["width"] > 200
