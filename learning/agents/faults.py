"""What went wrong in hooks, which must themselves stay silent. `smlearn doctor` shows it."""

# ruff: noqa: PTH  (pathlib takes longer to import than the prompt hook takes to run)
import os
import time

LOG = "hook-faults.log"
MOST_LOG_BYTES = 100_000
MOST_LINE_CHARACTERS = 400


def fault_log(home: str, cause: str) -> None:
    from learning.capture.redact import redact

    path = os.path.join(home, LOG)
    line = " ".join(redact(cause).split())[:MOST_LINE_CHARACTERS]
    try:
        if os.path.isfile(path) and os.path.getsize(path) > MOST_LOG_BYTES:
            os.replace(path, f"{path}.old")
        with open(path, "a", encoding="utf-8", errors="replace") as log:
            log.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {line}\n")
    except OSError:
        return  # a full disk has no room for this either; doctor tries a write of its own


def faults_take(home: str) -> list[str]:
    """Each fault is reported once."""
    path = os.path.join(home, LOG)
    if not os.path.isfile(path):
        return []
    os.replace(path, f"{path}.old")
    with open(f"{path}.old", encoding="utf-8", errors="replace") as log:
        return log.read().splitlines()
