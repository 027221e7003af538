"""Finding agents' transcripts and reading them as a stream of typed messages and actions."""

import io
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
from learning.workspace.marker import find_root
from smlearn_base.words import Words

LINE_BYTES = 16 * 1024 * 1024
OPENING_LINES = 40  # read to tell a file's format and folder
_BUFFER_BYTES = 256 * 1024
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
        self._lines_read = self._too_long = 0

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
                reading.line_offset += len(line)


def with_side_transcripts(paths: Iterable[Path]) -> list[Path]:
    """Each transcript, and after it those of its subagents."""
    sides = (one for path in paths for agent in HOOKED.values() for one in (path, *agent.side_transcripts(path)))
    return list(dict.fromkeys(sides))


def _writer_of(opening: list[Record]) -> Agent:
    return next((agent for record in opening[:3] for agent in HOOKED.values() if agent.wrote(record)), USUAL)


def find_transcripts(root: Path) -> list[Path]:
    """This user's sessions with any agent that ran in the workspace, oldest first."""
    candidates = [
        path
        for agent in HOOKED.values()
        for pattern in agent.transcripts
        for path in Path(agent.user_folder()).glob(pattern)
    ]
    root = root.resolve()
    found = [
        path for path in candidates if not path.name.startswith("agent-") and _belongs(_folder_in(_opening(path)), root)
    ]
    return sorted(found, key=lambda path: (path.stat().st_mtime, path))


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


def _belongs(folder: str, root: Path) -> bool:
    """Subfolders and worktrees do, even deleted subfolders; a workspace nested in this one does not."""
    if not Path(folder).is_absolute() or "\0" in folder:
        return False
    nearest = find_root(folder)
    if nearest and Path(nearest).resolve().is_relative_to(root):
        return Path(nearest).resolve() == root
    return Path(folder).resolve().is_relative_to(root)
