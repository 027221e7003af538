"""Version 1 of what a workstation and its server say to each other. Neither trusts the other. Needs no Django."""

from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints, ValidationError

from learning.capture.erasing import Order
from learning.engine.facts import KnownRule, Place
from learning.workspace.rule_lines import RULE_ID

MOST_ITEMS = 500  # of each kind, in one request
MOST_REQUEST_BYTES = 2 * 2**20
MOST_REPLY_BYTES = 16 * 2**20

RuleId = Annotated[str, StringConstraints(pattern=f"^{RULE_ID}$")]
Name = Annotated[str, StringConstraints(max_length=400, pattern=r"^[^\x00]*$")]
Text = Annotated[str, StringConstraints(max_length=100_000)]
Items = Annotated[list[object], Field(max_length=MOST_ITEMS)]


class Upload(BaseModel, extra="forbid"):
    """Items are checked one by one, so that a bad one does not hold up the rest."""

    records: Items = []  # as hooks spool them
    events: Items = []  # ledger fields
    signals: Items = []


class SignalReport(BaseModel):
    rule: RuleId
    day: date = Field(gt=date(2000, 1, 1), lt=date(3000, 1, 1))
    key: Name = Field(min_length=1, max_length=100)  # the same key is the same use
    skill: Name = ""
    target: Name = ""
    satisfied: bool | None = None
    recurrence: bool = False
    ignored: bool = False
    note: Name = ""


class Outcome(BaseModel):
    told: list[dict[str, str]] = []  # by language: why an item was skipped, and what came of each command


class SharedRule(BaseModel):
    """There is no path in it: the workstation's own layout says which file holds a layer and a name."""

    id: RuleId
    status: Literal["trial", "extended", "adopted"]
    text: Text
    layer: Literal["global", "overlay", "target"]
    name: Name
    kind: Literal["question", "preference", "de-emphasis"]
    auto: bool
    started: date
    support: int
    homes: list[Name]

    def known(self) -> KnownRule:
        plain = self.model_dump(exclude={"layer", "name", "homes"})
        place = Place(self.layer, "" if self.layer == "global" else self.name)
        return KnownRule(place=place, homes=tuple(self.homes), **plain)


class SharedGuard(BaseModel):
    rule: Name
    text: Text
    guard: dict[str, object]
    level: Literal["observe", "remind", "ask", "block"]


class Briefing(BaseModel):
    """What one person's workstation is given."""

    workspace: Name
    name: Name
    profile: Literal["coding", "investor"]
    person: Name
    role: Literal["viewer", "member", "owner"]
    rules: list[SharedRule]
    stopped: list[RuleId]  # their lines leave the files
    summaries: dict[Name, Text]
    answers: dict[Name, Text]
    tuning: list[Text]
    guards: list[SharedGuard] = []
    names: dict[Name, Annotated[list[Text], Field(min_length=2, max_length=2)]] = {}  # as `read_names` gives them
    week: dict[Name, list[tuple[float, int]]] = {}  # as `week_facts` gives them
    erasures: dict[int, Order] = {}  # by number, those after the one that the workstation named
    epoch: Name = ""  # changes when the server is restored from a backup, which may lack what was sent


def fault_of(error: ValidationError) -> str:
    fault = error.errors()[0]
    return f"{'.'.join(map(str, fault['loc'])) or 'body'}: {fault['msg']}"
