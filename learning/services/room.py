"""How much room each cap has left."""

from typing import Any

from learning.engine.caps import caps_of, rules_in
from learning.engine.facts import Place
from learning.models import Workspace
from learning.selectors.facts import active_rules, known_rule
from learning.services.projection import size_meter


def cap_room(workspace: Workspace) -> list[dict[str, Any]]:
    rules, meter = [known_rule(rule) for rule in active_rules(workspace)], size_meter(workspace)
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
