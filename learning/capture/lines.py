"""Reading lines of JSON that another program wrote, trusting neither their length nor their shape."""

import codecs
import hashlib
import json
from collections.abc import Iterator
from datetime import datetime
from typing import IO, Any

from pydantic_core import from_json

from learning.capture.messages import TRANSCRIPT_MARK

Record = dict[str, Any]
_YEARS = range(2000, 2200)


def bounded_lines(stream: IO[bytes], most: int) -> Iterator[bytes | None]:
    """Each line, or None for one of `most` bytes or more, which is never held whole."""
    while line := stream.readline(most):
        if len(line) < most:
            yield line
            continue
        while line and not line.endswith(b"\n"):
            line = stream.readline(most)
        yield None


def record_of(line: bytes) -> Record:
    """The line's object, which is empty when it holds none."""
    try:
        record = from_json(line, cache_strings="keys")  # twice as fast as `json`
    except ValueError:
        try:  # it refuses half of a surrogate pair, which an agent leaves where it cuts a text short
            record = json.loads(line.removeprefix(codecs.BOM_UTF8).decode())
        except (ValueError, RecursionError):
            return {}
    return record if isinstance(record, dict) else {}


def record_at(record: Record, key: str) -> Record:
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def text_at(record: Record, key: str) -> str:
    value = record.get(key)
    return value if isinstance(value, str) else ""


def blocks_of(content: object) -> list[Record]:
    """A message's content, which is a string or a list of blocks, as blocks."""
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def texts_of(content: object) -> list[str]:
    kinds = ("text", "Text", "input_text", "output_text")
    return [text_at(block, "text") for block in blocks_of(content) if block.get("type") in kinds]


def time_of(record: Record, otherwise: datetime, *, local: bool = True) -> datetime:
    """Finding the local zone takes longer than all the rest, and an action needs none."""
    try:
        at = datetime.fromisoformat(text_at(record, "timestamp"))
        at = at.astimezone() if local or not at.tzinfo else at
    except (ValueError, OverflowError, OSError):
        return otherwise
    return at if at.year in _YEARS else otherwise


def id_from(*parts: object) -> str:
    """An id for a message that came without one, the same at every reading."""
    return TRANSCRIPT_MARK + hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]
