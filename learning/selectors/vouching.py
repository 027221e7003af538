"""An agent's word alone never starts a rule: it may be repeating what a web page told it."""

from collections.abc import Sequence

from learning.agents.grounding import is_grounded
from learning.models import Event

AGENT = "agent"
REPORTED = "reported by an agent"  # the note on an event whose words no hook saw the person type


def needs_person(events: Sequence[Event], text: str, answered_by: str) -> bool:
    """Whether a draft with this text and evidence may only become a suggestion."""
    if any(event.note == REPORTED for event in events):
        return True
    if answered_by != AGENT:
        return False
    return not is_grounded(text, "\n".join(f"{event.raw}\n{event.section}\n{event.target}" for event in events))
