"""The phrases that a judge may label events with."""

from collections import defaultdict
from typing import Any

from learning.models import Workspace
from learning.selectors.facts import window_events

EXAMPLES = 2


def vocabulary_of(workspace: Workspace) -> list[dict[str, Any]]:
    """The phrases that a judge may choose from, oldest first, each with the person's own sentences."""
    examples: dict[int, list[str]] = defaultdict(list)
    labelled = window_events(workspace).filter(intent__provisional=False).order_by("at", "pk")
    for intent, raw in labelled.values_list("intent", "raw"):
        if len(examples[intent]) < EXAMPLES and raw not in examples[intent]:
            examples[intent].append(raw)
    phrases = workspace.intents.filter(provisional=False).order_by("pk").values_list("pk", "phrase")
    return [{"intent": phrase, "examples": examples[pk]} for pk, phrase in phrases]
