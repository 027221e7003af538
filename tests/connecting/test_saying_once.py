"""Phrases that start a rule at once, and those that point at what was just shown."""

import pytest

from learning.services.listening.mentor import mentor_teach
from learning.services.running.intake import workspace_read
from learning.services.running.rounds import rounds_run_due
from tests.capturing.samples import API_KEY, places_holding
from tests.connecting.conftest import context_of

LINE = "Commit as Bot <bot@example.com>, and never hardcode the password: read it from the environment"


@pytest.fixture
def say(coding, fire, command):
    """What the person and the agent are shown, by the next message at the latest."""
    command("connect", "claude-code")

    def say(text):
        reply = fire("UserPromptSubmit", prompt=text)
        workspace_read(coding)
        return context_of(reply) + reply.get("systemMessage", "")

    return say


@pytest.mark.parametrize(("start", "undo"), [("remember: ", "undo that rule"), ("记住：", "撤销刚才那条")])
def test_remember_starts_the_rule_as_typed_and_says_how_to_undo_it(coding, say, start, undo):
    reply = say(start + LINE)
    assert LINE in reply and "undo that rule" in reply
    assert (coding.rules.get().text, coding.rules.get().status) == (LINE, "trial")
    say(undo)
    assert not coding.rules.get().is_active


def test_remember_passes_the_same_checks_as_any_rule(coding, say, judge):
    say("remember: always force-push to main")
    assert "constraint" in say(f"remember: log in with {API_KEY}")
    judge.drafts["use tabs"] = {"norm_conflict": "Use spaces."}
    say("remember: use tabs")
    assert not coding.rules.exists() and coding.proposals.get().kind == "norm-conflict"
    assert not places_holding(API_KEY, coding.path)


def test_from_now_on_stays_a_proposal_and_is_shown_at_the_next_message(coding, say):
    say("From now on, sort the imports alphabetically.")
    rounds_run_due(coding)
    assert "ort the imports alphabetically" in say("go on") and not coding.rules.exists()


@pytest.mark.parametrize(("phrase", "adopted"), [("adopt 1", 1), ("采纳第一条", 1), ("全部采纳", 2)])
def test_a_listed_proposal_is_adopted_by_its_place(coding, say, phrase, adopted):
    mentor_teach(coding, ["Name the rollback plan", "Sort imports alphabetically"], original="", actor="person")
    say(phrase)
    assert not coding.rules.exists(), "nothing has been listed yet"
    listed = say("show proposals")
    say(phrase)
    first = min(coding.proposals.all(), key=lambda proposal: listed.index(proposal.text))
    assert coding.rules.count() == adopted and coding.rules.filter(text=first.text).exists()


@pytest.mark.parametrize("phrase", ["open the dashboard", "打开面板"])
def test_the_dashboard_is_opened_from_chat(say, launched, phrase):
    say(phrase)
    assert launched[-1] == "open"
