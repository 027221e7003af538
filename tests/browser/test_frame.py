from playwright.sync_api import expect

from monitor.services import demo_fill
from tests.pages.furniture import CHANGELOG, learn, url

DRAWN = "name => Chart.getChart(document.querySelector(`[data-chart=${name}]`))?.data.datasets"
MARKUP = "</script><img src=x onerror=alert(1)>"


def drawn(page, name):
    """The datasets of a chart, once it is drawn."""
    expect(page.locator(f"[data-chart={name}][width]")).to_be_visible()
    return page.evaluate(f"name => JSON.parse(JSON.stringify(({DRAWN})(name)))", name)


def test_the_overview_chart_marks_a_rule_and_keeps_its_text_as_text(page, coding):
    learn(coding, CHANGELOG)
    coding.rules.update(text=MARKUP)
    page.goto(url(coding, "overview"))
    starts, *split = drawn(page, "repeats")
    assert [sum(point["y"] for point in day) for day in zip(*(part["data"] for part in split), strict=True)] == [
        0,
        1,
        1,
    ]
    assert MARKUP in starts["data"][0]["notes"][0]
    expect(page.locator("main img")).to_have_count(0)


def test_the_calibration_chart_is_reached_from_the_menu(page, coding):
    demo_fill()
    page.goto(url(coding, "overview"))
    page.get_by_role("link", name="Monitor").click()
    assert all(dataset["data"] for dataset in drawn(page, "reliability"))


def test_language_and_theme_outlast_the_page(page, coding):
    page.goto(url(coding, "rules"))
    page.get_by_role("button", name="Switch between light and dark").click()
    page.get_by_role("button", name="中文").click()
    expect(page.get_by_role("heading", name="还没有规则")).to_be_visible()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_on_a_phone_the_menu_opens_without_scripts(open_page, coding):
    page = open_page(viewport={"width": 360, "height": 700}, java_script_enabled=False)
    page.goto(url(coding, "overview"))
    expect(page.get_by_role("link", name="Vetoes")).to_be_hidden()
    page.get_by_role("button", name="Menu").click()
    page.get_by_role("link", name="Vetoes").click()
    expect(page.get_by_role("heading", name="No vetoes")).to_be_visible()
