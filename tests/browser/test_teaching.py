import json

from playwright.sync_api import expect

from learning.services.rounds.lock import round_lock
from tests.pages.furniture import CHANGELOG, WATCHED, ask, loaded, requests, url, work_off_queue


def test_taught_items_are_confirmed_one_by_one_or_all_at_once(page, coding):
    page.goto(url(coding, "teach"))
    page.get_by_role("textbox").fill("1. Name the rollback plan\n2. Use more emoji\n3. Sort imports alphabetically")
    page.get_by_role("button", name="Propose rules").click()
    expect(page.get_by_role("heading", name="3 items to confirm")).to_be_visible()
    assert not coding.rules.exists()

    page.get_by_role("article").filter(has_text="emoji").get_by_role("button", name="Reject").click()
    page.get_by_role("button", name="Adopt all 2").click()
    expect(page.get_by_role("status")).to_contain_text("Now in force: 2 rules")
    assert "Name the rollback plan" in loaded(coding)
    assert "emoji" not in loaded(coding)


def test_merging_puts_two_groups_under_one_intent(page, furnished):
    page.goto(url(furnished, "watch"))
    for text in WATCHED:
        page.get_by_role("checkbox", name=text).check()
    page.get_by_role("button", name="Merge").click()
    expect(page.get_by_role("status")).to_contain_text("Merged into")
    assert len(set(furnished.events.filter(raw__in=WATCHED).values_list("intent", flat=True))) == 1


def test_learn_now_follows_its_round_to_the_audit(page, coding):
    ask(coding, CHANGELOG, 3)
    page.goto(url(coding, "rounds"))
    page.get_by_role("button", name="Learn now").click()
    expect(page.get_by_text("Waiting for the worker")).to_be_visible()

    with round_lock(coding):
        coding.rounds.update(status="running", progress={"en": "Labelling events", "zh": "正在标注事件"})
        expect(page.get_by_text("Labelling events")).to_be_visible()
        coding.rounds.update(status="queued")

    work_off_queue()
    expect(page.get_by_role("heading", name="Round 1")).to_be_visible()
    expect(page.get_by_role("link", name=CHANGELOG)).to_be_visible()


def test_a_backtest_is_previewed_and_then_applied(page, coding):
    ledger = "\n".join(map(json.dumps, requests(CHANGELOG, 6))).encode()
    page.goto(url(coding, "backtest"))
    page.get_by_label("History files").set_input_files({"name": "a.jsonl", "mimeType": "text/plain", "buffer": ledger})
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("heading", name="Replaying")).to_be_visible()
    work_off_queue()
    expect(page.get_by_role("row").filter(has_text=CHANGELOG)).to_be_visible()
    assert not coding.rules.exists()

    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("heading", name="Applying")).to_be_visible()
    work_off_queue()
    expect(page.get_by_role("heading", name="What this history taught")).to_be_visible()
    assert CHANGELOG in loaded(coding)
