"""Real processes killed at 100 seeded steps, full disks, a read-only workspace, a locked database, a clock set back,
inputs past every limit, and a crowd of writers. Each figure counts the runs after which something was wrong.

It needs Linux. Where a tmpfs cannot be mounted, a limit on the size of files is the only full disk.
"""

import random
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from tests.faults import mishaps, oversize
from tests.faults.crowd import crowd
from tests.faults.sites import Site, forking
from tests.faults.trials import WORKS, Trial

SEED = 7
KILLS = {"importing": 15, "learning": 30, "rendering": 20, "archiving": 10, "revoking": 25}
EVENTS_EACH_WRITER = 100


class Runs:
    def __init__(self) -> None:
        self.failed: dict[str, list[bool]] = defaultdict(list)

    def check(self, kind: str, detail: str, run: Callable[[], object]):
        try:
            outcome = run()
        except AssertionError as error:
            print(f"{kind}, {detail}: {error}", file=sys.stderr)
            outcome = error
        self.failed[kind].append(isinstance(outcome, AssertionError))
        return None if self.failed[kind][-1] else outcome


def measure() -> list[tuple[str, float, float | None]]:
    runs, chance = Runs(), random.Random(SEED)
    with tempfile.TemporaryDirectory() as name, forking(scratch := Path(name)) as ask:
        site = Site(scratch / "site", ask)
        site.start()
        site.save(started := scratch / "started")
        for work in WORKS:
            site.restore(started)
            trial = Trial(site, work, scratch / work)
            for number in sorted(chance.sample(list(trial.steps), KILLS[work])):
                runs.check("kill -9", f"{work}, {trial.steps[number]}", partial(trial.kill_at, number))
            _disturb(runs, work, trial, chance)
        refusals = []
        for case in oversize.CASES:
            site.restore(started)
            refusals.append(runs.check("input past a limit", case, partial(oversize.refusal_of, site, case)))
        site.restore(started)
        tally = runs.check("8 writers, 2 rounds and pages", "", partial(crowd, site, events_each=EVENTS_EACH_WRITER))
    return [
        *((f"{kind}: failures in {len(failed)} runs", sum(failed), 0.0) for kind, failed in runs.failed.items()),
        ("slowest refusal, CPU seconds", max(done.seconds for done in refusals if done), None),
        *((f"{what} in the crowd", count, None) for what, count in (vars(tally) if tally else {}).items()),
    ]


def _disturb(runs: Runs, work: str, trial: Trial, chance: random.Random) -> None:
    with suppress(mishaps.CannotMount):
        for part, free in (("folder", 0), ("folder", 4096), ("home", 0), ("home", chance.randrange(40_000, 400_000))):
            runs.check("full disk", f"{work}, {part}, {free}", partial(mishaps.full_disk, trial, part, free=free))
    past = chance.randrange(40_000, 400_000)
    runs.check("files cannot grow", f"{work}, {past}", partial(mishaps.files_cannot_grow, trial, past=past))
    runs.check("read-only workspace", work, partial(mishaps.read_only_workspace, trial))
    patience = {} if work == "revoking" else {"lock_seconds": 0.1}  # once with the product's own wait
    runs.check("locked database", work, partial(mishaps.locked_database, trial, **patience))
    for days in (1, 400):
        runs.check("clock set back", f"{work}, {days} days", partial(mishaps.clock_set_back, trial, days=days))


if __name__ == "__main__":
    for what, figure, _ in measure():
        print(f"{what}: {figure:g}")
