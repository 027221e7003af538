"""However a job or a round is cut short, nothing goes on saying that it runs."""

import pytest
from django_q.exceptions import TimeoutException

from learning import tasks
from learning.services.rounds import steps
from learning.services.rounds.lock import job_lock
from learning.services.rounds.work import MOST_ATTEMPTS
from learning.services.running import jobs
from smlearn_base.words import Words
from tests.pages.furniture import url, work_off_queue


def raising(error):
    def work(*_arguments):
        raise error

    return work


@pytest.fixture
def job(coding, monkeypatch):
    monkeypatch.setitem(jobs.KINDS, "history", lambda job, **given: [Words.verbatim(given)])
    return jobs.job_open(coding, "history", actor="person", since="May")


@pytest.mark.parametrize("key", ["job", "round"])
@pytest.mark.parametrize(
    ("error", "status", "said"),
    [
        (TimeoutException(), "failed", "time limit"),
        (KeyboardInterrupt(), "failed", "Ctrl-C"),
        (OSError("the disk is full"), "failed", "the disk is full"),
        (SystemExit(), "queued", ""),
    ],
)
def test_work_that_is_cut_short_says_why_or_waits_for_the_next_worker(coding, monkeypatch, key, error, status, said):
    monkeypatch.setitem(jobs.KINDS, "drift", raising(error))
    monkeypatch.setattr(steps, "questions_put", raising(error))
    work = coding.jobs.create(kind="drift") if key == "job" else coding.rounds.create(trigger="manual")
    with pytest.raises(type(error)):
        tasks.run(key, work.pk)
    work.refresh_from_db()
    assert work.status == status and said in str(work.told if key == "job" else work.error)


@pytest.mark.parametrize(("attempts", "status", "said"), [(1, "done", "May"), (MOST_ATTEMPTS, "failed", "ended")])
def test_a_dead_workers_job_is_taken_up_again_but_not_for_ever(job, attempts, status, said):
    job.row.update(status="running", attempts=attempts)
    tasks.owed_enqueue()
    work_off_queue()
    job.refresh_from_db()
    assert (job.status, job.arguments) == (status, {}) and said in str(job.told)


def test_a_page_says_that_a_job_goes_on_only_while_a_process_holds_it(admin_client, coding):
    job = coding.jobs.create(kind="teach", actor="admin", status="running", attempts=1)
    with job_lock(job.pk):
        tasks.owed_enqueue()
        assert "it goes on" in admin_client.get(url(coding, "teach")).text
    page = admin_client.get(url(coding, "teach")).text
    assert "it goes on" not in page and "Waiting for the worker" in page


def test_a_job_whose_task_comes_twice_runs_once(job):
    for _ in range(2):
        tasks.run("job", job.pk)
    assert job.row.get().attempts == 1


def test_progress_is_written_once_for_each_per_cent(job, django_assert_num_queries):
    with django_assert_num_queries(101):
        for done in range(1001):
            job.report(done, 1000)
    assert job.row.get().done == 1000


def test_a_task_is_named_by_its_key_and_never_by_a_path(tmp_path):
    with pytest.raises(KeyError):
        tasks.run("os.mkdir", tmp_path / "made")
    assert not (tmp_path / "made").exists()


def test_a_list_whose_worker_was_stopped_is_taught_once(coding, monkeypatch):
    job = jobs.job_open(coding, "teach", actor="person", items=["Name the unit", "List the risks"], original="a list")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(steps, "questions_put", raising(SystemExit()))
        tasks.run("job", job.pk)
    tasks.owed_enqueue()
    work_off_queue()
    assert (job.row.get().status, coding.events.count(), coding.proposals.count()) == ("done", 2, 2)
    assert coding.rounds.filter(status="done").count() == 1


def test_a_dropped_job_waits_for_the_round_of_its_workspace(job, coding):
    coding.rounds.create(trigger="manual")
    for status in ("queued", "done"):
        tasks.owed_enqueue()
        work_off_queue()
        assert job.row.get().status == status
