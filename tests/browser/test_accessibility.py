import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse

from monitor.services import demo_fill
from tests.pages.furniture import list_pages, record_pages, url

PHONE = {"viewport": {"width": 360, "height": 700}, "color_scheme": "dark", "locale": "zh-CN"}
# Sifted in the browser: the whole report takes longer to hand over than to make.
SERIOUS_VIOLATIONS = """async () => {
  const { violations } = await axe.run({ resultTypes: ["violations"], preload: false, selectors: false });
  return violations.filter(one => ["serious", "critical"].includes(one.impact)).map(one => [one.id, one.nodes[0].html]);
}"""
OVERFLOWS = "document.documentElement.scrollWidth > innerWidth"


def faults(page, paths):
    found, axe = [], Axe().axe_script
    for path in paths:
        assert page.goto(path).ok, path
        page.evaluate("document.querySelectorAll('main details').forEach(details => details.open = true)")
        page.evaluate(axe)
        found += [(path, *violation) for violation in page.evaluate(SERIOUS_VIOLATIONS)]
        if page.evaluate(OVERFLOWS):
            found.append((path, "wider than the screen"))
    return found


@pytest.mark.parametrize("options", [{}, PHONE], ids=["light English desktop", "dark Chinese phone"])
def test_the_dashboard_has_no_serious_violation(open_page, furnished, options):
    assert faults(open_page(**options), [*list_pages(furnished), *record_pages(furnished)]) == []


def test_the_check_notices_a_violation(page):
    page.route("**/bare", lambda route: route.fulfill(content_type="text/html", body="<button></button>"))
    assert "button-name" in {fault[1] for fault in faults(page, ["/bare"])}


def test_the_other_pages_have_no_serious_violation(page, furnished):
    demo_fill()
    routes = [f"monitor:{name}" for name in ("index", "decisions", "thresholds", "try", "imports", "learner")]
    routes += ["learning:claims", "team:index", "admin:index", "admin:learning_rule_changelist"]
    rule = reverse("admin:learning_rule_change", args=[furnished.rules.earliest("pk").pk])
    assert faults(page, [*map(reverse, routes), rule]) == []


def test_the_first_pages_that_a_newcomer_sees_have_no_serious_violation(open_page, request):
    assert faults(open_page(signed_in=False), [reverse("signin")]) == []
    page = open_page()
    assert faults(page, ["/"]) == []
    workspace = request.getfixturevalue("coding")
    assert faults(page, [url(workspace, "overview"), url(workspace, "rules")]) == []
