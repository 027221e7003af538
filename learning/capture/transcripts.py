"""Finding agents' transcripts and reading them as a stream of typed messages."""

import io
import re
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import IO

import zstandard

from learning.agents.adapters import HOOKED
from learning.capture.claude_code import claude_code_messages
from learning.capture.codex import codex_messages, is_codex
from learning.capture.lines import Record, bounded_lines, record_at, record_of, text_at, texts_of
from learning.capture.messages import TypedMessage
from learning.words import Words
from learning.workspace.marker import find_root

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
        if "sessionid" in fields or "parentuuid" in fields or is_codex(record):
            return True
        if "raw" in fields or len(fields & _EVENT_FIELDS) > 1:
            return False
        verdict = ".jsonl" in path.name.lower()
    return verdict


def read_transcript(path: Path, warn: Callable[[Words], None]) -> Iterator[TypedMessage]:
    """What the person typed, in order and not yet redacted."""
    reader = codex_messages if any(map(is_codex, islice(_opening(path), 3))) else claude_code_messages
    seen: set[str] = set()
    read = too_long = 0

    def lines(stream: IO[bytes]) -> Iterator[bytes]:
        nonlocal read, too_long
        for line in bounded_lines(stream, LINE_BYTES):
            read += 1
            if line is None:
                too_long += 1
            else:
                yield line

    try:
        with _open(path) as stream:
            changed_at = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
            remaining = lines(stream)
            for message in reader(remaining, session=path.name.partition(".")[0], at=changed_at):
                if message.id not in seen:
                    seen.add(message.id)
                    yield message
            for _ in remaining:  # a reader may stop at the header, and the warning counts the lines
                pass
    except _UNREADABLE as error:
        warn(Words(f"{path}: could not be read to its end: {error}", f"{path}：未能读完：{error}"))
    if too_long:
        limit = f"{LINE_BYTES // 2**20} MB"
        warn(Words(f"{path}: skipped {too_long} lines over {limit}", f"{path}：跳过 {too_long} 个超过 {limit} 的行"))
    if not seen:
        warn(
            Words(
                f"{path}: 0 messages in {read} lines. Nobody typed in it, or the agent's format has changed.",
                f"{path}：{read} 行中有 0 条消息。其中没有人输入过内容，或者 agent 的格式变了。",
            )
        )


def find_transcripts(root: Path) -> list[Path]:
    """This user's sessions with any agent that ran in the workspace, oldest first."""
    candidates = [
        path
        for agent in HOOKED.values()
        for pattern in agent.transcripts
        for path in Path(agent.user_folder()).glob(pattern)
    ]
    root = root.resolve()
    found = [path for path in candidates if not path.name.startswith("agent-") and _belongs(_folder_of(path), root)]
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


def _folder_of(path: Path) -> str:
    """Claude Code's folder names are lossy, so the lines are asked."""
    for record in _opening(path):
        if folder := text_at(record, "cwd") or text_at(record_at(record, "payload"), "cwd"):
            return folder
        if named := re.search(r"<cwd>([^<]+)</cwd>", " ".join(texts_of(record.get("content")))):
            return named[1]
    return ""


def _belongs(folder: str, root: Path) -> bool:
    """Subfolders and worktrees do, even deleted subfolders; a workspace nested in this one does not."""
    if not Path(folder).is_absolute() or "\0" in folder:
        return False
    nearest = find_root(folder)
    if nearest and Path(nearest).resolve().is_relative_to(root):
        return Path(nearest).resolve() == root
    return Path(folder).resolve().is_relative_to(root)
