"""How long an agent waits for the prompt hook, and a person for `smlearn --help`, against a bare interpreter."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from learning.agents.connecting.program import hook_words, program_words
from learning.agents.delivering.delivery import deliver
from learning.agents.local.spool import spooled_files
from learning.engine.facts import KnownRule, Place
from learning.profiles import load_profile
from learning.workspace.marker import MARKER, register

RUNS = 41
PLAIN = "Again: write the failing test first, then fix the date parser. 日期一律用 YYYY-MM-DD。"
WITH_SECRETS = f"{PLAIN} Use password=hunter2abc at https://me:pw@example.com, then mail dev@example.com on 2026-01-05."


def measure() -> list[tuple[str, float, float | None]]:
    with tempfile.TemporaryDirectory() as scratch:
        home, root = Path(scratch, "home"), Path(scratch, "work")
        workspace_with_rules(root, home)

        def prompt(text: str) -> tuple[list[str], str]:
            payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(root), "prompt": text}
            return hook_words("claude-code", home), json.dumps(payload)

        bare, plain, with_secrets, help_ = median_seconds(
            [
                ([sys.executable, "-c", "import json"], ""),
                prompt(PLAIN),
                prompt(WITH_SECRETS),
                ([*program_words(), "--help"], ""),
            ],
            Path(scratch),
        )
        if len(spooled_files(str(root))) != 2 * RUNS:
            raise RuntimeError("the hook did not spool its prompts, so its time means nothing")
    return [
        ("prompt hook / python -c 'import json'", plain / bare, 1.25),
        ("prompt hook with secrets to redact / python -c 'import json'", with_secrets / bare, 2.5),
        ("smlearn --help / python -c 'import json'", help_ / bare, 4.0),
        ("python -c 'import json', ms", bare * 1000, None),
    ]


def workspace_with_rules(root: Path, home: Path, guards: Sequence[dict] = ()) -> None:
    (root / MARKER).parent.mkdir(parents=True)
    (root / MARKER).write_text('{"id": "bench"}')
    register(home, "bench", root)
    rules = [KnownRule(f"L-2026-01-01-{n:02}", "adopted", PLAIN, Place("global")) for n in range(30)]
    deliver(root, load_profile("coding"), rules, guards=guards)


def median_seconds(commands: list[tuple[list[str], str]], folder: Path) -> list[float]:
    """Taken in turns, so that a busy machine slows all alike, and with bytecode cached, as in any installation."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    seconds: list[list[float]] = [[] for _ in commands]
    for _ in range(RUNS):
        for taken, (words, stdin) in zip(seconds, commands, strict=True):
            began = time.perf_counter()
            subprocess.run(words, input=stdin.encode(), capture_output=True, cwd=folder, env=environment, check=True)
            taken.append(time.perf_counter() - began)
    return [statistics.median(taken) for taken in seconds]
