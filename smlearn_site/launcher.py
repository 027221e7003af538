"""`smlearn serve`: the pages and one worker on this machine, and `smlearn web`: the pages alone."""

import errno
import ipaddress
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from learning.workspace.safe_files import read_text
from smlearn_base.errors import Refused
from smlearn_base.home import data_home
from smlearn_base.words import Words
from smlearn_site.boot import home_prepare

LOOPBACK = "127.0.0.1"
RUNNING = "running"
THREADS = 8
MOST_REQUEST_BYTES = 256 * 1024 * 1024  # above the largest upload that a page takes, which says so itself
RESTART_SECONDS = 5
STOP_SECONDS = 10

logger = logging.getLogger(__name__)


@contextmanager
def sole_launcher(advice: Words | None = None) -> Iterator[Path]:
    """Hold the data folder's launcher lock. Yields the file in which a second launch finds the sign-in link."""
    home = data_home()
    home_prepare(home)
    link_file = home / "server-link"
    lock = FileLock(home / "server.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        link = link_file.read_text() if link_file.exists() else ""
        advice = advice or (Words("open {link}", link=link) if link else Words("it is still starting"))
        raise Refused("SM Learn is already running for {home}; {advice}", home=home, advice=advice) from None
    try:
        link_file.unlink(missing_ok=True)
        link_file.touch(mode=0o600)
        yield link_file
    finally:
        link_file.unlink(missing_ok=True)
        lock.release()


def running_link() -> str:
    """The sign-in link of the dashboard that is running, if one is. A killed one leaves its link behind."""
    home_prepare(home := data_home())
    try:
        FileLock(home / "server.lock").acquire(timeout=0).lock.release()
    except Timeout:
        return read_text(home / "server-link")
    return ""


def free_port(preferred: int) -> int:
    """0, which takes any, if another program has the preferred one."""
    try:
        listen(LOOPBACK, preferred).close()
    except Refused:
        return 0
    return preferred


@contextmanager
def marked_running() -> Iterator[None]:
    """Any number of web and worker processes share a data folder, so each holds a lock of its own."""
    mark = data_home() / RUNNING / f"{socket.gethostname()}-{os.getpid()}.lock"
    mark.parent.mkdir(mode=0o700, exist_ok=True)
    try:
        with FileLock(mark):
            yield
    finally:
        mark.unlink(missing_ok=True)


def require_none_running() -> None:
    for mark in (data_home() / RUNNING).glob("*.lock"):
        try:
            FileLock(mark).acquire(timeout=0).lock.release()
        except Timeout:
            raise Refused("a web or worker process is running ({stem}); stop it first", stem=mark.stem) from None
        mark.unlink(missing_ok=True)


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Refused("port {port} is in use by another program; choose another with --port", port=port) from error
        raise Refused(
            "cannot listen on {host} port {port}: {strerror}", host=host, port=port, strerror=error.strerror
        ) from error


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def check_exposure(host: str) -> None:
    """Refuse to be reachable from other machines before there is a way to tell who is asking."""
    from django.conf import settings

    from smlearn_site.signin import accounts_exist

    if is_loopback(host):
        return
    lacking = []
    if not accounts_exist():
        lacking.append(Words("add an account with `smlearn team user add NAME`"))
    if not settings.PUBLIC_HOSTS or "*" in settings.PUBLIC_HOSTS:
        lacking.append(Words("name the server's host names in SMLEARN_ALLOWED_HOSTS"))
    if lacking:
        steps = Words.listed(lacking, Words.within("between steps", " and "))
        raise Refused("{host} can be reached from other machines; first {steps}", host=host, steps=steps)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def serve_pages(listener: socket.socket) -> None:
    """Until Ctrl-C or SIGTERM."""
    from django.conf import settings
    from django.core.wsgi import get_wsgi_application
    from waitress.server import create_server

    proxy: dict[str, Any] = {
        "trusted_proxy": settings.TLS_PROXY,
        "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
    }
    server = create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=THREADS,
        max_request_body_size=MOST_REQUEST_BYTES,
        ident="smlearn",
        **(proxy if settings.TLS_PROXY else {}),
    )
    server.run()


def stop_on_signals() -> None:
    # SIGINT too: a shell starts its background jobs with it ignored.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(0))


@contextmanager
def worker_running() -> Iterator[None]:
    """Keep a worker beside this process. It stops when its stdin ends, so it cannot outlive a killed launcher."""
    command = [sys.executable, "-P", "-m", "smlearn_site", "worker", "--processes", "2", "--attached"]
    stopping = threading.Event()

    def start() -> subprocess.Popen[bytes]:
        # A session of its own keeps Ctrl-C from reaching it twice; stdout is kept for the sign-in link.
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=sys.stderr, start_new_session=True)

    child = start()

    def restart_when_it_dies() -> None:
        nonlocal child
        while not stopping.wait(RESTART_SECONDS):
            if child.poll() is not None:
                logger.warning("the worker ended with code %s and is started again", child.returncode)
                child = start()

    keeper = threading.Thread(target=restart_when_it_dies, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        stopping.set()
        keeper.join()
        try:
            child.communicate(timeout=STOP_SECONDS)
        except subprocess.TimeoutExpired:
            child.kill()
