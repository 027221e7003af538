"""The phrases that a judge may label events with."""

from collections import defaultdict
from typing import Any

from django.db.models import Exists, OuterRef

from learning.models import Event, Workspace
from learning.selectors.facts import window_events

EXAMPLES = 2


def vocabulary_of(workspace: Workspace) -> list[dict[str, Any]]:
    """The phrases that a judge may choose from, oldest first, each with the person's own sentences.

    One whose events have all left the window, and that no record rests on, could add to no count.
    """
    examples: dict[int, list[str]] = defaultdict(list)
    labelled = window_events(workspace).filter(intent__provisional=False).order_by("at", "pk")
    for intent, raw in labelled.values_list("intent", "raw"):
        if len(examples[intent]) < EXAMPLES and raw not in examples[intent]:
            examples[intent].append(raw)
    fixed = {
        *labelled.filter(labelled_by="person").values_list("intent", flat=True),
        *workspace.vetoes.filter(lifted_at=None).values_list("intent", flat=True),
    }
    recorded = {
        *workspace.rules.values_list("intent", flat=True),
        *workspace.proposals.values_list("intent", flat=True),
    }
    was_used = Exists(Event.objects.filter(intent=OuterRef("pk")))
    phrases = workspace.intents.filter(provisional=False).order_by("pk").values_list("pk", "phrase", was_used)
    return [
        {"intent": phrase, "examples": examples.get(pk, [])} | ({"fixed": True} if pk in fixed else {})
        for pk, phrase, used in phrases
        if pk in examples or pk in fixed or pk in recorded or not used
    ]
