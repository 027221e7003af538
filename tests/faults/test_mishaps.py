from datetime import timedelta

import pytest

from tests.faults import mishaps
from tests.faults.crowd import crowd
from tests.faults.sites import DEMANDS


def test_a_revoke_on_a_full_disk_fails_aloud_and_reaches_the_files_once_there_is_room(trial_of):
    try:
        done = mishaps.full_disk(trial_of("revoking"), "folder", free=0)
    except mishaps.CannotMount:
        pytest.skip("this user may not mount a tmpfs")
    assert done.code == 1


def test_a_round_whose_database_cannot_grow_loses_nothing(trial_of):
    assert mishaps.files_cannot_grow(trial_of("learning"), past=200_000).code == 1


def test_a_round_in_a_read_only_workspace_commits_and_names_the_files_that_lag(trial_of):
    done = mishaps.read_only_workspace(trial_of("learning"))
    assert done.code == 0
    assert "learned-rules.md: Permission denied" in done.stderr


def test_a_locked_database_refuses_a_revoke_in_one_line(trial_of):
    assert len(mishaps.locked_database(trial_of("revoking"), lock_seconds=0.05).stderr.splitlines()) == 1


def test_a_round_on_a_clock_set_back_learns_the_same_rules(trial_of):
    assert mishaps.clock_set_back(trial_of("learning"), days=400).code == 0


def test_a_rule_revoked_on_a_clock_set_back_is_not_proposed_again_on_its_old_evidence(site):
    site.append([site.event(f"more{days}", DEMANDS[0], days, intent=DEMANDS[0]) for days in range(3, 8)])
    site.run("learn")
    site.now -= timedelta(days=60)
    site.run("revoke", next(code for code, text in site.active_rules().items() if text == DEMANDS[0]))
    site.now = site.today
    site.run("learn")
    assert site.records()["proposals"] == []


@pytest.mark.slow
def test_writers_rounds_and_pages_at_once_lose_and_double_nothing(site):
    assert crowd(site, events_each=8).archives
