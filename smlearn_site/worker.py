"""A django-q2 cluster and the watcher that feeds it. However this process ends, none of its children outlives it."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from django.db import Error, close_old_connections, connections
from django_q.cluster import Cluster
from django_q.conf import Conf
from django_q.signals import post_spawn

from learning.tasks import schedule_install
from smlearn_base.home import data_home
from smlearn_site.watcher import Watcher

LOOK_SECONDS = 2
GRACE_SECONDS = 2  # for a task to stop its judge
ALIVE_FILE = "worker-alive"  # hooks read its time, since they cannot ask the database

logger = logging.getLogger(__name__)


def work(*, processes: int, until_stdin_ends: bool) -> None:
    """Stopping does not wait for a running round or job: it is taken up again at the next start."""
    schedule_install()
    connections.close_all()  # a forked child must not share them
    Conf.WORKERS = processes
    post_spawn.connect(_unwind_on_terminate)
    cluster = Cluster()
    stop_children = _tie_children() if hasattr(os, "fork") else cluster.stop
    cluster.start()

    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    if until_stdin_ends:
        _on_end_of(sys.stdin.fileno(), stopping.set)

    alive = data_home() / ALIVE_FILE
    watcher = Watcher()
    logger.info("worker started with %d processes", processes)
    try:
        while cluster.sentinel.is_alive() and not stopping.is_set():
            try:
                watcher.look()
                alive.touch()
            except (Error, OSError) as error:
                logger.warning("could not look for work, and will try again: %s", error)
                close_old_connections()
            stopping.wait(LOOK_SECONDS)
    finally:
        stop_children()
        alive.unlink(missing_ok=True)
    if not stopping.is_set():
        raise ChildProcessError("the worker's cluster stopped unexpectedly")


def _tie_children() -> Callable[[], None]:
    """Every process forked from here on watches a pipe that only this one holds open, even through `kill -9`."""
    reading, writing = os.pipe()
    held = [writing]

    def let_go() -> None:
        if held:
            os.close(held.pop())

    def leave() -> None:
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(GRACE_SECONDS)
        os._exit(1)

    def in_child() -> None:
        let_go()
        _on_end_of(reading, leave)

    os.register_at_fork(after_in_child=in_child)
    return let_go


def _on_end_of(descriptor: int, act: Callable[[], None]) -> None:
    def wait() -> None:
        while os.read(descriptor, 1024):
            pass
        act()

    threading.Thread(target=wait, daemon=True).start()


def _unwind_on_terminate(**_: Any) -> None:
    def unwind(*_: object) -> None:
        raise SystemExit

    signal.signal(signal.SIGTERM, unwind)
