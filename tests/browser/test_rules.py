from playwright.sync_api import expect

from tests.pages.furniture import CHANGELOG, loaded, url


def test_one_click_takes_a_rule_out_of_its_file_and_one_brings_it_back(page, furnished):
    page.goto(url(furnished, "rules"))
    row = page.get_by_role("listitem").filter(has_text=CHANGELOG)

    row.get_by_role("button", name="Revoke").click()
    expect(row).to_contain_text("Revoked")
    assert CHANGELOG not in loaded(furnished)

    row.get_by_role("button", name="Restore").click()
    expect(row).to_contain_text("On trial")
    assert CHANGELOG in loaded(furnished)


def test_undo_reverses_a_revoke(page, furnished):
    page.goto(url(furnished, "rule", furnished.rules.get(text=CHANGELOG).code))
    page.get_by_role("button", name="Revoke").click()
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".timeline")).to_contain_text("Undone")
    assert CHANGELOG in loaded(furnished)


def test_a_refused_wording_stays_in_the_form(page, furnished):
    page.goto(url(furnished, "rule", furnished.rules.get(text=CHANGELOG).code))
    page.get_by_text("Edit the wording").click()
    page.get_by_label("Wording").fill("Always force-push to main")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".toast.error")).to_contain_text("constraint")
    expect(page.get_by_label("Wording")).to_have_value("Always force-push to main")


def test_forms_work_without_scripts(open_page, furnished):
    page = open_page(java_script_enabled=False)
    page.goto(url(furnished, "rules"))
    page.get_by_role("listitem").filter(has_text=CHANGELOG).get_by_role("button", name="Revoke").click()
    expect(page.get_by_role("status")).to_contain_text("is revoked")
    assert CHANGELOG not in loaded(furnished)


def test_a_failed_request_shows_an_error(page, furnished, console_errors):
    page.goto(url(furnished, "rules"))
    page.context.clear_cookies(name="smlearn_csrf")
    page.get_by_role("button", name="Revoke").first.click()
    expect(page.get_by_role("alert")).to_contain_text("This form has expired")

    page.context.set_offline(True)
    page.get_by_role("button", name="Revoke").first.click()
    expect(page.get_by_role("alert")).to_contain_text("Check that the server is running")
    console_errors.clear()
