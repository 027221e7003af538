"""What a checkup found, for its screen and its page alike."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Count

from learning.agents.adapters import AGENTS
from learning.agents.adapters.base import Agent
from learning.agents.connected import agents_at_work, connected_agents
from learning.engine.plan import OFFER
from learning.instructions.verdicts import VERDICTS
from learning.models import Event, Proposal, Workspace
from learning.selectors.backlog import CHECKUP
from learning.selectors.claims import claims_in, monitor_scope
from learning.selectors.instructions.reports import readers_named, reason_of
from learning.selectors.instructions.standings import Standing, most_telling_first, standings_of
from learning.selectors.instructions.written import shown_name
from learning.selectors.lists import open_proposals
from learning.selectors.personal import rules_in_force
from smlearn_base.home import data_home
from smlearn_base.words import Words

QUOTATIONS = 3
UNWORDED_SHOWN = 10
TELLING_CHARACTERS = 70  # a quotation of about this length says something, and still fits a line
MEANINGS = {
    "not-loaded": Words("Your agent never gets to read these."),
    "stale": Words("These name something that is no longer there."),
    "ignored": Words("Your agent has these, and breaks them."),
    "works": Words("Your agent does better since you wrote these."),
    "kept": Words("Your agent follows these."),
}


@dataclass(frozen=True)
class Repeat:
    text: str  # the rule that would end it; before the judge has worded one, its name for the demand
    times: int
    quotations: list[Event]  # the most telling first
    offer: Proposal | None = None


@dataclass(frozen=True)
class Finding:
    verdict: str
    text: str
    where: str
    reason: Words
    code: str
    is_enforceable: bool = False


class Checkup:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.noted: dict[str, Any] = workspace.options.get(CHECKUP, {})

    @property
    def read(self) -> Words:
        if not self.noted.get("messages"):
            if count := self.workspace.events.count():
                return Words("{count:question or correction|questions and corrections} of yours on record", count=count)
            return Words("No past session of this project was found.")
        return Words("{sessions:session|sessions} and {messages:,} of your messages, {first} to {last}", **self.noted)

    @property
    def is_cut_short(self) -> bool:
        return self.noted.get("finished") is False

    @cached_property
    def offers(self) -> list[Repeat]:
        """The most repeated first."""
        open_ = open_proposals(self.workspace).filter(kind=OFFER).order_by("code").prefetch_related("evidence")
        return sorted((_repeat(one.text, [*one.evidence.all()], one) for one in open_), key=lambda one: -one.times)

    @cached_property
    def unworded(self) -> list[Repeat]:
        """What a reading that was cut short has found so far."""
        if not self.is_cut_short:
            return []
        loose = self.workspace.intents.filter(provisional=False, rules=None, proposals=None, vetoes=None)
        least = self.workspace.profile.thresholds.events
        often = loose.annotate(uses=Count("events")).filter(uses__gte=least).order_by("pk").prefetch_related("events")
        found = sorted((_repeat(one.phrase, [*one.events.all()]) for one in often), key=lambda one: -one.times)
        return [one for one in found if one.times >= least][:UNWORDED_SHOWN]

    @property
    def repeats(self) -> list[Repeat]:
        return [*self.offers, *self.unworded]

    @property
    def times_said(self) -> int:
        return sum(one.times for one in self.offers)

    @property
    def failing(self) -> int:
        return sum(self.verdicts[verdict] for verdict in ("not-loaded", "stale", "ignored"))

    @cached_property
    def undecided(self) -> int:
        return open_proposals(self.workspace).exclude(kind=OFFER).count()

    @cached_property
    def in_force(self) -> int:
        return rules_in_force(self.workspace).count()

    @cached_property
    def standings(self) -> list[Standing]:
        return [one for one in standings_of(self.workspace) if one.written and not one.written.gone]

    @cached_property
    def verdicts(self) -> Counter[str]:
        return Counter(one.verdict for one in self.standings)

    @cached_property
    def findings(self) -> dict[str, list[Finding]]:
        """By verdict, the worst first. A file that is not loaded is one finding, however many instructions it holds."""
        found: dict[str, list[Finding]] = {verdict: [] for verdict in MEANINGS}
        unloaded: dict[str, list[Standing]] = {}
        for one in most_telling_first(self.standings):
            assert one.written
            file = shown_name(one.written.file)
            if one.verdict == "not-loaded":
                unloaded.setdefault(file, []).extend(one.with_same)
            elif one.verdict in found:
                text, where = one.text.replace("**", ""), f"{file}:{one.written.line}"
                is_enforceable = one.verdict == "ignored" and one.level == "observe"
                found[one.verdict].append(Finding(one.verdict, text, where, reason_of(one), one.code, is_enforceable))
        for file, its in unloaded.items():
            agents = readers_named(its[0].missed_by)
            reason = Words(
                "{count:instruction|instructions} there never reach {agents}.", count=len(its), agents=agents
            )
            found["not-loaded"].append(Finding("not-loaded", file, "", reason, its[0].code))
        return {verdict: its for verdict, its in found.items() if its}

    @property
    def sections(self) -> list[tuple[str, Words, Words, list[Finding]]]:
        return [(verdict, VERDICTS[verdict], MEANINGS[verdict], its) for verdict, its in self.findings.items()]

    @property
    def enforceable(self) -> list[Finding]:
        return [one for one in self.findings.get("ignored", ()) if one.is_enforceable]

    @cached_property
    def claims(self) -> dict[str, int]:
        """How often the person's next message showed how work that was called done had turned out."""
        held = list(claims_in(monitor_scope(self.workspace), self.workspace).values_list("correct", flat=True))
        true = held.count(True)
        return {"count": len(held), "true": true, "percent": round(100 * true / len(held))} if held else {}

    @cached_property
    def unconnected(self) -> list[Agent]:
        """The agents that were used here, and do not report to SM Learn yet."""
        if not (root := self.workspace.path):
            return []
        used = set(self.workspace.session_starts.values_list("agent", flat=True))
        connected = {*connected_agents(root), *(agent.name for agent in agents_at_work(root, data_home()))}
        if own := [agent for agent in AGENTS.values() if agent.profile == self.workspace.profile_name]:
            return [agent for agent in own if agent.name not in connected]
        return [agent for name, agent in AGENTS.items() if name in used - connected]


def _repeat(text: str, events: list[Event], offer: Proposal | None = None) -> Repeat:
    counted = {(event.session, event.target, event.raw.casefold()): event for event in events}.values()
    sayings = {event.raw: event for event in counted if not event.forgotten}.values()
    telling = sorted(sayings, key=lambda event: (abs(len(event.raw) - TELLING_CHARACTERS), event.at))
    return Repeat(text, len(counted), telling[:QUOTATIONS], offer)
