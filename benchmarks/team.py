"""A team's server on loopback: nothing is lost or doubled through a killed worker and a restart, and workers add up.

It uses a new database on the PostgreSQL server that DATABASE_URL names, and SQLite without one.
"""

import multiprocessing
import os
import shlex
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import Any

from learning.workspace.ledger import append_events
from learning.workspace.rule_lines import rule_texts
from smlearn_base.errors import Refused
from smlearn_site.team import workstation
from tests.serving.processes import DATABASE_URL, empty_postgresql, running, wait_for

WORKSTATIONS, WORKSPACES = 50, 20
SESSIONS, EVENTS_A_SESSION = 6, 10  # of each workstation
DEMANDS = ("use pnpm for installing packages", "write dates in ISO format", "keep functions under thirty lines")
JUDGE_SECONDS = 2
SLOW_JUDGE = f"import sys, time; sys.stdin.read(); time.sleep({JUDGE_SECONDS}); print('{{\"pass\": true}}')"

Figures = list[tuple[str, float, float | None]]


def measure() -> Figures:
    figures: Figures = []
    for part in (_faults, _workers):
        with (
            tempfile.TemporaryDirectory() as scratch,
            empty_postgresql() if DATABASE_URL else nullcontext("") as url,
            ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _boot, (scratch, url)) as apart,
        ):
            figures += apart.submit(part, Path(scratch)).result()
    return figures


def _boot(scratch: str, url: str) -> None:
    os.environ |= {"SMLEARN_HOME": f"{scratch}/home", "DATABASE_URL": url, "SMLEARN_LOG_LEVEL": "ERROR"}
    from smlearn_site.boot import boot

    boot()


def _start(stack: ExitStack, *words: object) -> subprocess.Popen[str]:
    return stack.enter_context(running(*words, stdout=sys.stderr, stderr=None))


def _faults(scratch: Path) -> Figures:
    from learning.models import Event, Round, Rule, Workspace
    from learning.models.work import UNFINISHED
    from learning.selectors.backlog import round_due
    from learning.tasks import worker_state

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with ExitStack() as stack, ThreadPoolExecutor(WORKSTATIONS) as machines:
        web = _start(stack, "web", "--port", port)
        workers = [_start(stack, "worker", "--processes", 1) for _ in range(2)]
        folders = _link_workstations(scratch, f"http://127.0.0.1:{port}")
        wait_for(lambda: worker_state().alive, "a worker")
        total = WORKSTATIONS * SESSIONS * EVENTS_A_SESSION

        began = time.monotonic()
        work = [machines.submit(_work, folder) for folder in folders]
        wait_for(lambda: Round.objects.filter(status="running").count() == 2, "both workers to be in a round")
        workers[0].kill()
        wait_for(lambda: Event.objects.count() > total / 2, "half of the events")
        web.kill()
        web.wait()
        _start(stack, "web", "--port", port)
        sent = Counter(key for machine in work for key in machine.result())
        stored_after = time.monotonic() - began

        unfinished = Round.objects.filter(status__in=UNFINISHED)
        for workspace in Workspace.objects.all():
            wait_for(lambda one=workspace: not round_due(one) and not unfinished.filter(workspace=one), "the rounds")
        learned_after = time.monotonic() - began
        list(machines.map(_sync, folders))

    stored = Counter(key.partition("/")[2] for key in Event.objects.values_list("key", flat=True))
    wanted = Counter((pk, demand) for pk in Workspace.objects.values_list("pk", flat=True) for demand in DEMANDS)
    learned = Counter(Rule.objects.filter(person="").values_list("workspace", "intent__phrase"))
    files = [rule_texts((folder / ".learning/learned-rules.md").read_text("utf-8")) for folder in folders]
    cut_short = Round.objects.filter(attempts__gt=1) | Round.objects.filter(status="failed")
    return [
        ("events lost", (sent - stored).total(), 0),
        ("events doubled", (stored - sent).total(), 0),
        ("rules lost", (wanted - learned).total(), 0),
        ("rules doubled", Rule.objects.count() - (wanted & learned).total(), 0),
        ("workstations without exactly their rules", sum(sum(map(len, f.values())) != len(DEMANDS) for f in files), 0),
        ("rounds that the killed worker left, and another took up", cut_short.count(), None),
        (f"events stored a second, {WORKSTATIONS} workstations, faults included", total / stored_after, None),
        ("events stored and learned from a second", total / learned_after, None),
    ]


def _link_workstations(scratch: Path, server: str) -> list[Path]:
    from django.contrib.auth.models import User

    from smlearn_site.team import accounts
    from smlearn_site.team.tokens import token_issue

    spaces = [accounts.workspace_add(f"team {n}", profile_name="coding", actor="person") for n in range(WORKSPACES)]
    folders = [scratch / f"machine-{number}" for number in range(WORKSTATIONS)]
    for number, folder in enumerate(folders):
        user, workspace = User.objects.create_user(f"member-{number}"), spaces[number % WORKSPACES]
        accounts.role_set(workspace, user, "member", actor="person")
        folder.mkdir()
        _until_it_works(workstation.link, folder, server, token_issue(user, workspace)[1])
    return folders


def _work(folder: Path) -> list[str]:
    """Sessions on several days, each with the three demands and some one-off questions, and a sync as it ends."""
    from tests.teams.desk import correction

    keys = []
    for session in range(SESSIONS):
        name = f"{folder.name}-{session}"
        events = []
        for number in range(EVENTS_A_SESSION):
            usual = {"id": f"{name}.{number}", "session": name, "target": name, "days_ago": SESSIONS - session}
            one_off = correction(f"what does {name}.{number} do?", type="question", **usual)
            events.append(correction(DEMANDS[number], **usual) if number < len(DEMANDS) else one_off)
        append_events(folder, events)
        keys += [event["id"] for event in events]
        _sync(folder)
    return keys


def _sync(folder: Path) -> None:
    _until_it_works(workstation.sync, folder)


def _until_it_works(act: Any, *arguments: object) -> None:
    def attempt() -> object:
        try:
            return act(*arguments)
        except Refused as refusal:
            if "could not be reached" not in str(refusal):
                raise
            time.sleep(1)
            return None

    wait_for(attempt, "the server")


def _workers(scratch: Path) -> Figures:
    from learning.services.deciding.settings import setting_set

    setting_set("judge.command", shlex.join([sys.executable, "-c", SLOW_JUDGE]))
    one, two = _seconds_for_rounds(scratch, workers=1), _seconds_for_rounds(scratch, workers=2)
    return [
        (f"{WORKSPACES} rounds with a judge that takes {JUDGE_SECONDS} s, one worker, seconds", one, None),
        ("gain from one worker to two", one / two, None),
    ]


def _seconds_for_rounds(scratch: Path, *, workers: int) -> float:
    from learning.models import JudgeCall, Round, Workspace
    from learning.services.storing.events import events_store
    from learning.tasks import round_enqueue
    from tests.teams.desk import correction

    Workspace.objects.all().delete()
    JudgeCall.objects.all().delete()
    spaces = [Workspace.objects.create(name=f"team {number}") for number in range(WORKSPACES)]
    for workspace in spaces:
        events_store(workspace, [correction(DEMANDS[0], intent=None)], person="member")
    with ExitStack() as stack:
        for number in range(workers):
            log = scratch / f"worker-{number}-of-{workers}.log"
            talkative = os.environ | {"SMLEARN_LOG_LEVEL": "INFO"}
            output = stack.enter_context(log.open("w"))
            stack.enter_context(running("worker", "--processes", 1, env=talkative, stdout=output, stderr=None))
            wait_for(lambda log=log: "worker started" in log.read_text(), "a worker")
        began = time.monotonic()
        for workspace in spaces:
            round_enqueue(workspace, actor="person")
        wait_for(lambda: Round.objects.filter(trigger="manual", status="done").count() == WORKSPACES, "the rounds")
        seconds = time.monotonic() - began
    if JudgeCall.objects.filter(error="").count() != WORKSPACES:
        raise RuntimeError("the judge was not asked once a round, so the time means nothing")
    return seconds


if __name__ == "__main__":
    for what, figure, _target in measure():
        print(f"{figure:8.2f}  {what}")
