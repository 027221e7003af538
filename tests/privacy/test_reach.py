"""How far redaction and forgetting reach, and what they leave alone."""

import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from learning import clock
from learning.guards.actions import Action
from learning.models import JudgeCall, Setting
from learning.selectors.guards import Instruction, guards_given
from learning.services.deciding.guards import guard_set
from learning.services.deciding.personal import rule_make_personal, rule_revoke_here
from learning.services.deciding.settings import setting_set
from learning.services.forgetting.forget import forget
from learning.services.running.backtests import backtest_create
from learning.services.running.intake import workspace_read
from learning.services.running.upgrading import WANTED, stored_data_upgrade
from learning.services.running.workspaces import workspace_register
from learning.services.storing.actions import actions_store
from learning.services.storing.messages import messages_store
from smlearn_site.backups import backup_before
from tests.builders import append, event, learn
from tests.capturing.samples import places_holding, typed, user_line, write_lines

SAID = "never install a quokka with pip"
VENDORS_KEY = "0123456789abcdef" * 2 + "-us12"
PIP = {"on": "command", "commands": ["pip install"]}


@pytest.fixture
def rule(coding):
    """Worded in the first of three unlike sentences."""
    sentences = zip((3, 2, 1), (SAID, "uv, please", "we have uv for that"), strict=True)
    learn(coding, *(event(day, raw=raw, intent="uv", home="general") for day, raw in sentences), judge="offline")
    return coding.rules.get(text=SAID)


def forgotten(workspace):
    return " ".join(note.en for note in forget(workspace, events=workspace.events.filter(raw=SAID), actor="person"))


def command(text, session="later"):
    return Action(kind="command", text=text, session=session, id=f"a{len(text)}", at=clock.now().timestamp())


def test_it_leaves_the_workspace_in_which_a_personal_rule_was_revoked(coding, rule, tmp_path):
    (tmp_path / "other").mkdir()
    other = workspace_register(tmp_path / "other").workspace
    rule_revoke_here(rule_make_personal(rule, actor="person").rule, other, actor="person")
    assert "Veto" in places_holding("quokka", tmp_path)
    forgotten(coding)
    assert places_holding("quokka", tmp_path) == []


def test_it_leaves_a_later_commit_message_and_a_table_of_no_workspace(coding, rule):
    actions_store(coding, [command(f'git commit -m "{SAID}" && git push')])
    JudgeCall.objects.create(kind="draft", automatic=False, error=f"could not read: {SAID}")
    forgotten(coding)
    assert coding.actions.get().text == 'git commit -m "[forgotten]" && git push'
    assert places_holding("quokka", coding.path) == []


@pytest.mark.django_db(transaction=True)
def test_it_leaves_a_backup_which_stays_usable(coding, rule):
    backup = backup_before("migration")
    forgotten(coding)
    assert b"quokka" not in backup.read_bytes()
    with closing(sqlite3.connect(backup)) as copy:
        assert copy.execute("SELECT forgotten FROM learning_event ORDER BY id").fetchall() == [(1,), (0,), (0,)]
        assert copy.execute("SELECT status FROM learning_rule").fetchall() == [("retired",)]


def test_a_guarded_rule_takes_its_guards_words_and_goes_on_blocking(coding, rule):
    guard_set(Instruction.of_rule(rule), PIP, actor="person", level="block")
    forgotten(coding)
    assert [(one["level"], one["guard"]) for one in guards_given(coding)] == [("block", PIP)]
    assert "`pip install`" in coding.rules.get(status="trial").text


def test_what_it_may_not_change_is_reported(coding, rule):
    (coding.path / "CLAUDE.md").write_text(f"- {SAID}\n")
    guard_set(Instruction.of_rule(rule), {"on": "command", "matching": SAID}, actor="person", level="block")
    told = forgotten(coding)
    assert "Your own instruction files" in told
    assert rule.code in told.partition("still found it in")[2]


@pytest.mark.parametrize("words", ["general", "review", "trial", "pip install"])
def test_a_message_of_a_word_or_two_takes_no_name_and_no_command_along(coding, rule, words):
    guard_set(Instruction.of_rule(rule), PIP, actor="person", level="block")
    actions_store(coding, [command("pip install general-review trial")])
    messages_store(coding, [typed(words)])
    stored = lambda: [list(rows.values()) for rows in (coding.rules, coding.guards, coding.actions)]  # noqa: E731
    before = stored()
    forget(coding, messages=coding.messages.all(), actor="person")
    assert stored() == before
    assert set(coding.events.filter(forgotten=False).values_list("home", flat=True)) == {"general"}


def test_it_reports_its_progress_to_the_end(coding, rule):
    reported = []
    forget(coding, everything=True, actor="person", on_progress=lambda done, total: reported.append(done / total))
    assert (reported[0], reported[-1]) == (0.5, 1)


def test_turning_actions_off_takes_the_commands_out_of_stored_questions(coding):
    coding.questions.create(code="q", kind="guard", payload={"commands": ["make quokka"]}, status="answered")
    setting_set("actions", "off", ws=coding)
    assert (places_holding("quokka", coding.path), coding.questions.get().status) == ([], "answered")


def test_an_upload_a_ledger_line_and_a_command_pass_the_same_redaction(coding, tmp_path):
    text = f"My salary is 90k. Send with {VENDORS_KEY}"
    backtest_create(coding, [write_lines(tmp_path / "s.jsonl", [user_line(text)])], actor="person", person="")
    actions_store(coding, [command(f'git commit -m "{text}"')])
    append(coding, event(raw=text), event(raw="My salary is 90k"))
    workspace_read(coding)
    assert places_holding("salary", coding.path) == [".learning/question-ledger.jsonl"]
    assert places_holding(VENDORS_KEY, coding.path) == [".learning/question-ledger.jsonl"]
    assert coding.events.filter(forgotten=False).count() == 1


def test_an_upgrade_redacts_the_commands_that_were_stored(coding):
    line, now = "echo swordfish | docker login --password-stdin", clock.now()
    coding.actions.create(session="s", key="a", at=now - timedelta(1), kind="command", text=line, read_on=now.date())
    coding.questions.create(code="q", kind="check", payload={"actions": [line]})
    Setting.objects.create(key=WANTED)
    stored_data_upgrade()
    assert coding.actions.get().text == line.replace("swordfish", "[secret]")
    assert places_holding("swordfish", coding.path) == []
