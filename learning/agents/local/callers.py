"""Which session is calling one of our MCP tools. The server is not told, but the hook before the call is."""

import json
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from zlib import crc32

from learning.agents.local.local_files import own_folder, put

# A tool hook has no time to import pathlib.
# ruff: noqa: PTH107, PTH112, PTH118, PTH123, PTH204, PTH208

CALLERS = "agents/callers"
WAITING_SECONDS = 3600  # the person may be slow to permit the call


def caller_note(root: str, session: str, tool: str, arguments: object) -> None:
    """Of the arguments only digests are kept. Several hooks that hear of one call leave one note."""
    note = json.dumps({"session": session, "tool": tool, "arguments": _digests(arguments)})
    put(root, CALLERS, f"{crc32(note.encode()):08x}.json", note)


def caller_take(root: str, tool: str, arguments: Mapping[str, object]) -> str:
    """`arguments` may have defaults that the call left out. Empty when no hook saw the call."""
    folder, known, found = own_folder(root, CALLERS), _digests(arguments), []
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        path = os.path.join(folder, name)
        with suppress(FileNotFoundError, ValueError):  # another server took it, or it is being written
            with open(path, encoding="utf-8") as file:
                note = json.load(file)
            if time.time() - (at := os.path.getmtime(path)) > WAITING_SECONDS:
                os.remove(path)
            elif note["tool"].endswith(tool) and all(
                known.get(key, digest) == digest for key, digest in note["arguments"].items()
            ):
                found.append((at, path, note["session"]))
    for _, path, session in sorted(found, reverse=True):
        with suppress(FileNotFoundError):
            os.remove(path)
            return session
    return ""


def _digests(arguments: object) -> dict[str, int]:
    given = arguments if isinstance(arguments, Mapping) else {}
    return {name: crc32(json.dumps(value).encode()) for name, value in given.items()}
