"""A turn that a person typed, as hooks and transcript readers hand it over."""

from dataclasses import dataclass
from datetime import datetime

MESSAGE_CHARACTERS = 20_000
CONTEXT_CHARACTERS = 600
TRANSCRIPT_MARK = "t-"  # opens the id of a message read from a transcript; a hook knows the same one by another id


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
