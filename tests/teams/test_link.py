import json
import os

import pytest

from learning.agents.hook import registered_root
from learning.services.running.intake import workspace_read
from learning.services.running.rounds import round_run
from learning.workspace.ledger import append_events
from smlearn_base.errors import Refused
from smlearn_site.team import accounts, workstation
from smlearn_site.team.client import server_address
from smlearn_site.team.tokens import token_issue
from tests.teams.desk import DATES, PNPM, SERVER, Station, thrice


def test_hooks_know_a_linked_folder(desk, home):
    station = desk.station("member")
    assert registered_root(str(station.root), str(home)) == str(station.root)


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_the_token_is_kept_outside_the_folder_for_its_owner_alone(desk, home):
    station = desk.station("member")
    station.sync()
    assert not any(station.token.encode() in path.read_bytes() for path in station.root.rglob("*") if path.is_file())
    (kept,) = (home / "links").glob("*.json")
    assert station.token in kept.read_text()
    assert kept.stat().st_mode & 0o077 == 0


def test_a_folders_own_file_cannot_redirect_the_token(desk, line):
    station = desk.station("member")
    (station.root / workstation.TEAM).write_text(json.dumps({"server": "http://127.0.0.1:9"}))
    line.down = True
    with pytest.raises(Refused, match=SERVER):
        station.sync()


def test_a_wrong_token_leaves_the_folder_as_it_was(desk, folder):
    with pytest.raises(Refused, match="no longer accepts"):
        workstation.link(folder, SERVER, "sml_wrong")
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("http://learn.example.com", "needs https"),
        ("learn.example.com", "looks like"),
        ("https://me:secret@learn.example.com", "looks like"),
        ("https://learn.example.com:port", "looks like"),
        ("file:///etc", "looks like"),
    ],
)
def test_an_unsafe_or_malformed_address_is_refused(url, cause):
    with pytest.raises(Refused, match=cause):
        server_address(url)


def test_the_address_of_any_page_will_do():
    assert server_address(" https://learn.example.com:8443/team/ ") == "https://learn.example.com:8443"


def test_one_folder_is_not_relinked_to_another_person_by_accident(desk):
    station = desk.station("member-a")
    with pytest.raises(Refused, match="--unlink"):
        workstation.link(station.root, SERVER, desk.token("member-b"))


def test_a_new_token_does_not_send_everything_again(desk):
    station = desk.station("member")
    station.append(*thrice(PNPM))
    station.sync()
    assert desk.station("member").sync().sent == 0


def test_linking_a_local_workspace_pauses_it_and_sets_its_rule_files_aside(desk, coding, folder):
    append_events(folder, thrice(DATES))
    round_run(coding, actor="person")
    station = Station(folder, desk.token("member"))
    station.sync()
    workspace_read(coding)
    assert coding.paused
    assert "ISO format" not in station.rules
    assert "ISO format" in next((folder / ".learning/backup").rglob("learned-rules.md")).read_text("utf-8")
    assert desk.workspace.events.count() == 3


def test_a_hosted_workspace_keeps_its_rules_and_takes_no_event_twice(desk, coding, folder):
    append_events(folder, thrice(DATES))
    round_run(coding, actor="person")
    accounts.workspace_host(coding, actor="person")
    accounts.role_set(coding, desk.user("member"), "owner", actor="person")
    station = Station(folder, token_issue(desk.user("member"), coding)[1])
    station.sync()
    assert station.rules.count("ISO format") == 1
    assert coding.events.count() == 3


def test_unlinking_takes_out_the_rules_and_the_token(desk, home):
    rule, station = desk.rule(PNPM, "member"), desk.station("member")
    station.sync()
    workstation.unlink(station.root)
    assert rule.code not in station.rules
    assert not list((home / "links").glob("*.json"))
    with pytest.raises(Refused, match="not linked"):
        station.sync()
