import pytest
from playwright.sync_api import expect

from monitor.services import demo_fill
from tests.browser.test_accessibility import PHONE, faults
from tests.monitoring.samples import import_levels, raise_alarms

CHART = "Chart.getChart(document.querySelector('[data-chart={}]'))"


def drawn(page, chart):
    """Each series' points, by its label."""
    page.wait_for_function(f"() => window.Chart && {CHART.format(chart)}")
    series = page.evaluate(f"{CHART.format(chart)}.data.datasets.map(one => [one.label, one.data])")
    return {label: [(point["x"], point["y"]) for point in points] for label, points in series}


def test_an_upload_is_drawn_with_its_intervals_and_the_diagonal(page):
    page.goto("/monitor/imports/")
    table = b"confidence;correct\n" + b"90%;yes\n" * 3 + b"90%;no\n0,5;no\n"
    page.get_by_label("File", exact=True).set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": table})
    page.get_by_role("button", name="Import this file").click()

    expect(page.locator("#ece")).to_have_text("0.220")
    series = drawn(page, "reliability")
    assert series["Accuracy"] == [(0.5, 0), (0.9, 0.75)]
    assert series["Perfect calibration"] == [(0, 0), (1, 1)]
    assert [y for _x, y in series["Wilson interval"][3:5]] == pytest.approx([0.3006, 0.9544], abs=1e-4)


def test_certifying_marks_the_threshold_on_the_curve(page):
    import_levels((0.9, 60, 0), (0.6, 20, 20))
    page.goto("/monitor/?domain=sql&budget=1")
    assert list(drawn(page, "risk-coverage")) == ["Error rate", "Error budget"]
    page.get_by_label("Error budget, in percent").fill("10")
    page.get_by_role("button", name="Certify").click()

    expect(page.locator("#certificate")).to_contain_text("Switched on")
    assert drawn(page, "risk-coverage")["Threshold 0.7"] == [(0.6, 0)]


def test_an_outcome_and_an_undo_take_one_click_each(page):
    raise_alarms(3)
    page.goto("/monitor/decisions/")
    page.get_by_role("button", name="Wrong").first.click()
    expect(page.get_by_role("button", name="Wrong", pressed=True)).to_have_count(1)

    page.get_by_role("link", name="Thresholds").click()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("No domain has thresholds of its own.")).to_be_visible()


def test_the_pages_fit_a_dark_chinese_phone(open_page):
    demo_fill()
    raise_alarms(3, "w" * 80)
    paths = ["?domain=code+review+(simulated)", "decisions/", "thresholds/", "try/?confidence=0.9"]
    assert faults(open_page(**PHONE), [f"/monitor/{path}" for path in paths]) == []
