from django.urls import reverse

from learning.models import Event, Intent, Message, Proposal, Rule
from learning.selectors import access
from tests.teams.desk import DATES, PNPM, correction, thrice


def given(desk, name):
    return [rule["id"] for rule in desk.program(name).get("/api/v1/rules/").json()["rules"]]


def readable(desk, name, model, column):
    return set(access.visible(desk.user(name), model.objects.all()).values_list(column, flat=True))


def test_one_persons_rule_is_given_to_that_person_alone(desk):
    rule = desk.rule(PNPM, "member-a")
    assert (given(desk, "member-a"), given(desk, "member-b"), given(desk, "owner")) == ([rule.code], [], [])
    assert b"pnpm" not in desk.program("member-b").get("/api/v1/rules/").content


def test_a_second_persons_event_makes_it_the_teams_and_is_no_recurrence(desk):
    rule = desk.rule(PNPM, "member-a")
    desk.upload("member-b", events=[correction(PNPM)])
    desk.round()
    assert given(desk, "viewer") == [rule.code]
    assert not rule.signals.exists()


def test_members_read_others_words_only_behind_a_team_rule_and_with_their_consent(desk):
    desk.upload("member-a", records=[{"kind": "message", "at": 1.7e9, "session": "s", "text": "good morning"}])
    desk.rule(DATES, "member-a")
    desk.rule(PNPM, "member-a", "member-b")
    assert readable(desk, "member-b", Event, "person") == {"member-b"}
    desk.browser("member-a").post(reverse("team:sentences", args=[desk.workspace.uid]), {"shared": "yes"})
    assert readable(desk, "member-b", Event, "person") == {"member-a", "member-b"}
    assert readable(desk, "member-b", Event, "raw") == {PNPM}
    assert readable(desk, "member-b", Intent, "phrase") == {PNPM}
    assert readable(desk, "member-b", Message, "text") == set()
    assert readable(desk, "member-a", Event, "raw") == {PNPM, DATES}
    assert readable(desk, "owner", Rule, "person") == {"", "member-a"}


def test_a_member_cannot_revoke_anothers_rule_in_chat(desk):
    rule = desk.rule(PNPM, "member-a")
    assert "there is no" in desk.command("member-b", "revoke", rule.code)
    assert given(desk, "member-a") == [rule.code]


def test_two_people_who_contradict_each_other_make_an_amendment_for_an_owner(desk):
    first = desk.rule("always squash the commits before merging", "member-a")
    desk.upload("member-b", events=thrice("never squash the commits before merging"))
    desk.round()
    amendment = desk.workspace.proposals.get(kind="amendment")
    assert amendment.contradicts == [first.code]
    assert [access.may_decide(desk.user(name), amendment) for name in ("member-a", "member-b", "owner")] == [0, 0, 1]
    assert readable(desk, "member-b", Proposal, "code") == set()

    desk.command("member-b", "adopt", amendment.code)
    assert given(desk, "member-a") == [first.code]
    desk.command("owner", "adopt", amendment.code)
    assert given(desk, "member-a") == []
    assert len(given(desk, "member-b")) == 1
