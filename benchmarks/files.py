"""Reading and rendering a workspace must not slow down as its events pile up."""

import json
import os
import tempfile
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

SMALL, LARGE = 2_000, 20_000
RULES = 20


def measure() -> list[tuple[str, float, float | None]]:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.setdefault("SMLEARN_HOME", str(Path(scratch, "home")))
        from smlearn_site.boot import boot

        boot()
        small, large = (_seconds(Path(scratch, str(size)), size) for size in (SMALL, LARGE))
    targets = {"first reading": 12.0, "reading 50 new events": 2.0, "reading nothing new": 2.0, "rendering": 2.0}
    ratios = [
        (f"{work}, {LARGE:,} events against {SMALL:,}", large[work] / small[work], most)
        for work, most in targets.items()
    ]
    return [*ratios, *((f"{work} at {LARGE:,} events, ms", large[work] * 1000, None) for work in targets)]


def _seconds(folder: Path, size: int) -> dict[str, float]:
    from learning.models import Rule
    from learning.services.files.ledger import ledger_archive
    from learning.services.files.projection import files_render
    from learning.services.running.intake import workspace_read
    from learning.services.running.workspaces import workspace_register
    from learning.workspace.ledger import LEDGER

    folder.mkdir()
    workspace = workspace_register(folder, profile_name="coding").workspace
    numbers = iter(range(10**6))

    def read_new(events: int) -> None:
        with (folder / LEDGER).open("a", encoding="utf-8") as ledger:
            ledger.writelines(_line(next(numbers)) for _ in range(events))
        workspace_read(workspace)

    seconds = {"first reading": _least(lambda: read_new(size), 1)}
    ledger_archive(workspace)
    events = list(workspace.events.values_list("pk", flat=True))
    for number in range(RULES):
        rule = Rule.objects.create(workspace=workspace, code=f"L-2026-01-01-{number:02}", text=f"Rule {number}")
        rule.evidence.set(events[number::RULES])
    seconds["rendering"] = _least(lambda: files_render(workspace), 7)
    seconds["reading 50 new events"] = _least(lambda: read_new(50), 7)
    seconds["reading nothing new"] = _least(lambda: workspace_read(workspace), 7)
    workspace.delete()
    return seconds


def _line(number: int) -> str:
    at = datetime(2026, 1, 1) + timedelta(minutes=number)
    event = {"id": f"s{number // 4}.{number}", "ts": at.isoformat(), "skill": "review", "type": "correction"}
    return json.dumps(event | {"raw": f"Put the unit beside figure {number} in the table"}) + "\n"


def _least(work: Callable[[], object], times: int) -> float:
    """Processor time, which other programs on the machine disturb less than the clock's."""
    taken = []
    for _ in range(times):
        began = time.process_time()
        work()
        taken.append(time.process_time() - began)
    return min(taken)


if __name__ == "__main__":
    for what, figure, _ in measure():
        print(f"{what}: {figure:.2f}")
