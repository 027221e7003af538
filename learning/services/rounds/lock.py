"""One round at a time in a workspace, and one process to a job. A lock dies with its process."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from django.db import connection
from filelock import FileLock, Timeout

from learning.models import Workspace
from smlearn_base.errors import Busy
from smlearn_base.home import data_home

ROUNDS, JOBS = 0x534D4C, 0x534D4D  # these keep our PostgreSQL locks apart from other programs'


def round_lock(workspace: Workspace, *, wait: float = 0) -> AbstractContextManager[None]:
    return _held(data_home() / "locks" / f"round-{workspace.uid}.lock", (ROUNDS, workspace.pk), wait)


@contextmanager
def job_lock(job_id: int) -> Iterator[None]:
    file = data_home() / "locks" / f"job-{job_id}.lock"
    with _held(file, (JOBS, job_id), 0):
        yield
        with suppress(OSError):  # or each job would leave one
            file.unlink()


@contextmanager
def _held(file: Path, key: tuple[int, int], wait: float) -> Iterator[None]:
    busy = Busy("a round is already running in this workspace")
    if connection.vendor == "postgresql":
        if not _advisory_take(key, wait):
            raise busy
        try:
            yield
        finally:
            _advisory("pg_advisory_unlock", key)
        return
    lock = FileLock(file, timeout=wait)
    try:
        lock.acquire()
    except Timeout:
        raise busy from None
    try:
        yield
    finally:
        lock.release()


def _advisory_take(key: tuple[int, int], wait: float) -> bool:
    deadline = time.monotonic() + wait
    while not _advisory("pg_try_advisory_lock", key):
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.1)
    return True


def _advisory(function: str, key: tuple[int, int]) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s, %s)", key)
        return cursor.fetchone()[0]
