"""Files of events: the ledger that others append to, and JSON or CSV tables to import."""

import hashlib
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from learning.profiles.schema import Profile
from learning.workspace.documents import document_texts, not_in_encoding, readable_sheets, table_rows
from learning.workspace.event_fields import FIELDS, parse_event
from learning.workspace.safe_files import append_lines, inside
from smlearn_base.errors import Refused
from smlearn_base.moments import puts_day_first
from smlearn_base.text import storable
from smlearn_base.words import Words

LEDGER = ".learning/question-ledger.jsonl"
ARCHIVE = ".learning/archive"
ARCHIVE_FROM_BYTES = 128 * 1024
MOST_LINE_BYTES = 256 * 1024
MOST_IMPORT_BYTES = 64 * 2**20
MOST_TABLE_ROWS = 200_000
MOST_BAD_ROWS = 10_000  # a file with more is not a file of events
_SHOWN_CHARACTERS = 2000
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls")
_TIME_OF_DAY = re.compile(r"(?:\D*\d\d?[:：时点][^/]*)?")
_COLUMNS = {name: (name,) for name in FIELDS} | {
    "ts": ("ts", "time", "timestamp", "date", "datetime", "时间", "日期"),
    "date": ("day", "日期"),
    "raw": ("raw", "text", "原话"),
    "type": ("type", "类型"),
    "session": ("session", "会话"),
    "target": ("target", "标的"),
    "scene": ("scene", "场景"),
}


@dataclass(frozen=True)
class BadRow:
    number: int
    cause: Words
    text: str


@dataclass
class EventFile:
    events: list[dict[str, Any]] = field(default_factory=list)
    bad: list[BadRow] = field(default_factory=list)

    def reject(self, number: int, cause: Words, text: str) -> None:
        self.bad.append(BadRow(number, cause, storable(text[:_SHOWN_CHARACTERS])))


@dataclass
class Stretch(EventFile):
    """What lay between two places in a ledger."""

    offset: int = 0  # where the next reading begins
    lines: int = 0  # line ends before it
    unfinished: BadRow | None = None  # a last line without its newline that does not parse


def read_event_file(path: Path, profile: Profile, *, encoding: str = "") -> EventFile:
    """A whole file of JSON lines, a JSON array, or a CSV, TSV or Excel table."""
    if path.stat().st_size > MOST_IMPORT_BYTES:
        most = MOST_IMPORT_BYTES >> 20
        raise Refused("{name} is larger than {most} MB; split it", name=path.name, most=most)
    content, suffix = path.read_bytes(), path.suffix.lower()
    if encoding and suffix not in _TABLE_SUFFIXES:
        content, encoding = document_texts(content, path.name, encoding=encoding)[0].encode(), ""
    beginning = content[:4096].removeprefix(b"\xef\xbb\xbf").lstrip()
    if suffix in _TABLE_SUFFIXES or (suffix == ".txt" and beginning[:1] not in b"{["):
        texts = document_texts(content, path.name, encoding=encoding)
        sheets = readable_sheets(texts, lambda text: _read_table(text, path.name, profile))
        return EventFile([e for sheet in sheets for e in sheet.events], [row for sheet in sheets for row in sheet.bad])
    if b"\0" in beginning[:8]:
        raise not_in_encoding(path.name)
    if (beginning.startswith(b"[") or suffix == ".json") and (whole := _read_json(content, path.name, profile)):
        return whole
    stretch = read_stretch(io.BytesIO(content), profile)
    if len(stretch.bad) >= MOST_BAD_ROWS:
        raise too_many_bad_rows(path.name)
    return EventFile(stretch.events, stretch.bad + ([stretch.unfinished] if stretch.unfinished else []))


def read_stretch(file: BinaryIO, profile: Profile, *, lines: int = 0, most: int | None = None) -> Stretch:
    """Read on from the file's position, which `lines` line ends precede, for at most `most` events."""
    stretch = Stretch(offset=file.tell(), lines=lines)
    for line, ended in _lines(file):
        try:
            if line.strip():
                stretch.events.append(parse_event(_decoded(line), profile))
        except Refused as refusal:
            stretch.reject(stretch.lines + 1, refusal.words, line.decode(errors="replace").strip())
            if not ended:
                stretch.unfinished = stretch.bad.pop()
                break
        stretch.offset = file.tell()
        stretch.lines += ended
        if not ended or len(stretch.events) == most or len(stretch.bad) >= MOST_BAD_ROWS:
            break
    return stretch


def append_events(root: Path, events: Iterable[Mapping[str, Any]]) -> None:
    kept = ({name: value for name, value in event.items() if value not in (None, "")} for event in events)
    append_lines(inside(root, LEDGER), [json.dumps(event, ensure_ascii=False) for event in kept])


def ledger_files(root: Path) -> list[str]:
    """The archives, oldest first, and then the ledger."""
    archives = sorted((root / ARCHIVE).glob("question-ledger*.jsonl"), key=lambda path: path.stem)
    return [*(f"{ARCHIVE}/{path.name}" for path in archives), LEDGER]


def too_many_bad_rows(name: str) -> Refused:
    return Refused(
        "{name} has {most_bad_rows} lines or more that are not events", name=name, most_bad_rows=MOST_BAD_ROWS
    )


def _lines(file: BinaryIO) -> Iterator[tuple[bytes, bool]]:
    """Each line and whether it has its newline. Of an overlong one, only the beginning is held in memory."""
    while line := file.readline(MOST_LINE_BYTES + 1):
        rest = line
        while len(rest) > MOST_LINE_BYTES and not rest.endswith(b"\n"):
            rest = file.readline(MOST_LINE_BYTES + 1)
        yield line.removeprefix(b"\xef\xbb\xbf") if len(line) <= MOST_LINE_BYTES else line, rest.endswith(b"\n")


def _decoded(line: bytes) -> object:
    if len(line) > MOST_LINE_BYTES:
        raise Refused("it is longer than {most_line_bytes} KB", most_line_bytes=MOST_LINE_BYTES >> 10)
    try:
        return json.loads(line.decode("utf-8-sig"), strict=False)
    except UnicodeDecodeError as error:
        raise Refused("it is not UTF-8 text") from error
    except RecursionError as error:
        raise Refused("it is nested too deeply") from error
    except ValueError as error:
        cause = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else "bad number"
        raise Refused("it is not valid JSON ({cause})", cause=cause) from error


def _read_json(content: bytes, name: str, profile: Profile) -> EventFile | None:
    """None when the file is not one JSON value, and so may be JSON lines. Rows are numbered by item."""
    try:
        whole = json.loads(document_texts(content, name)[0])
    except (ValueError, RecursionError):
        return None
    items = whole.get("events", whole) if isinstance(whole, dict) else whole
    return _parsed(enumerate(items if isinstance(items, list) else [whole], 1), name, profile)


def _read_table(text: str, name: str, profile: Profile) -> EventFile:
    rows = list(
        islice(table_rows(text, wanted=_COLUMNS, required=("ts", "type", "raw"), name=name), MOST_TABLE_ROWS + 1)
    )
    if len(rows) > MOST_TABLE_ROWS:
        most = f"{MOST_TABLE_ROWS:,}"
        raise Refused("{name} has more than {most} rows; split it", name=name, most=most)
    seen: Counter[str] = Counter()
    for _, row in rows:
        if (day := row.pop("date", "")) and _TIME_OF_DAY.fullmatch(row["ts"]):
            row["ts"] = f"{day} {row['ts']}".strip()
        if "id" not in row:
            _name_row(row, seen)
    return _parsed(rows, name, profile, day_first=puts_day_first(row.get("ts", "") for _, row in rows))


def _name_row(row: dict[str, str], seen: Counter[str]) -> None:
    """A table without ids gets them from each row's content, so that importing it again adds nothing."""
    day = re.sub(r"[T\s]?\d?\d:\d\d.*", "", row["ts"])
    row["session"] = row.get("session") or f"table-{_short_digest(day)}"
    key = f"{row['session']}.{_short_digest(*(row.get(name, '') for name in ('ts', 'target', 'raw')))}"
    seen[key] += 1
    row["id"] = key if seen[key] == 1 else f"{key}-{seen[key]}"


def _short_digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:8]


def _parsed(rows: Iterable[tuple[int, Any]], name: str, profile: Profile, day_first: bool | None = None) -> EventFile:
    parsed = EventFile()
    for number, fields in rows:
        try:
            parsed.events.append(parse_event(fields, profile, day_first=day_first))
        except Refused as refusal:
            parsed.reject(number, refusal.words, json.dumps(fields, ensure_ascii=False))
            if len(parsed.bad) >= MOST_BAD_ROWS:
                raise too_many_bad_rows(name) from None
    return parsed
