"""The one life of rounds and jobs: queued, running while a process holds the lock, then done or failed."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from django.db.models import QuerySet
from django_q.exceptions import TimeoutException

from learning.models import Job, Round
from learning.services.rounds.lock import job_lock, round_lock
from smlearn_base.errors import Busy, Refused
from smlearn_base.words import Words

MOST_ATTEMPTS = 3  # work that keeps killing its worker is given up


@contextmanager
def running(work: Round | Job) -> Iterator[None]:
    """For a caller that holds the lock, and marks the work done inside. Any other way out is recorded here."""
    work.status, work.attempts = "running", work.attempts + 1
    work.row.update(status=work.status, attempts=work.attempts)
    try:
        yield
    except BaseException as error:
        if isinstance(error, SystemExit) and not isinstance(error, TimeoutException):  # the worker is told to stop
            _hand_back(work)
        else:
            _fail(work, _cause(error))
        raise


def work_recover(rows: QuerySet[Round] | QuerySet[Job]) -> None:
    """Those that say they are running, though their process is gone, wait for a worker again or are given up."""
    for work in rows.filter(status="running").only("workspace"):
        with suppress(Busy), _lock(work):
            if orphan := work.row.filter(status="running").first():
                _hand_back(orphan)


def _lock(work: Round | Job) -> AbstractContextManager[None]:
    return round_lock(work.workspace) if isinstance(work, Round) else job_lock(work.pk)


def _hand_back(work: Round | Job) -> None:
    if work.is_resumable and work.attempts < MOST_ATTEMPTS:
        work.row.filter(status="running").update(status="queued", progress={})
    else:
        _fail(work, Words("Its process ended before it could finish."))


def _fail(work: Round | Job, cause: Words) -> None:
    work.row.filter(status="running").update(status="failed", **work.failure_fields(cause))


def _cause(error: BaseException) -> Words:
    if isinstance(error, Refused):
        return error.words
    if isinstance(error, TimeoutException):
        return Words("It was stopped, because it ran past the time limit for background work.")
    if isinstance(error, KeyboardInterrupt):
        return Words("It was stopped with Ctrl-C.")
    return Words.verbatim(str(error) or type(error).__name__)
