"""Runs each benchmark in a fresh process with a data folder of its own, and sets the figures against their targets."""

import importlib
import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor

NAMES = (
    *("startup", "rounds", "transcripts", "pages", "idle", "calibration", "offline_judge", "files", "faults", "team"),
    *("redaction", "upgrades", "tool_hooks", "traffic", "dating", "checkup", "forget", "checking"),
)


def _measure(name: str, home: str) -> list[tuple[str, float, float | None]]:
    os.environ["SMLEARN_HOME"] = home
    if name not in ("team", "upgrades"):
        os.environ.pop("DATABASE_URL", None)  # never the user's own database
    return importlib.import_module(f"benchmarks.{name}").measure()


def main(names: list[str]) -> int:
    if unknown := set(names) - set(NAMES):
        raise SystemExit(f"no benchmark {min(unknown)}; choose from {', '.join(NAMES)}")
    missed = 0
    for name in names or NAMES:
        print(f"\n{name}", flush=True)
        if name == "team" and not os.environ.get("DATABASE_URL"):
            print("  skipped: it needs DATABASE_URL, for a PostgreSQL user who may create a database")
            continue
        with (
            tempfile.TemporaryDirectory() as home,
            ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart,
        ):
            for what, figure, most in apart.submit(_measure, name, home).result():
                over = most is not None and figure > most
                missed += over
                target = "" if most is None else f" (at most {most:g}{': MISSED' if over else ''})"
                print(f"  {figure:9.2f}  {what}{target}", flush=True)
    return int(missed > 0)
