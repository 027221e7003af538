from playwright.sync_api import expect

from tests.connecting.conftest import add_rule, git
from tests.sharing.conftest import TEXT, Project


def test_a_guard_is_written_shared_and_then_lowered_for_oneself(page, coding, folder):
    (project := Project(folder)).commit({"src/cart.ts": "let total;\nconsole.log(total);\n"})
    rule = add_rule(coding, 1, TEXT)
    page.goto(f"/w/{coding.uid}/obedience/{rule.code}/")
    page.get_by_label("Check").select_option("edit")
    page.get_by_label("Files", exact=True).fill("*.{ts,tsx}")
    page.get_by_label("Only if this code is added").fill("console.log($$$)")
    page.get_by_role("button", name="Save the guard").click()
    page.get_by_role("button", name="Ask me").click()
    expect(page.get_by_role("button", name="Ask me")).to_have_attribute("aria-pressed", "true")

    page.get_by_role("link", name="Share with the team").click()
    expect(page.get_by_text("src/cart.ts:2 console.log(total);")).to_be_visible()
    page.get_by_role("button", name="Write this").click()
    expect(page.get_by_text("The guard is in .smlearn.toml.")).to_be_visible()
    git(project.path, "add", ".smlearn.toml")
    git(project.path, "commit", "-qm", "Share it")

    page.goto(f"/w/{coding.uid}/obedience/")
    page.locator("#project-guards").get_by_role("button", name="Observe").click()
    expect(page.get_by_text("The file's level: Ask me.")).to_be_visible()
