"""On a team, a sentence reaches colleagues only when its author or an owner gives it to them."""

import pytest

from learning.models import Intent, Setting
from learning.selectors.access import visible
from learning.services.deciding.rules import rule_edit
from learning.services.forgetting.forget import event_forget
from learning.services.rounds import steps
from learning.services.running.upgrading import WANTED, stored_data_upgrade
from smlearn_site.team import accounts
from tests.builders import ScriptedJudge
from tests.teams.desk import correction
from tests.teams.test_members_apart import assert_unseen_by, given
from tests.teams.test_routes import PRIVATE

HERS = f"keep emoji out of commit messages, my {PRIVATE} hates them"
HIS = "keep emoji out of commit messages, they break my wombat"
PLAIN = "Use no emoji."


def ask(desk, name, text, days=(3, 2, 1), intent="no emoji"):
    desk.upload(name, events=[correction(text, days_ago=day, intent=intent) for day in days])
    desk.round()


@pytest.fixture
def waiting(desk):
    """The question whether the team may have a rule in her words, since he has asked for the same."""
    ask(desk, "member-a", HERS)
    ask(desk, "member-b", HIS)
    return desk.workspace.proposals.get(kind="share", status="open")


def test_without_a_judge_the_rule_waits_for_its_author(desk, waiting):
    assert (given(desk, "member-a"), given(desk, "member-b")) == ([HERS], [])
    assert_unseen_by(desk, "member-b")
    assert "there is no" in desk.command("member-b", "adopt", waiting.code)
    assert "the team's now" in desk.command("member-a", "adopt", waiting.code)
    ask(desk, "member-b", HIS, [0])
    assert given(desk, "viewer") == [HERS]


def test_an_owner_words_it_and_its_history_keeps_her_sentence_back(desk, waiting):
    address = f"/w/{desk.workspace.uid}/proposals/{waiting.code}/decide/"
    desk.browser("owner").post(address, {"decision": "edit", "text": PLAIN, "version": waiting.version})
    assert given(desk, "member-b") == [PLAIN]
    assert_unseen_by(desk, "member-b")


def test_when_she_refuses_he_gets_a_rule_of_his_own(desk, waiting):
    desk.command("member-a", "reject", waiting.code)
    desk.round()
    assert (given(desk, "member-a"), given(desk, "member-b"), given(desk, "viewer")) == ([HERS], [HIS], [])


def test_a_judge_words_a_remembered_sentence_for_the_team(desk, monkeypatch):
    answers = {
        "label": lambda asked: {"labels": [{"id": one["id"], "intent": HERS} for one in asked["events"]]},
        "draft": lambda _: {"rule": PLAIN, "reach": "any"},
    }
    desk.command("member-a", "remember", HERS)
    monkeypatch.setattr(steps, "configured_judge", lambda: ScriptedJudge(answers=answers))
    ask(desk, "member-b", HIS)
    assert given(desk, "member-a") == given(desk, "member-b") == [PLAIN]
    assert not desk.workspace.proposals.filter(status="open").exists()
    assert_unseen_by(desk, "member-b")


def test_a_wording_that_she_typed_into_her_own_rule_is_hers_too(desk):
    ask(desk, "member-a", PLAIN)
    rule_edit(desk.workspace.rules.get(), text=HERS, actor="member-a")
    ask(desk, "member-b", PLAIN)
    assert given(desk, "member-b") == []
    assert_unseen_by(desk, "member-b")


def test_forgetting_her_sentence_does_not_publish_his(desk, waiting):
    desk.command("member-a", "adopt", waiting.code)
    events = desk.workspace.events.filter(person="member-a")
    told = [note.en for event in events for note in event_forget(event, actor="member-a")]
    assert "wombat" not in str(told)
    assert (given(desk, "member-a"), given(desk, "member-b"), given(desk, "viewer")) == ([], [HIS], [])


def test_consent_holds_while_it_is_given(desk, waiting):
    for shared, wordings in ((True, [HERS]), (False, [])):
        accounts.sentences_share(desk.workspace, desk.user("member-a"), shared=shared)
        assert given(desk, "viewer") == wordings


def test_a_draft_is_shown_no_colleagues_own_rule(desk, monkeypatch):
    ask(desk, "member-a", HERS)
    judge = ScriptedJudge()
    monkeypatch.setattr(steps, "configured_judge", lambda: judge)
    ask(desk, "member-b", "sort the imports", intent="sort imports")
    assert judge.asked("draft")
    assert PRIVATE not in str([one for one in judge.asked("draft") if one["intent"] == "sort imports"])
    assert not [one for one in judge.asked("guard") if len(one["rules"]) > 1]


def test_an_upgrade_puts_a_team_rule_in_her_words_before_her(desk, waiting):
    desk.workspace.rules.update(person="")
    waiting.delete()
    Setting.objects.create(key=WANTED)
    stored_data_upgrade()
    assert desk.workspace.proposals.get(kind="share", status="open").person == "member-a"
    assert_unseen_by(desk, "member-b")


def test_a_group_keeps_its_name_to_itself_once_the_sentence_has_left_it(desk):
    ask(desk, "member-a", HERS)
    left = desk.workspace.intents.create(phrase=f"{HERS} too", provisional=True)
    assert left not in visible(desk.user("viewer"), Intent.objects.all(), desk.workspace)
