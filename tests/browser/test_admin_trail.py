from django.urls import reverse
from playwright.sync_api import expect

from tests.builders import learned_rule
from tests.pages.furniture import CHANGELOG, loaded, url


def test_links_lead_from_a_rule_to_its_round_question_events_and_history(page, coding):
    rule = learned_rule(coding)
    page.goto(url(coding, "rule", rule.code))
    page.get_by_role("link", name="Trace every record").click()

    def follow(row, name, *, to_see):
        page.locator(f".field-{row}").get_by_role("link", name=name).click()
        expect(page.locator("#content-main")).to_contain_text(to_see)
        page.go_back()

    follow("round", "round 1", to_see=rule.code)
    follow("question", rule.question.code, to_see=rule.question.answer["rule"])
    follow("trail", "Events", to_see=rule.evidence.first().key)
    follow("trail", "History", to_see="It passed every gate")


def test_an_admin_action_changes_the_file_and_leaves_a_history_row(page, furnished):
    page.goto(reverse("admin:learning_rule_changelist") + "?q=changelog")
    page.locator("#action-toggle").check()
    page.locator("select[name=action]").select_option("revoke")
    page.locator("button[name=index]").click()
    expect(page.locator(".messagelist")).to_contain_text("is revoked")
    assert CHANGELOG not in loaded(furnished)
    assert furnished.history.filter(rule__text=CHANGELOG, action="revoked", actor="person").exists()
