from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.module_loading import import_string
from django_q.models import OrmQ, Schedule
from django_q.scheduler import scheduler

from learning import clock, tasks
from learning.models import Round
from learning.services.rounds.work import MOST_ATTEMPTS
from learning.services.running.rounds import round_run
from learning.services.running.workspaces import workspace_register
from learning.workspace.ledger import append_events
from smlearn_site.watcher import Watcher
from tests.teams.desk import PNPM, correction, thrice


def work_off():
    """Do what a worker would, and return how many tasks there were."""
    done = 0
    while row := OrmQ.objects.order_by("pk").first():
        row.delete()
        import_string(row.task["func"])(*row.task["args"])
        done += 1
    return done


@pytest.fixture
def watcher(coding):
    watcher = Watcher()
    for _ in range(2):
        watcher.look()
        work_off()
    return watcher


def test_appended_corrections_become_a_rule(watcher, coding, folder):
    append_events(folder, [*thrice(PNPM), correction(PNPM)])
    watcher.look()
    work_off()
    assert "pnpm" in (folder / ".learning/learned-rules.md").read_text("utf-8")


def test_it_comes_to_rest_after_a_round(watcher, folder):
    append_events(folder, [*thrice(PNPM), correction(PNPM)])
    for _ in range(4):
        watcher.look()
        tasks_done = work_off()
    assert tasks_done == 0


def test_an_idle_look_is_one_query_however_many_workspaces(watcher, tmp_path, django_assert_max_num_queries):
    workspace_register(tmp_path)
    watcher.look()
    work_off()
    watcher.look()
    watcher.recheck_at = float("inf")
    with django_assert_max_num_queries(1):
        watcher.look()


def test_waiting_work_is_not_queued_twice(watcher, folder):
    for _ in range(2):
        append_events(folder, [correction(PNPM)])
        watcher.look()
    assert OrmQ.objects.count() == 1


def test_a_dead_workers_round_is_taken_up_again(coding):
    round_ = Round.objects.create(workspace=coding, trigger="manual", status="running", attempts=1)
    Watcher().look()
    work_off()
    round_.refresh_from_db()
    assert (round_.status, round_.attempts) == ("done", 2)


def test_a_round_that_keeps_killing_its_worker_is_given_up(coding):
    round_ = Round.objects.create(workspace=coding, trigger="manual", status="running", attempts=MOST_ATTEMPTS)
    Watcher().look()
    round_.refresh_from_db()
    assert round_.status == "failed"


def test_a_task_that_comes_back_does_not_run_its_round_again(coding):
    round_ = tasks.round_enqueue(coding, actor="person")
    work_off()
    tasks.round_take(round_.pk)
    round_run(coding, actor="person", round_=round_)  # as by a worker that waited for the lock meanwhile
    coding.refresh_from_db()
    assert coding.round_count == 1


def test_the_schedule_settles_a_trial_when_no_event_arrives(coding, folder, monkeypatch):
    monkeypatch.setattr("django_q.scheduler.close_old_django_connections", lambda: None)
    append_events(folder, thrice(PNPM))
    round_run(coding, actor="person")
    tasks.schedule_install()
    tasks.schedule_install()
    with clock.pinned(clock.now() + timedelta(days=91)):
        Schedule.objects.update(next_run=timezone.now() - timedelta(minutes=1))
        scheduler()
        work_off()
    assert coding.rules.get().status == "adopted"


def test_a_worker_counts_as_alive_only_while_it_is_heard_from(watcher, monkeypatch):
    assert tasks.worker_state().alive
    later = timezone.now() + tasks.SILENCE
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert not tasks.worker_state().alive
