"""An upgrade from release 0.1.0, a backup and a restore, each killed once at every step.

It needs Linux, and uses PostgreSQL when DATABASE_URL names a server on which it may create databases.
"""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.faults import Runs
from scripts.release_fixture import RELEASES
from tests.faults.sites import forking
from tests.faults.upgrades import Released, released


def measure() -> list[tuple[str, float, float | None]]:
    runs = Runs()
    with (
        tempfile.TemporaryDirectory() as name,
        forking(scratch := Path(name)) as ask,
        released(RELEASES / "0.1.0.zip", scratch, ask) as site,
    ):
        _kill_everywhere(runs, site, "upgrade", "team", "list")
        site.reset()
        site.assert_opens_whole()
        site.save()
        _kill_everywhere(runs, site, "backup", "backup", site.base / "mine.sqlite3")
        _kill_everywhere(runs, site, "restore", "backup", "--restore", site.stored)
    return [(f"{kind}: failures in {len(failed)} kills", sum(failed), 0.0) for kind, failed in runs.failed.items()]


def _kill_everywhere(runs: Runs, site: Released, kind: str, *words: object) -> None:
    for number, step in site.steps_of(*words).items():
        runs.check(kind, step, partial(_kill_and_go_on, site, number, words))


def _kill_and_go_on(site: Released, number: int, words: tuple[object, ...]) -> None:
    site.reset()
    site.kill(number, *words)
    site.assert_nothing_lost_or_left()


if __name__ == "__main__":
    for what, figure, _ in measure():
        print(f"{what}: {figure:g}")
