"""Running a judge's program: no shell, an empty folder, a time limit and a bounded reply."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from learning.judges.protocol import (
    POLL_SECONDS,
    REPLY_BYTES,
    BadAnswer,
    JudgeFailed,
    excerpt,
    require_wanted,
    too_long,
    too_slow,
)
from smlearn_base.words import Words, about

_PROGRESS_BYTES = 20 * REPLY_BYTES
# A round may start from a hook. The judge is no part of that conversation, and must not look for its project.
_CALLERS_VARIABLES = ("CLAUDECODE", "CLAUDE_PROJECT_DIR")


@dataclass(frozen=True)
class Finished:
    program: str
    status: int
    stdout: str
    stderr: str

    def require_success(self) -> None:
        if self.status:
            said = excerpt(self.stderr or self.stdout)
            ended = Words("{program} exited with status {status}", program=self.program, status=self.status)
            raise JudgeFailed(about(ended, said) if said else ended)


@dataclass(frozen=True)
class Scratch:
    """A private folder for one call. The program runs in `empty`; the call's files lie beside it."""

    files: Path

    @property
    def empty(self) -> Path:
        return self.files / "empty"

    def run(
        self, words: Sequence[str], stdin: str, seconds: float, variables: Mapping[str, str] | None = None
    ) -> Finished:
        # Files, not pipes: a program that reads nothing, or leaves a child holding its output, cannot block us.
        given, out, err = (self.files / name for name in ("stdin", "stdout", "stderr"))
        given.write_bytes(stdin.encode("utf-8", "replace"))
        with given.open("rb") as source, out.open("wb") as out_file, err.open("wb") as err_file:
            child = subprocess.Popen(
                [_located(words[0]), *words[1:]],
                stdin=source,
                stdout=out_file,
                stderr=err_file,
                cwd=self.empty,
                env=self._environment() | dict(variables or {}),
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        try:
            _wait(child, seconds, out, err)
        finally:
            if child.returncode is None:
                _end_tree(child)
        progress = err.read_bytes()[-REPLY_BYTES:].decode("utf-8", "replace")
        return Finished(Path(words[0]).name, child.returncode, read_reply(out), progress)

    def _environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if name not in _CALLERS_VARIABLES}
        return inherited | {"SMLEARN_JUDGE": "1", "PWD": str(self.empty), "PYTHONIOENCODING": "utf-8"}


@contextlib.contextmanager
def scratch() -> Iterator[Scratch]:
    try:
        with tempfile.TemporaryDirectory(prefix="smlearn-judge-", ignore_cleanup_errors=True) as folder:
            place = Scratch(Path(folder))
            place.empty.mkdir()
            yield place
    except OSError as error:
        raise JudgeFailed("the judge could not be run: {error}", error=error) from error


def read_reply(path: Path) -> str:
    if path.stat().st_size > REPLY_BYTES:
        raise too_long()
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadAnswer("the reply is not UTF-8 text") from error


def _located(program: str) -> str:
    found = shutil.which(os.path.expanduser(program))  # noqa: PTH111 - Path would drop a leading "./"
    if found is None:
        raise JudgeFailed(
            "the judge's program {program!r} was not found or is not executable; give its full path", program=program
        )
    return str(Path(found).absolute())


def _wait(child: subprocess.Popen[bytes], seconds: float, out: Path, err: Path) -> None:
    deadline = time.monotonic() + seconds
    while child.returncode is None:
        require_wanted()
        if time.monotonic() >= deadline:
            raise too_slow(seconds)
        if out.stat().st_size > REPLY_BYTES or err.stat().st_size > _PROGRESS_BYTES:
            raise too_long()
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(POLL_SECONDS)


def _end_tree(child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True, check=False)
        else:
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    child.wait()


def missing_program(name: str) -> str:
    """Why a judge's program cannot start, known before any call. Empty if it is there."""
    return "" if shutil.which(name) else Words("there is no program {name}", name=name).en
