"""Each test walks through several pages, since a browser is slow to start."""

from playwright.sync_api import expect

from learning.selectors.personal import rules_in_force
from learning.services.running.rounds import round_run
from tests.files.test_documents import workbook
from tests.monitoring.test_claims import FAILS, THANKS, judged
from tests.pages.furniture import ask, url
from tests.pages.test_personal_rules import HABIT, personal_rule_and_project


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_an_analyst_teaches_a_sheet_adopts_a_group_and_mistypes_a_folder(page, investor):
    sheet = workbook([["银行", "不良率多少"], ["白酒", "3年批价走势"]])
    page.goto(url(investor, "teach"))
    for column in ("", "B"):
        page.get_by_label("Or a file").set_input_files({"name": "a.xlsx", "mimeType": "text/plain", "buffer": sheet})
        if column:
            expect(page.get_by_text("not clear which column")).to_be_visible()
            page.get_by_label("Column of the questions").fill(column)
        press(page, "Propose rules")
    expect(page.get_by_role("article").last).to_contain_text("白酒：3年批价走势")

    ask(investor, "结论放最前面", 2, home="sm-earnings-preview", scene="外发")
    round_run(investor, actor="person")
    page.goto(url(investor, "group", investor.intents.get(phrase="结论放最前面").pk))
    assert "外发" in page.get_by_label("Wording").input_value()
    page.get_by_label("Wording").fill("先给结论")
    page.get_by_label("Reach").select_option(label="Everywhere")
    press(page, "Adopt this wording")
    expect(page.get_by_role("status")).to_contain_text("is in force")
    assert investor.rules.values_list("text", "layer").get() == ("先给结论", "global")

    page.goto(url(investor, "settings"))
    page.get_by_label("Coverage folder").fill("covrage")
    press(page, "Save the paths")
    expect(page.get_by_text("so nothing was saved")).to_be_visible()
    page.get_by_label("Who judges meaning").select_option("command")
    page.get_by_label("Command", exact=True).fill("no-such-judge")
    press(page, "Save the judge")
    expect(page.get_by_text("The judge cannot run yet")).to_be_visible()


def test_a_developer_steers_a_personal_rule_from_a_project_and_removes_a_wrong_folder(page, coding, tmp_path):
    rule, project = personal_rule_and_project(coding, tmp_path)
    page.goto(url(project, "rules") + "?layer=personal")
    press(page, "Revoke here")
    expect(page.get_by_text("Not given here")).to_be_visible()
    page.goto(url(project, "vetoes"))
    press(page, "Restore")
    expect(page.get_by_role("heading", name="No vetoes")).to_be_visible()
    page.goto(url(project, "rule", rule.code))
    page.get_by_role("link", name="Write it into the project").click()
    press(page, "Write this")
    press(page, "Restore")
    expect(page.get_by_text("would be told twice")).to_be_visible()
    assert HABIT in next(project.path.glob("*.md")).read_text() and not rules_in_force(project)

    (inner := project.path / "src").mkdir()
    page.goto("/add/")
    page.get_by_label("Folder").fill(str(inner))
    press(page, "Add this folder")
    expect(page.get_by_role("button", name="Use the whole project")).to_be_visible()
    press(page, "Add only this subfolder")
    page.get_by_role("navigation").get_by_role("link", name="Settings").click()
    page.get_by_text("Change the profile").click()
    page.get_by_label("Profile").select_option("investor")
    press(page, "Save the profile")
    expect(page.get_by_role("status")).to_contain_text("The profile is saved")
    page.get_by_text("Remove this workspace").click()
    page.get_by_label("The workspace's name").fill("src")
    press(page, "Remove it")
    expect(page.get_by_role("status")).to_contain_text("no longer a workspace")


def test_the_monitor_leads_from_a_bar_to_its_turns_and_from_a_form_to_its_result(page, coding):
    judged(coding, FAILS, THANKS)
    page.goto("/monitor/")
    page.get_by_role("progressbar", name="debug").click()
    expect(page.get_by_text(FAILS[1])).to_be_visible()

    page.goto("/monitor/imports/")
    table = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"confidence,correct\n0.9,yes\n0.5,no\n"}
    page.get_by_label("File", exact=True).set_input_files(table)
    press(page, "Import this file")
    expect(page.locator("#ece")).to_be_in_viewport()

    page.goto("/monitor/try/?confidence=0.9")
    press(page, "Log this decision")
    expect(page.get_by_role("button", name="Wrong")).to_be_in_viewport()
