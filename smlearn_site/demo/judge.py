import json
from pathlib import Path
from typing import Any

from learning.judges.protocol import Reply


class RecordedJudge:
    """Gives the labels and drafts that a model gave for a shipped ledger. Every gate still has its say."""

    name = "recorded (demo)"

    def __init__(self, answers: Path) -> None:
        recorded = json.loads(answers.read_bytes())
        self._intents = {event: entry["intent"] for entry in recorded for event in entry["events"]}
        self._drafts = {entry["intent"]: entry["draft"] for entry in recorded}

    def ask(self, question: dict[str, Any]) -> Reply:
        if question["kind"] == "label":
            ids = [event["id"] for event in question["events"]]
            return Reply({"labels": [{"id": key, "intent": self._intents.get(key)} for key in ids]})
        if question["kind"] == "draft" and (draft := self._drafts.get(question["intent"])):
            # Rule ids hold the date, so a contradiction is recorded by the other rule's intent.
            opposed = [rule["id"] for rule in question["rules"] if rule["intent"] == draft.get("contradicts")]
            return Reply(draft | {"contradicts": opposed})
        return Reply({"pass": True})
