"""What `smlearn serve` costs while nothing happens in 50 workspaces. It reads /proc, so it needs Linux."""

import multiprocessing
import os
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.serving.processes import running, wait_for

WORKSPACES = 50
WATCHED_SECONDS = 60


def measure() -> list[tuple[str, float, float | None]]:
    with (
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart,
        tempfile.TemporaryDirectory() as scratch,
    ):
        return apart.submit(_measure, Path(scratch)).result()


def _measure(scratch: Path) -> list[tuple[str, float, float | None]]:
    os.environ["SMLEARN_HOME"] = str(scratch / "home")
    os.environ.pop("DATABASE_URL", None)
    from smlearn_site.boot import boot

    boot()
    from django_q.models import OrmQ

    from learning import tasks

    _workspaces_make(scratch)

    def settle() -> None:
        wait_for(lambda: not OrmQ.objects.exists() and (time.sleep(5) or not OrmQ.objects.exists()), "an empty queue")

    with running("serve", "--port", 0, "--no-browser", stderr=subprocess.DEVNULL) as server:
        wait_for((scratch / "home/worker-alive").exists, "the worker")
        settle()
        before, began = _cpu_seconds(server.pid), time.monotonic()
        time.sleep(WATCHED_SECONDS)
        resting = (_cpu_seconds(server.pid) - before) / (time.monotonic() - began)

        before, began = _cpu_seconds(server.pid), time.monotonic()
        tasks.workspaces_tend()
        settle()
        one_turn = _cpu_seconds(server.pid) - before - resting * (time.monotonic() - began)
        server.terminate()
        server.wait()
    whole = resting + one_turn / (tasks.SCHEDULE_MINUTES * 60)
    return [
        (f"idle server with {WORKSPACES} workspaces, its schedule included, % of a core", 100 * whole, 2.0),
        ("the same between two scheduled turns, % of a core", 100 * resting, None),
    ]


def _workspaces_make(scratch: Path) -> None:
    from learning.services.running.rounds import round_run
    from learning.services.running.workspaces import workspace_register
    from learning.workspace.ledger import append_events
    from tests.teams.desk import DATES, PNPM, thrice

    for number in range(WORKSPACES):
        folder = scratch / f"work-{number}"
        folder.mkdir()
        workspace = workspace_register(folder).workspace
        append_events(folder, [*thrice(PNPM), *thrice(DATES)])
        round_run(workspace, actor="person")


def _cpu_seconds(pid: int) -> float:
    """Of the process and all its descendants."""
    user, system, ended_user, ended_system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
    own = sum(map(int, (user, system, ended_user, ended_system))) / os.sysconf("SC_CLK_TCK")
    children = [child for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()]
    return own + sum(_cpu_seconds(int(child)) for child in children)


if __name__ == "__main__":
    for what, figure, _target in measure():
        print(f"{figure:8.2f}  {what}")
