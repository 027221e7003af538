"""A page or a command says what happened, in the reader's words."""

import json
import re
import shutil
from datetime import timedelta

import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from learning import clock
from learning.agents.hooks.news import unseen_news
from learning.agents.local.local_files import read_briefing
from learning.services.deciding.rules import rule_revoke
from learning.services.forgetting.forget import rule_forget
from learning.services.running.intake import workspace_read
from learning.services.running.rounds import round_run, rounds_run_due
from smlearn_site.cli import cli
from tests.builders import ScriptedJudge, learned_rule
from tests.pages.furniture import CHANGELOG, learn, loaded, requests, url, work_off_queue

ITEMS = (
    *("Name the rollback plan", "Sort imports alphabetically", "Quote line numbers", "Estimate in days"),
    *("Prefer small functions", "Log in UTC", "Pin every version", "Describe each flag", "Avoid global state"),
    *("Keep headings short", "Mock the clock", "Wrap errors with context"),
)


def test_confirming_a_list_counts_what_started_and_what_waits_and_the_rest_arrives_by_itself(client, investor):
    client.post(url(investor, "teach"), {"text": "\n".join(f"- {item}" for item in ITEMS), "skill": "deepdive"})
    shown = [f"{one.version} {one.code}" for one in investor.proposals.filter(status="open")]
    page = client.post(url(investor, "teach-confirm"), {"proposal": shown}, follow=True).text
    waiting = investor.proposals.filter(status="queued")
    assert (investor.rules.count(), waiting.count()) == (5, 3)
    assert re.search(r"Now in force: 5 rules.*3", page) and "hx-trigger" in page
    assert all(one.text in client.get(url(investor, "rules")).text for one in waiting)
    rounds_run_due(investor)
    assert ITEMS[-1] in client.get(url(investor, "teach")).text


def test_no_page_waits_for_a_judge(client, furnished, monkeypatch):
    judge = ScriptedJudge()
    monkeypatch.setattr("learning.selectors.settings.judge_from", lambda _: judge)
    assert "Checking your list" in client.post(url(furnished, "teach"), {"text": ITEMS[0]}, follow=True).text
    assert "Checking for drift" in client.post(url(furnished, "drift"), follow=True).text
    assert not judge.questions
    work_off_queue()
    assert judge.asked("draft") and ITEMS[0] in client.get(url(furnished, "teach")).text


def test_a_preview_lists_only_what_the_upload_adds_and_old_history_starts_a_real_trial(client, furnished):
    with clock.pinned(clock.now() - timedelta(days=180)):
        ledger = "\n".join(map(json.dumps, requests(ITEMS[0], 5, home="plan")))
    client.post(url(furnished, "backtest"), {"history": SimpleUploadedFile("old.jsonl", ledger.encode())})
    work_off_queue()
    page = client.get(url(furnished, "backtest")).text
    assert "Events read: 5" in page and ITEMS[0] in page
    assert not [one.text for one in (*furnished.proposals.all(), *furnished.vetoes.all()) if one.text in page]
    client.post(url(furnished, "backtest-apply", furnished.jobs.get().pk))
    work_off_queue()
    round_run(furnished, actor="person")
    assert furnished.rules.get(text=ITEMS[0]).status == "trial"


def test_a_summary_has_no_internal_key_and_on_a_page_no_chat_phrase(client, furnished):
    summary = furnished.rounds.earliest("pk").summary["en"]
    assert "::" not in summary and CHANGELOG in summary and "show watch pool" in summary
    page = client.get(url(furnished, "round", furnished.rounds.earliest("pk").pk)).text
    assert "::" not in page and "show watch pool" not in page


def test_several_rounds_give_a_session_one_summary(coding):
    rules = [learn(coding, text) for text in ITEMS[:3]]
    (news,) = unseen_news(coding.root, read_briefing(coding.root))
    assert news.count("🧠") == 1 and all(rule.text in news for rule in rules)


def test_a_workspace_with_only_bad_lines_shows_them(client, coding):
    (coding.path / ".learning/question-ledger.jsonl").write_text("{broken\n")
    workspace_read(coding)
    page = client.get(url(coding, "overview")).text
    assert "1 line could not be read" in page and "Nothing heard yet" not in page


@pytest.mark.parametrize("command", ["init", "status", "doctor", "proposals", "watch"])
def test_an_analysts_commands_speak_chinese(investor, command):
    shown = CliRunner().invoke(cli, ["--workspace", investor.root, command]).output
    prose = re.sub(r"`[^`]*`|/\S*( work)?|my work", "", shown)
    assert re.search("[一-鿿]", prose) and not re.search("[A-Za-z]+ [a-z]+ [a-z]+", prose), shown


def test_the_audit_trail_names_fixed_values_in_chinese(client, furnished):
    page = client.get(reverse("admin:learning_rule_changelist"), headers={"accept-language": "zh-CN"}).text
    assert re.search(r"field-status[^>]*>试用中<", page)


def test_an_event_links_to_its_rule(client, furnished):
    assert url(furnished, "rule", furnished.rules.get(text=CHANGELOG).code) in client.get(url(furnished, "events")).text


def test_a_round_whose_judge_timed_out_is_not_shown_as_done(client, furnished):
    furnished.rounds.update(error="the judge timed out after 120 seconds")
    assert "The judge did not finish" in client.get(url(furnished, "rounds")).text


def test_discarding_in_a_stale_tab_says_so(client, coding):
    assert "toast error" in client.post(url(coding, "backtest-discard", 7), follow=True).text


def test_a_forgotten_rule_offers_no_restore(client, coding):
    rule_forget(rule := learn(coding, CHANGELOG), actor="person")
    assert url(coding, "rule-restore", rule.code) not in client.get(url(coding, "rule", rule.code)).text


def test_a_restore_that_must_wait_is_shown_as_waiting(client, investor):
    rule = learned_rule(investor, "first")
    rule_revoke(rule, actor="person")
    for text in ITEMS[:5]:
        learned_rule(investor, text)
    client.post(url(investor, "rule-restore", rule.code))
    assert investor.proposals.filter(status="queued").exists()
    assert url(investor, "rule-restore", rule.code) not in client.get(url(investor, "rule", rule.code)).text


def test_erasing_everything_names_the_rules_that_it_would_revoke_first(client, furnished):
    assert CHANGELOG in client.get(url(furnished, "settings") + "?erase").text.partition("erasing revokes them")[2]


def test_rebuild_relinks_a_folder_that_git_cleaned(client, furnished):
    shutil.rmtree(furnished.path / ".learning")
    workspace_read(furnished)
    assert url(furnished, "rebuild") in client.get(url(furnished, "health")).text
    client.post(url(furnished, "rebuild"))
    assert CHANGELOG in loaded(furnished)
