"""Every agent's hook payload in one shape, and a reply in the shape that the agent expects."""

import json
import os

from learning.agents.adapters import caller_of
from learning.agents.adapters.base import TOOL_MOMENTS, text_in
from learning.agents.limits import MOST_NAME_CHARACTERS, MOST_PAYLOAD_BYTES
from learning.guards.actions import Action

MOST_PLACES = 8


class Call:
    """One firing of a hook. `kind` is empty for an event that is none of our business."""

    def __init__(self, payload: bytes, installed_for: str, level: str = "") -> None:
        if len(payload) > MOST_PAYLOAD_BYTES:
            raise ValueError(f"the payload is over {MOST_PAYLOAD_BYTES} bytes")
        if not payload.strip():
            raise ValueError("stdin was empty")
        fields = json.loads(payload.decode().lstrip("\ufeff"))  # each shell on the way may add a byte-order mark
        if not isinstance(fields, dict):
            raise ValueError("the payload is not a JSON object")

        self.fields = fields
        self.adapter = caller_of(fields, installed_for)
        self.agent = self.adapter.name
        self.event = self.adapter.event_of(fields)
        self.kind = self.adapter.kind_of(self.event)
        if fields.get("agent_id") and self.kind not in (*TOOL_MOMENTS, "subagent"):
            self.kind = ""  # a subagent acts for the agent, but is not the person
        self.session = text_in(fields, "conversation_id", "session_id", "sessionId")[:MOST_NAME_CHARACTERS]
        if not self.event or (self.kind and not self.session):
            raise ValueError("the payload lacks hook_event_name or session_id")
        self.text = text_in(fields, "prompt", "last_assistant_message", "text")
        self.source = text_in(fields, "source")
        self.folders = self.adapter.folders_of(fields)
        self.at_user_level = level == "user"
        self.handler = f"{installed_for} {self.event} {level}".strip()

    @property
    def can_be_told(self) -> bool:
        return self.kind in self.adapter.hears

    def actions(self) -> list[Action]:
        return self.adapter.actions_of(*self.adapter.call_in(self.fields))

    def places(self, *, parsing: bool) -> list[str]:
        """The folders in which a tool call acts. Only with `parsing` is a `cd` followed, which takes time."""
        places = []
        for action in self.actions():
            named = [os.path.dirname(action.path)] if action.kind == "edit" else [""] * bool(action.folder)  # noqa: PTH120
            if parsing and action.kind == "command" and ("cd " in action.text or "-C " in action.text):
                from learning.guards.shell import simple_commands

                named = [os.path.expanduser(one.folder) for one in simple_commands(action.text, action.powershell)]  # noqa: PTH111
            places += [os.path.join(self.folders[0], action.folder, one) for one in named]  # noqa: PTH118
        return [place for place in dict.fromkeys(places) if "\0" not in place][:MOST_PLACES]

    def reply(self, *, context: str, notice: str) -> dict[str, object]:
        """`context` is for the model and `notice` for the person."""
        return self.adapter.reply(self.event, context, notice)
