"""Runs a `smlearn` command in a process of its own, forked from one that has imported the libraries already.

Django is not set up before the fork, so each command reads its own environment, settings and database.
"""

import atexit
import gc
import json
import os
import pkgutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib import import_module

PATIENCE_SECONDS = 300
LIBRARIES = """
    click dj_database_url django.contrib.admin django.contrib.auth django.core.management.sql
    django.db.migrations.executor django.db.backends.sqlite3.base django.urls filelock rich.progress rich.table tzlocal
"""
WITHOUT_DJANGO = ("agents", "capture", "engine", "guards", "judges", "profiles", "workspace")


@contextmanager
def warm_commands():
    """Yields a function that runs a command as `subprocess.run` would, in the environment of the moment."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-P", "-m", __name__], text=True, **pipes) as parent:

        def run(words, *, cwd, stdin):
            request = {"words": words, "folder": str(cwd), "stdin": stdin, "environment": dict(os.environ)}
            print(json.dumps(request), file=parent.stdin, flush=True)
            done = json.loads(parent.stdout.readline())
            return subprocess.CompletedProcess(words, done["code"], done["stdout"], done["stderr"])

        yield run


def run_command(request, _note):
    from django.db import connections

    from smlearn_site.entry import main

    signal.alarm(PATIENCE_SECONDS)
    os.chdir(request["folder"])
    os.environ.clear()
    os.environ.update(request["environment"])
    time.tzset()
    sys.argv = ["smlearn", *request["words"]]
    try:
        main()
    except SystemExit as end:
        return end.code or 0
    finally:  # what Python does as a process ends, and a fork leaves out
        atexit._run_exitfuncs()
        for connection in connections.all(initialized_only=True) if "smlearn_site.settings" in sys.modules else ():
            connection.close()
    return 0


def load_libraries():
    for name in LIBRARIES.split():
        import_module(name)
    for package in (import_module(f"learning.{name}") for name in WITHOUT_DJANGO):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    gc.freeze()


if __name__ == "__main__":
    from tests.faults.forking import answer

    load_libraries()
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line), run_command)), flush=True)
