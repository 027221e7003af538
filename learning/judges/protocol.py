"""What every configured judge has in common: one question in, one JSON object out."""

import json
import re
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Event
from typing import Any, Protocol

from smlearn_base.errors import Refused

CALL_SECONDS = 120
POLL_SECONDS = 0.1
REPLY_BYTES = 1_000_000
_SHOWN_CHARACTERS = 200
_OBJECT_START = re.compile(r'\{\s*"')

Question = dict[str, Any]
# Set by whoever waits for this thread's call, when they wait no longer.
called_off: ContextVar[Event] = ContextVar("called_off")


class JudgeFailed(Refused):
    """The judge gave no usable reply. Its question stays pending."""


class BadAnswer(JudgeFailed):
    """A reply that does not answer the question as asked."""


@dataclass(frozen=True)
class Reply:
    answer: object
    input_tokens: int = 0
    output_tokens: int = 0


class Judge(Protocol):
    @property
    def name(self) -> str: ...

    def ask(self, question: Question) -> Reply: ...


def require_wanted() -> None:
    if (signal := called_off.get(None)) and signal.is_set():
        raise JudgeFailed("the call was stopped")


def read_object(text: str) -> dict[str, Any]:
    """The one JSON object in a reply. Models like to put a code fence, a remark or their thinking around it."""
    if len(text) > REPLY_BYTES:
        raise too_long()
    if text.lstrip().startswith("<think>"):
        text = text.partition("</think>")[2]
    start = _OBJECT_START.search(text)
    if start is None or text.lstrip().startswith("["):
        shown = excerpt(text)
        raise BadAnswer("the reply is not a JSON object: {shown!r}", shown=shown)
    try:
        found, end = json.JSONDecoder().raw_decode(text, start.start())
    except (ValueError, RecursionError) as error:
        raise BadAnswer("the reply is not valid JSON: {error}", error=error) from error
    if _OBJECT_START.search(text, end):
        raise BadAnswer("the reply holds more than one JSON object")
    return dict(found)


def excerpt(text: str) -> str:
    """The end of a program's or a server's words, fit for a one-line error."""
    from learning.capture.redact import redact

    printable = "".join(letter if letter.isprintable() else " " for letter in text[-20 * _SHOWN_CHARACTERS :])
    return " ".join(redact(printable).split())[-_SHOWN_CHARACTERS:]


def token_count(usage: object, *names: str) -> int:
    """The sum of the named counts in a reply's usage report, which may be absent or malformed."""
    counts = [usage.get(name) for name in names] if isinstance(usage, dict) else []
    return sum(count for count in counts if isinstance(count, int) and 0 < count < 10**8)


def too_long() -> BadAnswer:
    return BadAnswer("the reply is longer than {reply_bytes:,} bytes", reply_bytes=REPLY_BYTES)


def too_slow(seconds: float) -> JudgeFailed:
    return JudgeFailed("the judge timed out after {seconds:g} seconds", seconds=seconds)
