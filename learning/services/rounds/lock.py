"""One round at a time in a workspace. The lock dies with its process, so a killed round holds nothing up."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection
from filelock import FileLock, Timeout

from learning.models import Workspace
from smlearn_base.errors import Busy
from smlearn_base.home import data_home

ADVISORY_CLASS = 0x534D4C  # keeps our PostgreSQL locks apart from other programs'


@contextmanager
def round_lock(workspace: Workspace, *, wait: float = 0) -> Iterator[None]:
    busy = Busy("a round is already running in this workspace")
    if connection.vendor == "postgresql":
        if not _advisory_take(workspace, wait):
            raise busy
        try:
            yield
        finally:
            _advisory("pg_advisory_unlock", workspace)
        return
    lock = FileLock(data_home() / "locks" / f"round-{workspace.uid}.lock", timeout=wait)
    try:
        lock.acquire()
    except Timeout:
        raise busy from None
    try:
        yield
    finally:
        lock.release()


def _advisory_take(workspace: Workspace, wait: float) -> bool:
    deadline = time.monotonic() + wait
    while not _advisory("pg_try_advisory_lock", workspace):
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.1)
    return True


def _advisory(function: str, workspace: Workspace) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s, %s)", [ADVISORY_CLASS, workspace.pk])
        return cursor.fetchone()[0]
