"""Hidden copies that a killed command would leave: of the database, or of an agent's settings.

They are listed in the data folder before they are made, so that the next command can remove them wherever they are.
"""

import glob
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from smlearn_base.atomic import DRAFT

_LIST = "unfinished"


@contextmanager
def swept_afterwards(home: Path, *patterns: str) -> Iterator[None]:
    """What matches the glob patterns is removed as the block ends, or by `leftovers_sweep` if it never does."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _lock(home) as lock:
        with (home / _LIST).open("ab") as listed:
            listed.write(b"".join(os.fsencode(pattern) + b"\0" for pattern in patterns))
        try:
            yield
        finally:
            if lock.lock_counter == 1:
                _sweep(home)


def drafts_swept(home: Path, paths: Iterable[Path]) -> AbstractContextManager[None]:
    """Around replacing these files. A draft lies beside the file that a link leads to."""
    real = [Path(glob.escape(os.path.realpath(path))) for path in paths]
    return swept_afterwards(home, *(str(path.parent / DRAFT.format(path.name)) for path in real))


def leftovers_sweep(home: Path) -> None:
    """Does nothing while a living command still needs its copies."""
    if (home / _LIST).exists():
        with suppress(Timeout), _lock(home).acquire(blocking=False) as lock:
            if lock.lock_counter == 1:
                _sweep(home)


def _lock(home: Path) -> FileLock:
    return FileLock(home / f"{_LIST}.lock", is_singleton=True)


def _sweep(home: Path) -> None:
    with suppress(OSError):  # the list stays, for a command that may remove them
        *patterns, _torn = (home / _LIST).read_bytes().split(b"\0")
        for path in (Path(os.fsdecode(name)) for pattern in patterns for name in glob.glob(pattern)):  # noqa: PTH207
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
        (home / _LIST).unlink()
