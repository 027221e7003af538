"""The three agents' hook payloads in one shape, and a reply in the shape that each expects."""

import json
import os

from learning.agents.limits import MOST_NAME_CHARACTERS, MOST_PAYLOAD_BYTES

_CURSOR_KINDS = {
    "sessionStart": "start",
    "beforeSubmitPrompt": "message",
    "afterAgentResponse": "turn",
    "sessionEnd": "end",
}
_KINDS = {"SessionStart": "start", "UserPromptSubmit": "message", "Stop": "turn", "SessionEnd": "end", **_CURSOR_KINDS}


class Call:
    """One firing of a hook. `kind` is empty for an event that is none of our business."""

    def __init__(self, payload: bytes, installed_for: str) -> None:
        if len(payload) > MOST_PAYLOAD_BYTES:
            raise ValueError(f"the payload is over {MOST_PAYLOAD_BYTES} bytes")
        if not payload.strip():
            raise ValueError("stdin was empty")
        fields = json.loads(payload.decode("utf-8-sig"))
        if not isinstance(fields, dict):
            raise ValueError("the payload is not a JSON object")

        def text(*names: str) -> str:
            found = next((fields[name] for name in names if fields.get(name)), "")
            if not isinstance(found, str):
                raise ValueError(f"{names[0]} in the payload is not text")
            return found.replace("\x00", "").encode(errors="replace").decode()

        self.event = text("hook_event_name")
        self.kind = "" if fields.get("agent_id") else _KINDS.get(self.event, "")  # a subagent is not the person
        self.session = text("conversation_id", "session_id")[:MOST_NAME_CHARACTERS]
        if not self.event or (self.kind and not self.session):
            raise ValueError("the payload lacks hook_event_name or session_id")
        self.text = text("prompt", "last_assistant_message", "text")
        self.source = text("source")
        self.folders = [text("cwd")] if text("cwd") else fields.get("workspace_roots") or [os.curdir]
        self.handler = f"{installed_for} {self.event}"
        if self.event in _CURSOR_KINDS or "cursor_version" in fields:
            self.agent = "cursor"
        elif installed_for:
            self.agent = installed_for
        else:
            self.agent = "codex" if "turn_id" in fields or "rollout-" in text("transcript_path") else "claude-code"

    @property
    def can_be_told(self) -> bool:
        return self.kind == "start" or (self.kind == "message" and self.agent != "cursor")

    def reply(self, *, context: str, notice: str) -> dict[str, object]:
        """`context` is for the model and `notice` for the person."""
        if self.event == "beforeSubmitPrompt":
            return {"continue": True}
        if self.event == "sessionStart":
            relayed = notice and f"SM Learn has this news for the user, who has not seen it yet:\n{notice}"
            return {"additional_context": "\n\n".join(filter(None, [context, relayed]))} if context or notice else {}
        reply: dict[str, object] = {"systemMessage": notice} if notice else {}
        if context:
            reply["hookSpecificOutput"] = {"hookEventName": self.event, "additionalContext": context}
        return reply
