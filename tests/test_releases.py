"""What each release stored opens, whole, with today's code. `benchmarks/upgrades.py` kills at every step."""

import os
import shutil

import pytest

from scripts.release_fixture import RELEASES
from tests.faults.sites import forking
from tests.faults.upgrades import released, row_counts_in

pytestmark = [pytest.mark.database, pytest.mark.skipif(not hasattr(os, "fork"), reason="the harness forks")]
FIRST = RELEASES / "0.1.0.zip"
ANY_COMMAND = ("team", "list")


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    with forking(tmp_path_factory.mktemp("forking")) as ask:
        yield ask


@pytest.fixture(scope="module")
def first(ask, tmp_path_factory):
    with released(FIRST, tmp_path_factory.mktemp("first"), ask) as site:
        yield site


def last_step(steps, beginning):
    return max(number for number, name in steps.items() if name.startswith(beginning))


@pytest.mark.parametrize("release", sorted({*RELEASES.glob("*.zip")} - {FIRST}), ids=lambda path: path.stem)
def test_a_later_releases_database_and_workspaces_open_whole(release, ask, tmp_path):
    with released(release, tmp_path, ask) as site:
        site.assert_opens_whole()


def test_killed_upgrades_change_nothing_evict_no_backup_and_the_next_opens_whole(first):
    steps = first.steps_of(*ANY_COMMAND)
    first.reset()
    before = first.row_counts()
    (first.home / "backups").mkdir()
    earlier = [shutil.copy(first.stored, first.home / f"backups/before-migration-202{n}.sqlite3") for n in range(3)]

    for step in ("before os.rename data/backups/before-migration-unfinished", 'INSERT INTO "django_migrations"'):
        first.kill(last_step(steps, step), *ANY_COMMAND)
        assert first.row_counts() == before
    *kept, newest = first.backups("before-migration")
    assert kept == earlier and row_counts_in(newest)["django_migrations"] == before["django_migrations"]

    first.assert_opens_whole()
    assert len(first.backups("before-migration")) == 3 and not earlier[0].exists()


def test_a_migration_that_the_first_release_made_but_did_not_record_is_recognised(first):
    first.reset()
    with first.connected() as database:
        database.execute("DELETE FROM django_migrations WHERE app = 'learning' AND name != '0001_initial'")
    first.assert_nothing_lost_or_left()


def test_restoring_an_earlier_releases_backup_revives_no_token_and_no_account(first):
    first.reset()
    with first.connected() as database:
        database.execute("UPDATE team_token SET revoked_at = created_at")
        database.execute("UPDATE auth_user SET is_active = false WHERE username = 'owner'")

    first.run("backup", "--restore", first.stored)

    with first.connected() as database:
        assert database.execute("SELECT revoked_at IS NOT NULL FROM team_token").fetchall() == [(True,)]
        assert database.execute("SELECT is_active FROM auth_user WHERE username = 'owner'").fetchall() == [(False,)]
