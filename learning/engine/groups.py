"""Events of one intent, and what they add up to."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from learning.engine.facts import GENERAL_HOME, NO_HOME, Evidence
from learning.profiles.schema import Profile

SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class Group:
    intent: str
    events: tuple[Evidence, ...]  # oldest first
    profile: Profile
    private: bool = False  # on a team: one person's events, planned apart from the others'

    @cached_property
    def ids(self) -> frozenset[str]:
        return frozenset(event.id for event in self.events)

    @cached_property
    def counted(self) -> tuple[Evidence, ...]:
        """The same words in the same session on the same target count once."""
        first: dict[tuple[str, str, str], Evidence] = {}
        for event in self.events:
            words = "".join(character for character in event.raw.casefold() if character.isalnum())
            first.setdefault((event.session, event.target, words), event)
        return tuple(first.values())

    @cached_property
    def targets(self) -> frozenset[str]:
        return frozenset(filter(None, (target_of(event, self.profile) for event in self.counted)))

    @cached_property
    def homes(self) -> tuple[str, ...]:
        return tuple(sorted({event.home for event in self.events} - {NO_HOME}))

    @property
    def days(self) -> int:
        return len({event.day for event in self.counted})

    @property
    def only_target(self) -> str:
        """The one named target that all its events are about, if there is one."""
        named = {self.profile.subject(event.target) for event in self.events if event.src != "mentor" or event.target}
        return named.pop() if len(named) == 1 else ""

    @property
    def section(self) -> str:
        return commonest(event.section for event in self.events)

    @property
    def kind(self) -> str:
        types = {event.type for event in self.events}
        if "correction" in types:
            return "preference"
        return "de-emphasis" if "redirect" in types else "question"

    @cached_property
    def person(self) -> str:
        """The one member of a team who is behind all its events, if there is one."""
        people = {event.person for event in self.events}
        return people.pop() if len(people) == 1 else ""

    @property
    def taught(self) -> bool:
        return any(event.src == "mentor" for event in self.events)

    @property
    def fingerprint(self) -> str:
        home = GENERAL_HOME if len(self.homes) > 1 else next(iter(self.homes), NO_HOME)
        return f"{home}::{self.section or '-'}::{self.intent}"

    @cached_property
    def rank(self) -> float:
        """The logarithm of strength plus a term that is the same for every group, so it keeps as days pass."""
        half_life = self.profile.thresholds.half_life_days * SECONDS_A_DAY
        weight = len(self.counted) * max(1, len(self.targets))
        return math.log2(weight) + self.events[-1].at.timestamp() / half_life

    def strength(self, now: datetime) -> float:
        age = max(0.0, (now - self.events[-1].at).total_seconds()) / SECONDS_A_DAY
        return len(self.counted) * max(1, len(self.targets)) * 0.5 ** (age / self.profile.thresholds.half_life_days)

    def where(self, wanted: Callable[[Evidence], object]) -> "Group":
        return replace(self, events=tuple(filter(wanted, self.events)))

    def by(self, person: str) -> "Group":
        return self.where(lambda event: event.person == person)

    def after(self, moment: datetime) -> "Group":
        return self.where(lambda event: event.at > moment)


def target_of(event: Evidence, profile: Profile) -> str:
    return profile.subject(event.target) or (f"session {event.session}" if profile.session_as_target else "")


def commonest(values: Iterable[str]) -> str:
    counts = Counter(filter(None, values))
    return max(counts, key=counts.__getitem__, default="")


def group_by_intent(events: Iterable[Evidence], profile: Profile) -> list[Group]:
    """Strongest first. Homes do not split a group, or a general demand would never reach the threshold."""
    by_intent = defaultdict(list)
    for event in sorted(events, key=lambda event: event.at):
        if event.intent and event.type != "approval":
            by_intent[event.intent].append(event)
    groups = [Group(intent, tuple(members), profile) for intent, members in by_intent.items()]
    return sorted(groups, key=lambda group: -group.rank)
