"""Runs each `smlearn` command in a process of its own, forked from one that has the libraries loaded already.

A request is a line of JSON on stdin, and its answer a line on stdout. Faults are laid on from outside the product.
"""

import ctypes
import json
import os
import pkgutil
import resource
import signal
import sys
import tempfile
import traceback
from contextlib import ExitStack
from datetime import datetime
from importlib import import_module
from pathlib import Path

WRITING = os.O_WRONLY | os.O_RDWR
FILE_CHANGES = ("os.rename", "os.remove", "os.mkdir", "os.chmod", "os.utime", "os.truncate")
COPYING = ("sqlite3.connect", "shutil.copyfile", "shutil.rmtree")
WRITING_SQL = ("INSERT", "UPDATE", "DELETE", "COMMIT", "CREATE", "ALTER", "DROP", "TRUNCATE")


class Steps:
    """Notes the moments before each SQL statement that writes and around each change to a file, and dies at one."""

    def __init__(self, folder, kill_at, note):
        self.folder, self.kill_at, self.note = os.path.realpath(folder), kill_at, note
        self.count = 0

    def step(self, name):
        self.count += 1
        self.note("steps", name)
        if self.count == self.kill_at:
            os.kill(os.getpid(), signal.SIGKILL)

    def watch_connection(self, connection, **_):
        if ".smlearn-" in connection.settings_dict["NAME"]:
            return  # a scratch copy, whose steps nobody else can see
        if connection.vendor == "sqlite":
            connection.connection.set_trace_callback(self.statement)
            return
        commit = connection._commit
        connection._commit = lambda: self.statement("COMMIT") or commit()
        connection.execute_wrappers.append(lambda execute, sql, *rest: self.statement(sql) or execute(sql, *rest))

    def statement(self, sql):
        if sql.startswith(WRITING_SQL):
            self.step(" ".join(sql[:80].split()[:3]))

    def audit(self, event, arguments):
        changes = event in (*FILE_CHANGES, *COPYING) or (event == "open" and arguments[2] & WRITING)
        if not changes or not str(arguments[0]).startswith(self.folder):
            return
        name = f"{event} {os.path.relpath(arguments[event == 'os.rename'], self.folder)}"
        if event == "os.rename" and not str(arguments[0]).endswith(".sqlite3"):
            self.note("renamed", [os.path.relpath(arguments[1], self.folder), Path(arguments[0]).read_text("utf-8")])
        self.step(f"before {name}")

        def on_return(_frame, what, _result):
            if what in ("c_return", "c_exception"):
                sys.setprofile(None)
                self.step(f"after {name}")

        sys.setprofile(on_return)


def refuse_sockets(note):
    def audit(event, _arguments):
        if event.startswith("socket.") and event != "socket.gethostname":
            note("sockets", event)
            raise PermissionError(f"{event} is not allowed in this test")

    sys.addaudithook(audit)


def drop_capabilities():
    """Root without them may write only where the file modes allow, like anyone else."""
    version_3, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None).capset(version_3, none):
        raise OSError("capset failed")


def run_command(request, note):
    from dj_database_url import parse
    from django.db import connection, connections
    from django.db.backends.signals import connection_created

    from learning import clock
    from smlearn_site.entry import main

    os.chdir(request["folder"])
    os.environ["SMLEARN_HOME"] = request["home"]
    connection.settings_dict["NAME"] = str(Path(request["home"], "smlearn.sqlite3"))
    if request.get("database_url"):
        connection.settings_dict.update(parse(request["database_url"]), OPTIONS={})
        del connections["default"]
    if "lock_seconds" in request:
        connection.settings_dict["OPTIONS"]["timeout"] = request["lock_seconds"]
    if "kill_at" in request:
        steps = Steps(request.get("watched", request["folder"]), request["kill_at"], note)
        connection_created.connect(steps.watch_connection, weak=False)
        sys.addaudithook(steps.audit)
    if "file_bytes" in request:
        resource.setrlimit(resource.RLIMIT_FSIZE, (request["file_bytes"],) * 2)
    if "spare_megabytes" in request:
        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + request["spare_megabytes"] * 2**20,) * 2)
    if request.get("obey_modes") and os.geteuid() == 0:
        drop_capabilities()
    if request.get("no_sockets"):
        refuse_sockets(note)
    sys.argv = ["smlearn", *request["words"]]
    with ExitStack() as stack:
        if "now" in request:
            stack.enter_context(clock.pinned(datetime.fromisoformat(request["now"])))
        try:
            main()
        except SystemExit as end:
            return end.code or 0
    return 0


def answer(request, run=run_command):
    with ExitStack() as stack:
        stdin, stdout, stderr, notes = (stack.enter_context(tempfile.TemporaryFile(buffering=0)) for _ in range(4))
        stdin.write(request.get("stdin", "").encode())
        stdin.seek(0)
        if not (child := os.fork()):
            code = 70
            try:
                for number, file in enumerate((stdin, stdout, stderr)):
                    os.dup2(file.fileno(), number)
                code = run(request, lambda *note: notes.write(json.dumps(note).encode() + b"\n"))
            except BaseException:
                traceback.print_exc()
            finally:
                sys.stdout.flush()
                os._exit(code)
        _, status, usage = os.wait4(child, 0)
        for file in (stdout, stderr, notes):
            file.seek(0)
        noted = [json.loads(line) for line in notes.read().splitlines()]
        return {
            "code": os.waitstatus_to_exitcode(status),
            "stdout": stdout.read().decode(),
            "stderr": stderr.read().decode(),
            "seconds": usage.ru_utime + usage.ru_stime,
            **{kind: [value for name, value in noted if name == kind] for kind in ("steps", "renamed", "sockets")},
        }


def load_everything():
    from smlearn_site.boot import start_django

    start_django()
    packages = ("learning.services", "learning.judges", "learning.migrations", "monitor.migrations", "smlearn_site.cli")
    for package in packages:
        for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
            import_module(module.name)
    for name in ("django.db.migrations.executor", "monitor.services", "rich.table", "rich.progress"):
        import_module(name)


if __name__ == "__main__":
    load_everything()
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line))), flush=True)
