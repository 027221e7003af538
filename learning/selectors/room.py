"""How much room each cap has left."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from learning.engine.caps import caps_of, rules_in
from learning.engine.facts import KnownRule, Place
from learning.models import Workspace
from learning.models.prepared import prepared
from learning.selectors.facts import active_rules, known_rule
from learning.selectors.layout import layout_of
from learning.workspace.entries import ADOPTED, REJECTED
from learning.workspace.render import widest_size
from learning.workspace.safe_files import read_text
from smlearn_base.errors import Refused


def cap_room(workspace: Workspace) -> list[dict[str, Any]]:
    rules, meter = [known_rule(rule) for rule in prepared(active_rules, workspace)], size_meter(workspace)
    room = []
    for place in sorted({Place("global"), *(rule.place for rule in rules)}):
        held = rules_in(place, rules)
        most_rules, most_characters = caps_of(place, workspace.profile)
        room.append(
            {
                "layer": place.layer,
                "name": place.name,
                "rules": len(held),
                "rules_cap": most_rules,
                "characters": meter(place, held),
                "characters_cap": most_characters,
                "trials": sum(rule.holds_slot for rule in held),
                "trials_cap": None if place.layer == "target" else workspace.profile.caps.trials,
            }
        )
    return room


def size_meter(workspace: Workspace) -> Callable[[Place, Sequence[KnownRule]], int]:
    """Measures the whole file that a place would have with these rules, the user's own lines included."""
    layout = layout_of(workspace)
    known = set(prepared(lambda its: its.rules.values_list("code", flat=True), workspace))

    @cache
    def last_renders() -> dict[str, str]:
        return dict(workspace.rendered_files.exclude(path__in=(ADOPTED, REJECTED)).values_list("path", "content"))

    @cache
    def existing(place: Place) -> str:
        path = layout.path(place)
        try:
            text = read_text(layout.file(path)) if workspace.has_files else ""
        except (Refused, OSError):
            text = ""
        return text if text.strip() else last_renders().get(path, "")

    return lambda place, rules: widest_size(layout.profile, place, rules, existing(place), known)
