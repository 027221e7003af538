"""Real servers for tests and benchmarks."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

PATIENCE_SECONDS = 300  # only ever waited out by a failure


@contextmanager
def running(*words, **options):
    """`smlearn` with these words. Its whole family shares its stderr, so that ends only when all of them have."""
    command = [sys.executable, "-P", "-m", "smlearn_site", *map(str, words)]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    with subprocess.Popen(command, encoding="utf-8", **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return result


# Read now, since each test's environment is without it.
DATABASE_URL = os.environ.get("DATABASE_URL", "")


@contextmanager
def empty_postgresql():
    """The URL of a new database on the server that DATABASE_URL names."""
    from urllib.parse import urlsplit

    import psycopg

    name = f"smlearn_{os.urandom(6).hex()}"
    parts = urlsplit(DATABASE_URL)
    with psycopg.connect(DATABASE_URL, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} ENCODING 'UTF8' TEMPLATE template0")
        try:
            yield f"{parts.scheme}://{parts.netloc}/{name}?{parts.query}"
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")
