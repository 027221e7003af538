from playwright.sync_api import expect

from smlearn_site.signin import link_issue
from tests.pages.furniture import CHANGELOG, url


def test_only_the_printed_link_opens_the_dashboard(open_page, furnished):
    page = open_page(signed_in=False)
    page.goto(url(furnished, "rules"))
    assert "/signin/" in page.url
    assert CHANGELOG not in page.content()

    page.goto(link_issue())
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    expect(page.get_by_role("link", name=CHANGELOG).first).to_be_visible()

    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/signin/")
