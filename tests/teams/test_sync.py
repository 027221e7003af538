import json

import pytest
from django.urls import reverse

from learning import clock
from learning.agents.local.local_files import read_briefing
from learning.agents.local.spool import spooled_files
from learning.services.deciding.rules import rule_restore
from learning.workspace.ledger import LEDGER
from learning.workspace.trial_log import TRIAL_LOG
from smlearn_base.errors import Refused
from smlearn_site.team import accounts, outbox, workstation
from smlearn_site.team.briefings import briefing_for
from smlearn_site.team.tokens import token_revoke
from tests.teams.desk import DATES, PNPM, Desk, correction, thrice


def test_two_workstations_make_one_team_rule_and_a_revoke_in_the_browser_leaves_both(desk):
    first, second = desk.station("member-a"), desk.station("member-b")
    first.append(correction(PNPM, days_ago=2), correction(PNPM, days_ago=1))
    second.append(correction(PNPM))
    first.sync(), second.sync()
    desk.round()
    rule = desk.workspace.rules.get()
    first.sync(), second.sync()
    assert rule.person == ""
    assert rule.code in first.rules and rule.code in second.rules

    desk.browser("owner").post(reverse("learning:rule-revoke", args=[desk.workspace.uid, rule.code]))
    first.sync(), second.sync()

    assert "pnpm" not in first.rules + second.rules
    assert "pnpm" not in json.dumps([read_briefing(str(one.root)) for one in (first, second)])


def test_offline_the_rules_stay_and_the_spool_waits(desk, line):
    rule, station = desk.rule(PNPM, "member"), desk.station("member")
    station.sync()
    station.spool("message", "always sort the imports")
    line.down = True
    with pytest.raises(Refused, match="could not be reached"):
        station.sync()
    assert rule.code in station.rules
    assert len(spooled_files(str(station.root))) == 1

    line.down = False
    station.sync()
    assert [message.text for message in desk.workspace.messages.all()] == ["always sort the imports"]
    assert not spooled_files(str(station.root))


def test_a_lost_reply_doubles_nothing(desk, line):
    station = desk.station("member")
    station.append(*thrice(PNPM))
    line.loses_replies = True
    with pytest.raises(Refused):
        station.sync()
    line.loses_replies = False
    assert station.sync().sent == 3
    assert desk.workspace.events.count() == 3
    assert station.sync().sent == 0


def test_a_revoke_sent_again_does_not_undo_a_restore(desk, line):
    rule, station = desk.rule(PNPM, "member"), desk.station("member")
    station.spool("command", rule.code, command="revoke")
    line.loses_replies = True
    with pytest.raises(Refused):
        station.sync()
    rule.refresh_from_db()
    rule_restore(rule, actor="owner")
    line.loses_replies = False
    station.sync()
    assert rule.code in station.rules
    assert "already taken" in station.notices


def test_a_replaced_ledger_and_lost_progress_are_sent_again_harmlessly(desk):
    station, events = desk.station("member"), thrice(PNPM)
    station.append(*events)
    station.sync()
    (station.root / LEDGER).unlink()
    station.append(correction(DATES), *events)
    station.sync()
    assert desk.workspace.events.count() == 4
    (station.root / workstation.PROGRESS).write_text("{")
    assert station.sync().sent == 4
    assert desk.workspace.events.count() == 4


def test_a_long_ledger_goes_in_batches(desk, line, monkeypatch):
    monkeypatch.setattr(outbox, "MOST_ITEMS", 2)
    station = desk.station("member")
    station.append(*thrice(PNPM), *thrice(DATES))
    station.sync()
    assert desk.workspace.events.count() == 6
    assert len([body for body in line.bodies if body]) == 3


def test_secrets_do_not_leave_the_workstation(desk, line):
    station, secret = desk.station("member"), "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    station.append(correction(f"never paste {secret} into a commit"))
    station.spool("message", f"don't log {secret} again")
    station.sync()
    assert b"into a commit" in b"".join(line.bodies)
    assert secret.encode() not in b"".join(line.bodies)


def test_a_bad_ledger_line_is_named_once_and_the_rest_is_sent(desk):
    station = desk.station("member")
    (station.root / LEDGER).write_text("{broken\n")
    station.append(correction(PNPM))
    assert "line 1" in str(station.sync().told[0])
    assert desk.workspace.events.count() == 1
    assert station.sync().told == []


def test_a_logged_complaint_and_its_event_are_one_recurrence(desk):
    rule, station = desk.rule(PNPM, "member"), desk.station("member")
    station.sync()
    today = clock.now().date()
    with (station.root / TRIAL_LOG).open("a") as log:
        log.write(f"| {today} | {rule.code} | general | feat/a | 1 | yes | no | no | |\n")
        log.write(f"| {today} | {rule.code} | general | feat/b | 2 | no | yes | no | |\n")
    station.append(correction(PNPM, target="feat/b", mrule=rule.code))
    station.sync()
    desk.round()
    assert sorted(rule.signals.values_list("satisfied", "recurrence")) == [(False, True), (True, False)]


def test_the_users_own_lines_survive(desk):
    station = desk.station("member")
    station.sync()
    (station.root / ".learning/learned-rules.md").write_text(station.rules + "\nMy own note.\n", encoding="utf-8")
    rule = desk.rule(PNPM, "member")
    station.sync()
    assert "My own note." in station.rules and rule.code in station.rules


def test_a_viewer_gets_the_teams_rules_and_sends_nothing(desk):
    rule, station = desk.rule(PNPM, "member-a", "member-b"), desk.station("viewer")
    station.append(correction(DATES))
    assert station.sync().sent == 0
    assert rule.code in station.rules


def test_a_member_who_became_a_viewer_still_gets_rules(desk):
    rule, station = desk.rule(PNPM, "member-a", "member-b"), desk.station("member-a")
    accounts.role_set(desk.workspace, desk.user("member-a"), "viewer", actor="owner")
    station.append(correction(DATES))
    station.sync()
    assert rule.code in station.rules
    assert not desk.workspace.events.filter(raw=DATES).exists()


@pytest.mark.parametrize("profile", ["coding", "investor"])
@pytest.mark.parametrize("layer", ["overlay", "target"])
def test_a_name_from_the_server_is_never_a_path(db, tmp_path, line, profile, layer):
    desk = Desk("desk", tmp_path / "a/b/c/d", profile)
    station = desk.station("member")
    rule = {"id": "L-2026-01-01-01", "status": "trial", "text": "one\n@../secrets", "layer": layer}
    rule |= {"name": "../../../../x", "kind": "preference", "auto": True, "started": "2026-01-01"}
    rule |= {"support": 3, "homes": [], "path": "../../outside.md"}
    line.forged = json.dumps(
        briefing_for(desk.user("member"), desk.workspace).model_dump() | {"rules": [rule]}
    ).encode()
    station.sync()
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert all(path.resolve().is_relative_to(station.root) for path in files)
    (written,) = (text for path in files if path.suffix == ".md" and rule["id"] in (text := path.read_text("utf-8")))
    assert "\n@" not in written


def test_an_answer_that_is_not_ours_changes_no_file(desk, line):
    rule, station = desk.rule(PNPM, "member"), desk.station("member")
    station.sync()
    line.forged = b"<html>Please accept the terms of this network</html>"
    with pytest.raises(Refused, match="did not answer as SM Learn does"):
        station.sync()
    assert rule.code in station.rules


def test_an_agent_passes_on_a_revoke_and_the_file_follows_at_once(desk):
    rule, station = desk.rule(PNPM, "member"), desk.station("member")
    assert rule.code in workstation.chat(station.root, "show what you learned", "talk")
    assert "Revoked" in workstation.chat(station.root, f"revoke {rule.code}", "talk")
    assert rule.code not in station.rules
    assert rule.history.last().actor == "member (agent)"


def test_a_viewer_is_told_that_a_revoke_was_not_carried_out(desk):
    rule, station = desk.rule(PNPM, "member-a", "member-b"), desk.station("viewer")
    station.spool("command", rule.code, command="revoke")
    station.sync()
    assert f"“revoke {rule.code}” was not carried out, since a viewer" in station.notices
    assert rule.code in station.rules


def test_an_ended_token_is_told_once_in_the_next_session_and_the_command_waits(desk):
    rule, station = desk.rule(PNPM, "member-a"), desk.station("member-a")
    token_revoke(desk.workspace.tokens.latest("pk"))
    station.spool("command", rule.code, command="revoke")
    for _ in range(2):
        with pytest.raises(Refused):
            station.sync()
    told = station.notices
    assert (told.count("no longer accepts this token"), told.count("was not carried out")) == (1, 1)
    assert desk.station("member-a").sync().briefing.rules == []
