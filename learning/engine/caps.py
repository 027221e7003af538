"""Room in a rule file, and what could be retired to make more."""

from collections.abc import Callable, Sequence
from datetime import date
from difflib import SequenceMatcher

from learning.engine.facts import ACTIVE, KnownRule, Place
from learning.profiles.schema import Profile
from smlearn_base.words import Words

Meter = Callable[[Place, Sequence[KnownRule]], int]  # the characters of the whole file that would hold these rules
NEAR_NEIGHBOURS = 0.6


def rules_in(place: Place, rules: Sequence[KnownRule]) -> list[KnownRule]:
    return [rule for rule in rules if rule.place == place and rule.status in ACTIVE]


def caps_of(place: Place, profile: Profile) -> tuple[int | None, int | None]:
    """The most rules and the most characters."""
    caps = profile.caps
    return {
        "global": (caps.global_rules, caps.global_characters),
        "overlay": (None, caps.overlay_characters),
        "target": (caps.target_rules, None),
    }[place.layer]


def overflow(place: Place, rules: Sequence[KnownRule], profile: Profile, meter: Meter) -> Words | None:
    most_rules, most_characters = caps_of(place, profile)
    if most_rules and len(rules) > most_rules:
        return Words("Its file would pass the cap of {most_rules} rules.", most_rules=most_rules)
    if most_characters and (size := meter(place, rules)) > most_characters:
        return Words(
            "Its file would have {size} characters, over the cap of {most_characters}.",
            size=size,
            most_characters=most_characters,
        )
    return None


def lacks_slot(new: KnownRule, neighbours: Sequence[KnownRule], profile: Profile) -> bool:
    return new.holds_slot and sum(rule.holds_slot for rule in neighbours) >= profile.caps.trials


def to_retire(
    new: KnownRule, neighbours: Sequence[KnownRule], profile: Profile, meter: Meter, today: date
) -> list[dict[str, object]]:
    """The first rules, in the order of offering, whose going makes room; none if no room can be made."""
    offers = [(_offer(rule, [*neighbours, new], profile, today), rule) for rule in neighbours]
    offers.sort(key=lambda offer: (offer[0][0], offer[1].last_used or offer[1].started, offer[1].id))
    for count in range(1, len(offers) + 1):
        if not overflow(new.place, [*(rule for _, rule in offers[count:]), new], profile, meter):
            return [{"id": rule.id, "reason": reason.as_json()} for (_, reason), rule in offers[:count]]
    return []


def _offer(rule: KnownRule, others: Sequence[KnownRule], profile: Profile, today: date) -> tuple[int, Words]:
    if rule.failed_once and rule.status != "adopted":
        return 0, Words("It has failed a trial.")
    if (idle := (today - (rule.last_used or rule.started)).days) >= profile.thresholds.window_days:
        return 1, Words("It has had no chance to apply for {idle} days.", idle=idle)
    for other in others:
        if other.id > rule.id and SequenceMatcher(None, rule.text, other.text).ratio() >= NEAR_NEIGHBOURS:
            return 2, Words("It could be merged into: {text}", text=other.text)
    if rule.absorbed:
        return 3, Words("The skill or your instructions now say it.")
    return 4, Words("It is the least recently used.")
