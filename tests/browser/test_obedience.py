from playwright.sync_api import expect

from smlearn_site.demo.instructions import instructions_simulate
from tests.browser.test_accessibility import PHONE, faults
from tests.pages.furniture import url


def test_a_person_reads_the_verdicts_and_takes_what_is_offered(open_page, transactional_db, coding):
    instructions_simulate(coding)
    address = url(coding, "obedience")
    assert faults(open_page(**PHONE), [address]) == []
    page = open_page()
    assert faults(page, [address]) == []

    page.get_by_role("button", name="Remind the agent").first.click()
    expect(page.get_by_role("button", name="Remind the agent")).to_have_count(0)
    assert coding.guards.filter(level="remind").count() == 1

    page.get_by_role("link", name="Show the fix").click()
    expect(page.locator("ins").last).to_have_text("+@AGENTS.md")
    page.get_by_role("button", name="Write this").click()
    expect(page.get_by_text("CLAUDE.md is changed")).to_be_visible()
    expect(page.get_by_role("link", name="Show the fix")).to_have_count(0)
