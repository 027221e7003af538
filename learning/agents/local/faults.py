"""What went wrong in hooks, which must themselves stay silent. `smlearn doctor` shows it."""

from datetime import datetime, timedelta
from pathlib import Path

from learning.capture.redact import redact

LOG = "hook-faults.log"
MOST_LOG_BYTES = 100_000
MOST_LINE_CHARACTERS = 400
RECENT = timedelta(days=7)
_TIME = "%Y-%m-%d %H:%M:%S"


def fault_log(home: str, cause: str) -> None:
    path = Path(home, LOG)
    line = " ".join(redact(cause).split())[:MOST_LINE_CHARACTERS]
    try:
        if path.is_file() and path.stat().st_size > MOST_LOG_BYTES:
            path.replace(path.with_suffix(".old"))
        with path.open("a", encoding="utf-8", errors="replace") as log:
            log.write(f"{datetime.now():{_TIME}} {line}\n")
    except OSError:
        return  # a full disk has no room for this either; doctor tries a write of its own


def recent_faults(home: Path) -> list[str]:
    path = home / LOG
    lines = path.read_text(encoding="utf-8", errors="replace").splitlines() if path.is_file() else []
    since = f"{datetime.now() - RECENT:{_TIME}}"
    return [line for line in lines if line >= since]
