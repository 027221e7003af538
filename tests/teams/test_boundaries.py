"""What one person does must not reach what is another's."""

import pytest
from django.urls import reverse

from learning import clock
from learning.agents.local.spool import spooled_files
from learning.models import Event, History, Setting
from learning.selectors import access
from learning.services.deciding.rules import rule_edit
from learning.services.running.intake import workspace_read
from learning.services.running.rounds import round_run
from learning.workspace.ledger import append_events
from learning.workspace.trial_log import TRIAL_LOG
from smlearn_site.backups import EPOCH
from smlearn_site.team import accounts
from tests.capturing.samples import API_KEY
from tests.teams.desk import DATES, PNPM, Station, correction, thrice

LINTER = "run the linter before every commit"
LESSONS = [
    "use tabs in makefiles",
    "document every public function",
    "keep migrations reversible",
    "name branches after tickets",
    "prefer dataclasses over dicts",
    "pin docker image digests",
    "log with structured fields",
    "avoid global mutable state",
    "sort imports alphabetically",
    "quote shell variables",
]


def forget(desk, name):
    event = desk.workspace.events.get(person=name)
    address = reverse("learning:forget", args=[desk.workspace.uid, event.pk])
    return " ".join(map(str, desk.browser(name).post(address, follow=True).context["messages"]))


def test_forgetting_leaves_anothers_rule_and_message_in_the_same_words(desk):
    rule = desk.rule(DATES, "member-a")
    rule_edit(rule, text=f"Always {LINTER}.", actor="member-a")
    desk.upload("member-a", records=[{"kind": "turn", "at": 1.7e9, "session": "s", "text": f"I did {LINTER}."}])
    desk.upload("member-b", events=[correction(LINTER)])
    assert rule.code not in forget(desk, "member-b")
    rule.refresh_from_db()
    assert rule.is_active and LINTER in rule.text
    assert LINTER in desk.workspace.sessions.get(key="member-a/s").output


def test_forgetting_does_not_tell_who_else_said_it(desk):
    desk.upload("member-a", events=[correction(f"please {LINTER}")])
    desk.upload("member-b", events=[correction(LINTER)])
    assert "member-a" not in forget(desk, "member-b")


def test_a_forgotten_id_is_free_for_another_machines_event(desk):
    first = correction(LINTER, id="s.1", days_ago=1)
    desk.upload("member", events=[first])
    forget(desk, "member")
    desk.upload("member", events=[first, correction(PNPM, id="s.1")])
    assert sorted(desk.workspace.events.values_list("raw", flat=True)) == ["", PNPM]


def test_teaching_neither_shows_nor_waits_for_anothers_carried_items(desk):
    desk.command("member-a", "teach", "\n".join(f"- {lesson}" for lesson in LESSONS))
    told = desk.command("member-b", "teach", "- greet the reviewer by name")
    assert "greet the reviewer" in told and not any(lesson in told for lesson in LESSONS)


def test_a_rules_private_wordings_stay_private_when_it_becomes_the_teams(desk):
    rule = desk.rule(PNPM, "member-a")
    for text in ("use pnpm, whatever the wiki says", "use pnpm"):
        rule_edit(rule, text=text, actor="member-a")
    desk.upload("member-b", events=[correction(PNPM)])
    desk.round()
    seen = {
        name: str(list(access.visible(desk.user(name), History.objects.values()))) for name in ("member-a", "viewer")
    }
    assert "wiki" in seen["member-a"] and "wiki" not in seen["viewer"]


def test_hosting_shares_the_rules_but_not_other_words_and_counts_no_signal_twice(desk, coding, folder):
    append_events(folder, [*thrice(PNPM), correction(LINTER)])
    round_run(coding, actor="person")
    rule = coding.rules.get()
    with (folder / TRIAL_LOG).open("a", encoding="utf-8") as log:
        log.write(f"| {clock.now().date()} | {rule.code} | general | feat/a | 1 | yes | no | no | fine |\n")
    workspace_read(coding)
    accounts.workspace_host(coding, actor="person")
    desk.workspace = coding

    Station(folder, desk.token("owner")).sync()

    assert rule.signals.count() == 1
    assert {event.raw for event in access.visible(desk.user("viewer"), Event.objects.all())} == {PNPM}


def test_a_token_ends_with_the_role_for_good(desk):
    program, user = desk.program("member"), desk.user("member")
    for role in (None, "member"):
        accounts.role_set(desk.workspace, user, role, actor="person")
    assert program.get("/api/v1/rules/").status_code == 401


def test_what_a_viewer_typed_is_not_sent_once_they_are_a_member(desk):
    station = desk.station("viewer")
    station.spool("message", LINTER)
    station.sync()
    assert not spooled_files(str(station.root))


def test_a_secret_in_a_target_does_not_leave_the_workstation(desk, line):
    station = desk.station("member")
    station.append(correction(PNPM, target=API_KEY, scene=API_KEY))
    station.spool("message", LINTER, target=API_KEY)
    assert station.sync().sent == 2
    assert API_KEY.encode() not in b"".join(line.bodies)


def test_a_restored_server_is_sent_the_ledger_again(desk):
    station = desk.station("member")
    station.append(*thrice(PNPM))
    station.sync()
    desk.workspace.events.all().delete()
    Setting.objects.create(key=EPOCH, value="restored")
    assert (station.sync().sent, station.sync().sent, desk.workspace.events.count()) == (3, 0, 3)


@pytest.mark.parametrize("at", [0, 3e10])
def test_a_record_from_an_impossible_time_is_skipped(desk, at):
    record = {"kind": "message", "at": at, "session": "s", "text": "no, always use spaces"}
    assert "skipped" in desk.upload("member", records=[record]).json()["told"][0]["en"]


def test_a_nul_character_is_a_bad_request(desk):
    browser, events = desk.browser("owner"), reverse("learning:events", args=[desk.workspace.uid])
    assert browser.get(events, {"rule": "a\0"}).status_code == 400
    assert browser.post(reverse("signin"), {"username": "a\0"}).status_code == 400


def test_the_admin_cannot_free_a_name_or_schedule_a_function(desk, admin_client):
    user = desk.user("member")
    admin_client.post(f"/admin/auth/user/{user.pk}/change/", {"username": "other"})
    user.refresh_from_db()
    assert (user.username, user.is_active) == ("member", False)
    assert admin_client.get(f"/admin/auth/user/{user.pk}/delete/").status_code == 403
    assert admin_client.get("/admin/django_q/schedule/add/").status_code == 404
