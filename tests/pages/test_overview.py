from datetime import timedelta

from learning import clock
from learning.selectors.pages.repeats import repeats_by_period
from learning.services.deciding.rules import rule_revoke
from learning.services.running.rounds import round_run
from learning.services.running.workspaces import workspace_register
from tests.pages.furniture import CHANGELOG, ask, learn, url


def test_with_no_workspace_it_asks_for_a_folder(client):
    assert "Add this folder" in client.get("/").text


def test_with_no_data_it_shows_the_next_step(client, coding):
    assert url(coding, "setup") in client.get("/", follow=True).text


def test_home_is_the_workspace_last_looked_at(client, coding, tmp_path):
    (tmp_path / "other").mkdir()
    for workspace in (workspace_register(tmp_path / "other").workspace, coding):
        client.get(url(workspace, "rules"))
        assert client.get("/").url == url(workspace, "overview")


def test_what_changed_since_the_last_visit_stays_marked_through_a_reload(client, coding):
    rule = learn(coding, CHANGELOG)
    client.get(url(coding, "overview"))
    rule_revoke(rule, actor="person")
    with clock.pinned(clock.now() + timedelta(hours=1)):
        assert all(client.get(url(coding, "overview")).text.count(">New<") == 1 for _ in range(2))
    with clock.pinned(clock.now() + timedelta(hours=2)):
        assert "Nothing has changed since" in client.get(url(coding, "overview")).text


def test_only_asking_again_in_a_later_session_is_a_repeat(coding):
    ask(coding, CHANGELOG, 29)
    ask(coding, "Name the risks", 2, session="one long session")
    round_run(coding, actor="person")
    weeks = repeats_by_period(coding.sessions.all(), coding.events.all())
    assert [(week.sessions, week.repeats) for week in weeks] == [(1, 0), (7, 7), (7, 7), (7, 7), (8, 7)]


def test_a_paused_workspace_says_so(client, coding):
    coding.paused = True
    coding.save()
    assert "is paused because its folder" in client.get(url(coding, "overview")).text
