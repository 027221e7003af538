"""What the hooks remember within one session. It holds ids, flags and counts, and nobody's words."""

# A tool hook has no time to import pathlib.
# ruff: noqa: PTH103, PTH110, PTH118, PTH123

import json
import os
import sys
from zlib import crc32

from learning.agents.local.local_files import SESSIONS, own_folder

if sys.platform != "win32":
    import fcntl


def _path(root: str, session: str) -> str:
    readable = "".join(filter(str.isalnum, session))[:40]
    return os.path.join(own_folder(root, SESSIONS), f"{readable}-{crc32(session.encode()):08x}.json")


def has_state(root: str, session: str) -> bool:
    return os.path.exists(_path(root, session))


class SessionState:
    """A context in which the state is this hook's alone, since an agent makes calls side by side.

    On a full or read-only disk the state is still read, and its changes are lost: that must not let a breach through.
    """

    def __init__(self, root: str, session: str) -> None:
        self.path = _path(root, session)

    def __enter__(self) -> dict:
        try:
            os.makedirs(os.path.dirname(self.path), mode=0o700, exist_ok=True)  # noqa: PTH120
            self.file = open(os.open(self.path, os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600), "r+b", 0)
        except OSError:
            self.file = open(self.path if os.access(self.path, os.R_OK) else os.devnull, "rb", 0)
        if sys.platform != "win32" and self.file.writable():
            fcntl.flock(self.file, fcntl.LOCK_EX)
        self.found = self.file.read()
        try:
            self.state: dict = json.loads(self.found)
        except ValueError:  # new, or cut short by a kill
            self.state = {}
        return self.state

    def __exit__(self, error: object, *_: object) -> None:
        with self.file:
            if error or (content := json.dumps(self.state).encode()) == self.found:
                return
            try:
                # Room is taken first, as blanks, so that a full disk leaves the old state whole.
                if self.file.write(b" " * (more := max(0, len(content) - len(self.found)))) == more:
                    self.file.seek(0)
                    self.file.write(content)
                    self.file.truncate()
            except OSError:
                return
