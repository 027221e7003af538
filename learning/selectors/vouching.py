"""Evidence that never starts a rule alone: an agent's word, which may repeat a web page, and a button's sentence."""

from collections.abc import Sequence

from learning.agents.grounding import is_grounded
from learning.capture.screen import screen
from learning.models import Event, Message

AGENT = "agent"
REPORTED = "reported by an agent"  # the note on an event whose words no hook saw the person type
CANNED_SESSIONS = 3


def needs_person(events: Sequence[Event], text: str, answered_by: str) -> bool:
    """Whether a draft with this text and evidence may only become a suggestion."""
    if any(event.note == REPORTED for event in events) or _all_canned(events):
        return True
    if answered_by != AGENT:
        return False
    return not is_grounded(text, "\n".join(f"{event.raw}\n{event.section}\n{event.target}" for event in events))


def _all_canned(events: Sequence[Event]) -> bool:
    """A host app's button sends an order in the very same letters each time. It never sends a correction."""
    if not events or not all(event.message_id for event in events):
        return False
    workspace = events[0].workspace
    texts = set(Message.objects.filter(pk__in=[event.message_id for event in events]).values_list("text", flat=True))
    return all(
        text
        and workspace.messages.filter(text=text).values("session").distinct().count() >= CANNED_SESSIONS
        and not screen(text, workspace.profile)
        for text in texts
    )
