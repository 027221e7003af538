"""What the engine reasons about: frozen copies of records, free of the database."""

from dataclasses import dataclass, field
from datetime import date, datetime

from learning.engine.covering import Asks

ON_TRIAL = ("trial", "extended")
ACTIVE = (*ON_TRIAL, "adopted")
NO_HOME = "none"
GENERAL_HOME = "general"
PERSONAL = "personal"  # the layer of a rule that follows the person into every workspace


@dataclass(frozen=True, slots=True)
class Evidence:
    """One event."""

    id: str
    at: datetime
    day: date
    session: str
    type: str
    raw: str
    skill: str = NO_HOME
    home: str = NO_HOME
    target: str = ""
    scene: str = ""
    section: str = ""
    src: str = "live"
    norm: str = ""
    disp: str = ""
    intent: str = ""  # its label in the vocabulary
    given_intent: str = ""  # the phrase that its writer gave, if any
    labelled_by: str = ""  # offline, judge or person
    screened: bool = False  # classified by the offline screen alone, not by an agent or a person
    standing: bool = False  # says "from now on"
    person: str = ""

    @property
    def unread(self) -> bool:
        """Picked out of typed messages and grouped by its letters alone: no judge, agent or person has read it."""
        return self.screened and self.labelled_by not in ("judge", "person")


@dataclass(frozen=True, order=True)
class Place:
    """One rule file. `name` is the overlay's skill or the target, and empty for the global layer."""

    layer: str
    name: str = ""


@dataclass(frozen=True)
class Draft:
    """A judge's reading of a group."""

    rule: str
    reach: str = "any"
    sector: str = ""
    trigger: str = ""
    violates: str = ""
    covered: str = ""
    asks: Asks | None = None  # when the person asked, against the date of what covers it
    same_as: str = ""
    contradicts: tuple[str, ...] = ()
    norm_conflict: str = ""
    outline: tuple[str, ...] = ()
    confidence: float | None = None
    home: str = ""  # for a mentor's item that came without a skill
    sure: bool = True  # the judge may decide alone
    hearsay: bool = False  # it rests on an agent's word for what the person said
    personal: bool = False  # a habit of the person, not about one project
    one_off: bool = False  # the evidence shows no standing demand
    includes: tuple[str, ...] = ()  # ids of narrower rules that it replaces


@dataclass(frozen=True)
class Candidate:
    """A rule as it would be written: `text` includes the conditions."""

    text: str
    kind: str  # question, preference or de-emphasis
    place: Place
    homes: tuple[str, ...] = ()
    section: str = ""
    norm: str = ""
    conditions: dict[str, object] = field(default_factory=dict)  # trigger, sector, scenes, skills, quick_look
    contradicts: tuple[str, ...] = ()
    confidence: float | None = None


@dataclass(frozen=True)
class KnownRule:
    id: str
    status: str
    text: str
    place: Place
    kind: str = "preference"
    intent: str = ""
    events: frozenset[str] = frozenset()  # its evidence within the window
    auto: bool = True
    started: date = date.min  # first day in force
    support: int = 0  # events behind it when it started
    homes: tuple[str, ...] = ()
    holds_slot: bool = False
    stopped_at: datetime | None = None
    retire_reason: str = ""
    restore_offered: bool = False
    failed_once: bool = False
    last_used: date | None = None
    absorbed: bool = False  # the skill or the norms now say it
    person: str = ""  # on a team: whose alone it is
    kept_private: bool = False  # its person has refused the team its wording


@dataclass(frozen=True)
class KnownProposal:
    id: str
    kind: str
    status: str
    intent: str
    events: frozenset[str] = frozenset()
    person: str = ""


@dataclass(frozen=True)
class KnownVeto:
    id: str  # of the rule or proposal vetoed, or of the block itself
    kind: str
    at: datetime
    intent: str
    text: str = ""
    events: frozenset[str] = frozenset()
    person: str = ""
