"""Run `smlearn` in the background, where it outlives the hook and the agent."""

import os
import subprocess
import sys
import time
from pathlib import Path

from learning.agents.local.faults import fault_log
from learning.agents.local.local_files import own_folder

ALIVE_SECONDS = 15  # a worker touches its file far more often


def server_runs(home: str) -> bool:
    try:
        return abs(time.time() - Path(home, "worker-alive").stat().st_mtime) < ALIVE_SECONDS
    except OSError:
        return False


def is_workstation(root: str | Path) -> bool:
    return Path(root, ".learning", "team.json").is_file()


def catch_up(root: str, home: str, *, at_once: bool = False) -> None:
    """Have the spool read, and a round run if one is due. A typed command does not wait behind a slow round."""
    if is_workstation(root):
        launch(root, home, "sync", queued=not at_once)
    elif not server_runs(home):
        launch(root, home, "learn", "--if-due", queued=not at_once)


def launch(root: str, home: str, *words: str, queued: bool = False) -> None:
    subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, "queued" if queued else "now", *words],
        cwd=root,
        env=os.environ | {"SMLEARN_HOME": home},
        # An agent waits for a hook's pipes to close, so the child must not inherit them.
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0) | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def run_and_log(words: list[str], home: str) -> None:
    """Nobody watches a background command, so why it failed is kept for `smlearn doctor`."""
    command = [sys.executable, "-P", "-m", "smlearn_site", *words]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if done.returncode:
        last_line = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
        fault_log(home, f"`smlearn {' '.join(words)}` in {Path.cwd()}: {last_line}")


def run_in_turn(words: list[str], home: str) -> None:
    """One runs and one waits to read what came meanwhile. More would find nothing left, so they give way."""
    from filelock import FileLock, Timeout

    folder = Path(own_folder(str(Path.cwd()), "agents"))
    waiting = FileLock(folder / "waiting.lock")
    try:
        waiting.acquire(blocking=False)
    except Timeout:
        return
    with FileLock(folder / "running.lock"):
        waiting.release()
        run_and_log(words, home)


if __name__ == "__main__":
    (run_in_turn if sys.argv[1] == "queued" else run_and_log)(sys.argv[2:], os.environ["SMLEARN_HOME"])
