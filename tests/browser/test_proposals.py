from playwright.sync_api import expect

from tests.pages.furniture import loaded, propose, url


def test_each_of_the_four_decisions(page, coding):
    texts = ["Name the risks", "List the open questions", "Use more emoji", "Sort the imports"]
    adopted, edited, rejected, deferred = (propose(coding, text) for text in texts)
    page.goto(url(coding, "proposals"))

    def press(proposal, name):
        card = page.get_by_role("article", name=proposal.code)
        card.get_by_role("button", name=name, exact=True).click()
        expect(card).to_have_count(0)

    press(adopted, "Adopt")
    card = page.get_by_role("article", name=edited.code)
    card.locator("summary").click()
    card.get_by_label("Wording").fill("End with the open questions")
    press(edited, "Adopt this wording")
    press(rejected, "Reject")
    press(deferred, "Defer")

    statuses = list(coding.proposals.order_by("pk").values_list("status", flat=True))
    assert statuses == ["adopted", "adopted", "rejected", "deferred"]
    assert "Name the risks" in loaded(coding)
    assert "End with the open questions" in loaded(coding)
    assert coding.vetoes.get().text == "Use more emoji"


def test_keys_decide_only_the_chosen_proposal(page, coding):
    first, second = propose(coding, "Name the risks"), propose(coding, "Use more emoji")
    page.goto(url(coding, "proposals"))
    for key in "ajjr":
        page.keyboard.press(key)
    expect(page.get_by_role("article")).to_have_count(1)
    expect(page.get_by_role("article", name=first.code)).to_be_focused()

    page.keyboard.press("e")
    page.keyboard.press("Control+a")
    page.keyboard.type("Name hard risks")
    expect(page.get_by_label("Wording")).to_have_value("Name hard risks")
    assert dict(coding.proposals.values_list("pk", "status")) == {first.pk: "open", second.pk: "rejected"}


def test_a_form_made_stale_by_another_tab_says_so_and_changes_nothing(page, coding):
    propose(coding, "Name the risks")
    other_tab = page.context.new_page()
    for tab in (page, other_tab):
        tab.goto(url(coding, "proposals"))
    other_tab.get_by_role("button", name="Reject").click()
    expect(other_tab.get_by_role("article")).to_have_count(0)

    page.get_by_role("button", name="Adopt", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("already rejected")
    assert not coding.rules.exists()
