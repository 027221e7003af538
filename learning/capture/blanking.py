"""Erasing text from files that others append to without a lock: in place, and at the same length in bytes."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import IO

from learning.capture.lines import Record, record_of
from learning.capture.quotations import FORGOTTEN, FORGOTTEN_BRIEFLY, Quotations, texts_in

_FIELDS_WITHOUT_TEXT = ("v", "id", "ts", "session", "skill", "home", "type", "sub", "apr", "src")
_MARKS = (FORGOTTEN, FORGOTTEN_BRIEFLY)


def blank_events(path: Path, is_forgotten: Callable[[Record], bool], quotations: Quotations | None = None) -> list[str]:
    """Each such line stays a valid event without its text. Returns what they said, which was never redacted.

    The other lines keep their own sentence, and lose the `quotations` in their other fields.
    """
    said = []
    with path.open("rb") as reading, _Overwriter(path) as file:
        offset = 0
        for line in reading:
            content = line.rstrip(b"\r\n")
            fields = {name.strip().lower(): value for name, value in record_of(content).items()}
            if fields and fields.get("raw") not in _MARKS and is_forgotten(fields):
                said.append(str(fields.get("raw", "")))
                file.put(offset, _without_text(fields, len(content)))
            elif quotations and quotations.may_occur_in(texts_in(fields)):
                others = {name: value for name, value in fields.items() if name != "raw"}
                if quotations.occur_in(others):
                    own = {"raw": fields.get("raw", "")}
                    file.put(offset, _erased_json(others, quotations, len(content), own))
            offset += len(line)
    return said


def blank_bad_lines(path: Path, is_forgotten: Callable[[str], bool]) -> None:
    """A last line without its newline may still be being written, and is left."""
    with path.open("rb") as reading, _Overwriter(path) as file:
        offset = 0
        for line in reading:
            content = line.rstrip(b"\r\n")
            is_bad = line.endswith(b"\n") and content.strip() and not record_of(content)
            if is_bad and is_forgotten(content.decode(errors="replace")):
                file.put(offset, b" " * len(content))
            offset += len(line)


def blank_quotations(path: Path, quotations: Quotations) -> None:
    content = path.read_bytes()
    text = content.decode(errors="surrogateescape")
    with _Overwriter(path) as file:
        if path.suffix == ".json" and (fields := record_of(content)):  # its keys and ids are no quotations
            if quotations.occur_in(fields):
                file.put(0, _erased_json(fields, quotations, len(content)))
            return
        offset = done = 0
        for start, end in quotations.spans(text):
            offset += len(text[done:start].encode(errors="surrogateescape"))
            size = len(text[start:end].encode(errors="surrogateescape"))
            file.put(offset, (FORGOTTEN if size >= len(FORGOTTEN) else FORGOTTEN_BRIEFLY).encode().ljust(size))
            offset, done = offset + size, end


def _erased_json(fields: Record, quotations: Quotations, size: int, unchanged: Record | None = None) -> bytes:
    for mark in _MARKS:
        erased = quotations.erased(fields, mark) | (unchanged or {})
        line = json.dumps(erased, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
        if len(line) <= size:
            break
    return line.ljust(size)


def _without_text(fields: Record, size: int) -> bytes:
    kept = {name: fields[name] for name in _FIELDS_WITHOUT_TEXT if name in fields}
    for mark in _MARKS:
        line = json.dumps(kept | {"raw": mark}, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
        if len(line) <= size:
            return line.ljust(size)
    return b" " * size


class _Overwriter:
    """Opens the file for writing only if there is something to erase, so that a read-only one is otherwise no fault."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: IO[bytes] | None = None

    def __enter__(self) -> "_Overwriter":
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            with self._file:
                os.fsync(self._file.fileno())

    def put(self, offset: int, content: bytes) -> None:
        self._file = self._file or self._path.open("r+b", buffering=0)
        self._file.seek(offset)
        self._file.write(content)
