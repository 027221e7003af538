"""A turn that a person typed, as hooks and transcript readers hand it over."""

from dataclasses import dataclass
from datetime import datetime

from learning.capture.redact import redact

MESSAGE_CHARACTERS = 20_000
CONTEXT_CHARACTERS = 600
TRANSCRIPT_MARK = "t-"  # opens the id of a message read from a transcript; a hook knows the same one by another id
_LEFT_OUT = "\n[…]\n"
_MARGIN = 4_000  # redacted beyond a cut, so that the cut cannot hide what a secret is known by


@dataclass(frozen=True, slots=True)
class TypedMessage:
    id: str
    text: str
    at: datetime
    session: str
    target: str = ""
    context: str = ""  # the end of the agent's preceding turn
    follows_turn: bool = True  # false when another message lies between that turn and this one
    aside: bool = False  # typed in the middle of a turn, where no prompt hook sees it


def clean_message(text: str, *, broad_trades: bool = True) -> str:
    """A message as it is stored. A very long one keeps its two ends, where people write around what they paste."""
    if len(text) <= MESSAGE_CHARACTERS:
        return redact(text, broad_trades=broad_trades)
    half = MESSAGE_CHARACTERS // 2
    start, end = (redact(part, broad_trades=broad_trades) for part in (text[: half + _MARGIN], text[-half - _MARGIN :]))
    return start[:half] + _LEFT_OUT + end[-half:]


def clean_context(text: str, *, broad_trades: bool = True) -> str:
    return redact(text[-CONTEXT_CHARACTERS - _MARGIN :], broad_trades=broad_trades)[-CONTEXT_CHARACTERS:]
