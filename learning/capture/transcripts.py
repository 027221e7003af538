"""Reading agents' transcripts as a stream of typed messages and actions."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import IO

import zstandard

from learning.agents.adapters import HOOKED, USUAL
from learning.agents.adapters.base import Agent
from learning.capture.lines import Record, bounded_lines, record_of
from learning.capture.messages import TypedMessage
from learning.capture.reading import Reading
from learning.guards.actions import Action
from smlearn_base.words import Words

LINE_BYTES = 16 * 1024 * 1024
OPENING_LINES = 40  # read to tell a file's format and folder
_BUFFER_BYTES = 256 * 1024
_CALL_ARGUMENT = re.compile(rb'"(?:command|cmd|old_str|old_string)\\?": ?\\?["\[]')
_UNREADABLE = (OSError, zstandard.ZstdError)
_EVENT_FIELDS = frozenset(("v", "ts", "session", "skill", "home"))


def is_transcript(path: Path) -> bool:
    """Lines of JSON that are not events. One in a format that we do not know then gets its warning when read."""
    if path.suffix.lower() in (".csv", ".tsv"):
        return False
    verdict = False
    for record in _opening(path):
        fields = {name.strip().lower() for name in record}
        if any(agent.wrote(record) for agent in HOOKED.values()):
            return True
        if "raw" in fields or len(fields & _EVENT_FIELDS) > 1:
            return False
        verdict = ".jsonl" in path.name.lower()
    return verdict


def read_transcript(path: Path, warn: Callable[[Words], None]) -> Iterator[TypedMessage]:
    """What the person typed, in order and not yet redacted."""
    return Transcript(path, with_actions=False).messages(warn)


class Transcript:
    """One file, from `offset` on. Its `actions` are complete once its messages have been read."""

    def __init__(self, path: Path, *, offset: int = 0, with_actions: bool = True) -> None:
        self.path, opening = path, list(_opening(path))
        self.agent = _writer_of(opening)
        self.is_a_subagents = path.name.startswith("agent-")
        self.reading = Reading(path.name.partition(".")[0], datetime.now().astimezone(), opening)
        self.reading.actions_of = self.agent.actions_of if with_actions else None
        self.reading.line_offset = self.reading.turn_offset = offset
        self.reading.folder = _folder_in(opening)
        self._lines_read = self._too_long = self._like_calls = 0

    @property
    def actions(self) -> list[Action]:
        """A subagent hands its work back to the agent, not to the person."""
        return [one for one in self.reading.actions if not (self.is_a_subagents and one.kind == "finish")]

    def messages(self, warn: Callable[[Words], None]) -> Iterator[TypedMessage]:
        path, seen = self.path, set[str]()
        try:
            with _open(path) as stream:
                self.reading.at = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
                for message in self.agent.transcript_reader()(self._lines(stream), self.reading):
                    if message.id not in seen:
                        seen.add(message.id)
                        yield message
        except _UNREADABLE as error:
            warn(Words("{path}: could not be read to its end: {error}", path=path, error=error))
        if long := self._too_long:
            limit = f"{LINE_BYTES // 2**20} MB"
            warn(Words("{path}: skipped {long} lines over {limit}", path=path, long=long, limit=limit))
        if self._like_calls and not self.reading.actions:
            warn(
                Words(
                    "{path}: its tool calls are in a form that SM Learn does not know, so none was counted.", path=path
                )
            )
        if not (seen or self.reading.actions or self.is_a_subagents):
            read = self._lines_read
            warn(
                Words(
                    "{path}: 0 messages in {read} lines. Nobody typed in it, or the agent's format has changed.",
                    path=path,
                    read=read,
                )
            )

    def _lines(self, stream: IO[bytes]) -> Iterator[bytes]:
        reading = self.reading
        if reading.line_offset:
            stream.seek(reading.line_offset)
        for line in bounded_lines(stream, LINE_BYTES):
            self._lines_read += 1
            if line is None:
                self._too_long += 1
                reading.line_offset = stream.tell()
            else:
                yield line
                if reading.actions_of and not reading.actions:
                    self._like_calls += _looks_like_a_call(line)
                reading.line_offset += len(line)


def _looks_like_a_call(line: bytes) -> bool:
    """Lines about hooks name commands too."""
    return bool(_CALL_ARGUMENT.search(line)) and (b"tool" in line or b"call" in line) and b"hook" not in line


def with_side_transcripts(paths: Iterable[Path]) -> list[Path]:
    """Each transcript, and after it those of its subagents."""
    sides = (one for path in paths for agent in HOOKED.values() for one in (path, *agent.side_transcripts(path)))
    return list(dict.fromkeys(sides))


def _writer_of(opening: list[Record]) -> Agent:
    return next((agent for record in opening[:3] for agent in HOOKED.values() if agent.wrote(record)), USUAL)


def folder_of(path: Path) -> str:
    """Where its session began; empty if it does not say."""
    return _folder_in(_opening(path)).partition("\0")[0]


def beginning_of(path: Path, most_bytes: int) -> bytes:
    try:
        with _open(path) as stream:
            return stream.read(most_bytes)
    except _UNREADABLE:
        return b""


def _open(path: Path) -> IO[bytes]:
    stream = path.open("rb", buffering=_BUFFER_BYTES)
    if path.suffix != ".zst":
        return stream
    unpacked = zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)
    return io.BufferedReader(unpacked, _BUFFER_BYTES)


def _opening(path: Path) -> Iterator[Record]:
    try:
        with _open(path) as stream:
            for line in islice(bounded_lines(stream, LINE_BYTES), OPENING_LINES):
                if line and (record := record_of(line)):
                    yield record
    except _UNREADABLE:
        return


def _folder_in(opening: Iterable[Record]) -> str:
    """An agent's names for its own folders are lossy, so the lines are asked."""
    return next((folder for record in opening for agent in HOOKED.values() if (folder := agent.folder_in(record))), "")
