"""The domain facts and thresholds that a profile holds."""

import re
from functools import cached_property
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt

from learning.engine.facts import GENERAL_HOME, NO_HOME


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Skill(Frozen):
    long: str = ""
    also: tuple[str, ...] = ()
    kind: Literal["", "quick-look", "deep-work", "batch", "rare", "no-home"] = ""
    scene: str = ""


class Constraint(Frozen):
    text: str
    patterns: tuple[re.Pattern[str], ...] = ()  # acts that oppose it
    terms: tuple[str, ...] = ()  # words that make a sentence resemble it


class Thresholds(Frozen):
    due_sessions: PositiveInt = 4
    due_events: PositiveInt = 15
    round_events: PositiveInt = 50
    window_days: PositiveInt = 90
    half_life_days: PositiveInt = 30
    events: PositiveInt = 3
    days: PositiveInt = 2
    targets: PositiveInt = 2
    convincing_events: PositiveInt = 6  # so many outweigh a low confidence
    unmet_questions: NonNegativeInt = 2
    burst_days: NonNegativeInt = 0
    spread_days: PositiveInt = 30
    activations: PositiveInt = 3
    return_events: PositiveInt = 6
    return_targets: PositiveInt = 3
    return_days: PositiveInt = 3
    scan_every: PositiveInt = 3
    mentor_items: PositiveInt = 8
    inbox: PositiveInt = 10
    trial_uses: PositiveInt = 5
    trial_satisfied: PositiveInt = 4
    trial_ignored: NonNegativeInt = 1
    fail_recurrences: PositiveInt = 2
    fail_ignored: PositiveInt = 3
    trial_idle_days: PositiveInt = 14
    trial_timeout_days: PositiveInt = 90
    adopted_complaints: PositiveInt = 3
    spot_check_uses: PositiveInt = 5
    quota: NonNegativeInt = 0
    quota_most: NonNegativeInt = 0


class Caps(Frozen):
    global_characters: PositiveInt
    overlay_characters: PositiveInt
    global_rules: PositiveInt = 30
    target_rules: PositiveInt = 20
    trials: PositiveInt = 5


class Profile(Frozen):
    name: str
    language: Literal["en", "zh"]
    layout: Literal["harness", "plain"]  # harness: the pack's preamble loads the files; plain: all under .learning/
    target_is: str
    session_as_target: bool = False  # an event without a target of its own counts its session as one
    default_targets: tuple[str, ...] = ()  # names that are no distinct subject
    skill_prefix: str = ""
    scenes: tuple[str, ...] = ()
    protected_sections: tuple[str, ...] = ()
    placeholders: tuple[str, ...] = ()
    period_markers: tuple[str, ...] = ()  # a rule with one of these is about the latest period
    new_skills_for: Literal["anything", "procedures"] = "anything"  # other demands with no skill are global rules
    asking_again: Literal["suspends", "escalates"] = "suspends"
    least_confidence: Annotated[float, Field(ge=0, le=1)] = 0  # of a thinly backed draft, to start unasked
    broad_trades: bool = True  # false redacts only unmistakable talk of trades, so that talk of code stays
    thresholds: Thresholds = Thresholds()
    caps: Caps
    skills: dict[str, Skill]
    constraints: tuple[Constraint, ...]

    @property
    def escalates(self) -> bool:
        return self.asking_again == "escalates"

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {
            self._plain(spelling): name
            for name, skill in self.skills.items()
            for spelling in (name, skill.long, *skill.also)
            if spelling
        } | {NO_HOME: NO_HOME, GENERAL_HOME: GENERAL_HOME, "": NO_HOME}

    def _plain(self, spelling: str) -> str:
        return re.sub(r"[\s_-]+", "", spelling.strip().casefold().lstrip("/").removeprefix(self.skill_prefix))

    def skill_name(self, spelling: str) -> str:
        """The short name for any spelling; a user's own skill keeps its name."""
        return self._spellings.get(self._plain(spelling), spelling.strip().casefold())

    def skill_kind(self, name: str) -> str:
        return self.skills[name].kind if name in self.skills else ""

    def subject(self, target: str) -> str:
        """The target, or nothing when it is no distinct subject."""
        return "" if target in self.default_targets else target
