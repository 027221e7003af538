"""What each release stored opens, whole, with today's code. `benchmarks/upgrades.py` kills at every step."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from scripts.release_fixture import RELEASES
from scripts.release_pages import TAUGHT, UPLOADED
from tests.faults.sites import environment_for, forking
from tests.faults.upgrades import released, row_counts_in

pytestmark = [pytest.mark.database, pytest.mark.skipif(not hasattr(os, "fork"), reason="the harness forks")]
FIRST = RELEASES / "0.1.0.zip"
ANY_COMMAND = ("team", "list")
WITHOUT_WORK = (FIRST, RELEASES / "0.2.0.zip")  # each has a companion that holds queued work
UNDO_AND_WORK = """
import json
from smlearn_site.boot import boot
boot()
from django.utils import timezone
from django_q.models import OrmQ
from learning import tasks
from learning.models import Job, Round, Undo
from learning.services.deciding.undoing import undo_apply

undone = []
for undo in Undo.objects.order_by("-pk"):
    # As if it were today, and the folders had not moved.
    undo.at, undo.calls = timezone.now(), json.loads(json.dumps(undo.calls).replace("/moved", "."))
    undo.save()
    undo_apply(undo.workspace, undo.pk, actor=undo.actor)
    undone += [key for key, _ in undo.calls]
[owed] = Round.objects.filter(status="queued")
foreign = list(OrmQ.objects.values_list("pk", flat=True))  # signed with a key that the fixture does not hold
tasks.owed_enqueue()
for row in OrmQ.objects.exclude(pk__in=foreign):
    assert row.task["func"] == tasks.RUN
    tasks.run(*row.task["args"])
jobs = {job.kind: [job.status, job.result] for job in Job.objects.all()}
print(json.dumps({"undone": undone, "round": owed.row.get().status, "jobs": jobs}))
"""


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
        if release not in WITHOUT_WORK:
            assert_its_work_runs_and_its_undos_hold(site, had_undo=not release.stem.startswith("0.1."))


def assert_its_work_runs_and_its_undos_hold(site, *, had_undo):
    def made():
        return [*site.base.glob("investor/user-skills/*/SKILL.md"), *site.base.glob("coding/[AC]*.md")]

    assert len(made()) == 2 * had_undo
    environment = environment_for(site.base.parent, site.home) | ({"DATABASE_URL": site.url} if site.url else {})
    command = [sys.executable, "-P", "-c", UNDO_AND_WORK]
    outcome = json.loads(subprocess.check_output(command, cwd=site.base, env=environment))
    status, previewed = outcome["jobs"]["preview"]
    assert (outcome["round"], status, previewed["events_read"]) == ("done", "done", 1)
    assert UPLOADED.casefold() in str(previewed["watch"]).casefold()
    if had_undo:
        assert {*outcome["undone"]} == {"instruction", "skill", "outcome"} and not made()
        assert outcome["jobs"]["teach"][0] == "done"
        assert TAUGHT in site.run("events", "--json", folder="coding").stdout


@pytest.mark.slow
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
