from playwright.sync_api import expect

from learning.agents.local.local_files import read_briefing
from learning.selectors.guards import Instruction
from learning.services.deciding.guards import guard_set
from tests.pages.furniture import CHANGELOG, CHINESE, url


def test_a_guard_is_backtested_as_it_is_typed_and_raised_with_one_click(page, furnished):
    rule = furnished.rules.get(text=CHINESE)
    page.goto(url(furnished, "rule", rule.code))
    page.get_by_role("link", name="Write a guard").click()
    page.get_by_label("Commands", exact=True).press_sequentially("git commit")
    expect(page.get_by_text("It flags 1 of 1 occasions")).to_be_visible()
    page.get_by_role("button", name="Save the guard").click()
    page.get_by_role("button", name="Remind").dblclick()
    expect(page.get_by_role("button", name="Remind")).to_have_attribute("aria-pressed", "true")
    assert [entry["level"] for entry in read_briefing(furnished.root)["guards"] if entry["rule"] == rule.code] == [
        "remind"
    ]


def test_a_breach_is_marked_as_a_false_alarm_and_counted_again(page, furnished):
    rule = furnished.rules.get(text=CHINESE)
    (guard,) = guard_set(Instruction.of_rule(rule), {"on": "command", "commands": ["git commit"]}, actor="person")
    page.goto(url(furnished, "guard", rule.code))
    expect(page.locator("#breaches")).to_contain_text("git commit -m x")
    page.get_by_role("button", name="This was a false alarm").click()
    expect(page.locator("#breaches")).to_contain_text("False alarm")
    assert guard.tallies.get().breaches == 0
    page.get_by_role("button", name="Count it again").click()
    expect(page.get_by_role("button", name="This was a false alarm")).to_be_visible()
    assert guard.tallies.get().breaches == 1


def test_promoting_shows_the_diff_before_it_writes(page, furnished):
    page.goto(url(furnished, "rule", furnished.rules.get(text=CHANGELOG).code))
    page.get_by_role("link", name="Write it into the project").click()
    expect(page.get_by_text(f"+- {CHANGELOG}")).to_be_visible()
    assert not (furnished.path / "CLAUDE.md").exists()
    page.get_by_role("button", name="Write this").click()
    expect(page.get_by_role("status")).to_contain_text("Commit that")
    assert CHANGELOG in (furnished.path / "CLAUDE.md").read_text()
