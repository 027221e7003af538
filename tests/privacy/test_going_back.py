"""A file that went back in time revokes nothing, and a clock that jumped adopts and erases nothing."""

import subprocess
from datetime import timedelta

import pytest

from learning import clock
from learning.selectors.guards import Instruction, guards_given
from learning.selectors.layout import place_path
from learning.selectors.trials import trials_due
from learning.services.deciding.guards import guard_set
from learning.services.deciding.promoting import promotion_plan, rule_promote
from learning.services.deciding.rules import rule_edit
from learning.services.running.intake import workspace_read
from learning.services.storing.messages import messages_store
from tests.builders import demand, learn, learned_rule
from tests.capturing.samples import typed


def test_an_older_rule_file_neither_revokes_nor_rewords(coding):
    first = learned_rule(coding, "name the source")
    file = coding.path / place_path(coding, first.place)
    older = file.read_text()
    second = learned_rule(coding, "sort the imports")
    rule_edit(first, text="Cite each figure.", actor="person")
    file.write_text(older)
    assert "no rule was revoked" in " ".join(warning.en for warning in workspace_read(coding))
    assert not coding.vetoes.exists()
    assert all(text in file.read_text() for text in ("Cite each figure.", second.text))


def git(workspace, *words):
    who = ("-c", "user.name=t", "-c", "user.email=t@example.com")
    subprocess.run(["git", *who, *words], cwd=workspace.path, check=True, capture_output=True)


@pytest.fixture
def promoted(coding):
    (coding.path / "CLAUDE.md").write_text("# Notes\n")
    for words in (["init"], ["add", "CLAUDE.md"], ["commit", "-m", "Start"]):
        git(coding, *words)
    rule = learned_rule(coding, "install with uv")
    guard_set(Instruction.of_rule(rule), {"on": "command", "commands": ["pip install"]}, actor="person", level="block")
    plan = promotion_plan(rule, coding)
    rule_promote(plan, seen=plan.digest, actor="person")
    return rule


def test_a_promoted_rule_follows_its_line_into_a_stash_and_back(promoted, coding):
    git(coding, "stash")
    assert "is a rule again" in workspace_read(coding)[0].en
    assert coding.rules.get().is_active
    assert [(one["rule"], one["level"]) for one in guards_given(coding)] == [(promoted.code, "block")]
    git(coding, "stash", "pop")
    workspace_read(coding)
    assert coding.rules.get().retire_reason == "upstreamed"
    assert [(one["rule"][:2], one["level"]) for one in guards_given(coding)] == [("N-", "block")]


def test_a_line_that_was_committed_is_the_persons_to_delete(promoted, coding):
    git(coding, "commit", "-am", "Say it")
    (coding.path / "CLAUDE.md").write_text("# Notes\n")
    workspace_read(coding)
    assert not coding.rules.get().is_active


def test_a_round_with_the_clock_a_year_ahead_does_no_lasting_harm(coding):
    rule = learned_rule(coding)
    messages_store(coding, [typed("could you sort the helpers?")])
    waiting = demand("name the source")
    with clock.pinned(clock.now() + timedelta(days=365)):
        learn(coding, *waiting, *demand("sort the imports"))
        assert not trials_due(coding)
    learn(coding)
    rule.refresh_from_db()
    assert (rule.status, rule.slot_freed, coding.messages.get().text) == ("trial", False, "could you sort the helpers?")
    assert coding.rules.filter(in_force_at__lte=clock.now(), status="trial").count() == 3


def test_a_long_absence_is_believed_once_the_clock_has_gone_on(coding):
    rule = learned_rule(coding)
    messages_store(coding, [typed("could you sort the helpers?")])
    for days in (365, 367):
        with clock.pinned(clock.now() + timedelta(days=days)):
            learn(coding)
    rule.refresh_from_db()
    assert (rule.status, coding.messages.get().text) == ("adopted", "")
