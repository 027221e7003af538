"""How each instruction and each guarded rule stands: its figures before and since, and its verdict."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from django.db.models import Count, F, Min, Q, Sum

from learning.guards.fields import LEVELS
from learning.instructions.verdicts import VERDICTS, Counts, verdict_of
from learning.instructions.wordings import wording_mark
from learning.models import Guard, GuardTally, Workspace, WrittenInstruction
from learning.selectors.guards import Instruction, guards_in_force
from learning.selectors.instructions.sessions import BEFORE, SINCE, UNDATED, UNLOADED, Audience, Reader
from smlearn_base.words import Words

SAME_WORDS = 0.85  # the share of their words that two instructions have in common when they say the same


@dataclass(eq=False)
class Standing:
    instruction: Instruction
    guards: list[Guard] = field(default_factory=list)
    sessions: dict[str, tuple[str, datetime, Counts]] = field(default_factory=dict)  # each with its side and time
    asks: Counter[str] = field(default_factory=Counter)  # how often the person asked for it, by side
    missed_by: list[Reader] = field(default_factory=list)
    fault: Words | None = None  # its file cannot be read
    contradicts: list[WrittenInstruction] = field(default_factory=list)  # so the judge thinks
    same: list["Standing"] = field(default_factory=list)  # later instructions that say the same
    repeats: "Standing | None" = field(default=None, repr=False)  # the first that does

    @property
    def code(self) -> str:
        return self.instruction.code

    @property
    def text(self) -> str:
        return self.instruction.text

    @property
    def written(self) -> WrittenInstruction | None:
        return self.instruction.written

    @property
    def date(self) -> datetime | None:
        if rule := self.instruction.rule:
            return max(rule.created_at, rule.delivered_at or rule.created_at)
        return self.written.since if self.written else None

    def counts(self, side: str) -> Counts:
        return sum((counts for its_side, _, counts in self.sessions.values() if its_side == side), Counts())

    @cached_property
    def before(self) -> Counts:
        return self.counts(BEFORE)

    @cached_property
    def since(self) -> Counts:
        return self.counts(SINCE)

    @cached_property
    def undated(self) -> Counts:
        return self.counts(UNDATED)

    @cached_property
    def unloaded(self) -> Counts:
        return self.counts(UNLOADED)

    @property
    def has_news(self) -> bool:
        """There is more to say of it than its verdict."""
        return bool(self.sessions or self.asks.total() or self.contradicts)

    @property
    def with_same(self) -> list["Standing"]:
        return [self, *self.same]

    @property
    def places(self) -> list[dict]:
        """With those that say the same, each once: another worktree may have other words on the same line."""
        rows = (one.written for one in self.with_same if one.written)
        return list({(place["file"], place["line"]): place for row in rows for place in row.places}.values())

    @property
    def asked(self) -> int:
        return self.asks[SINCE]

    @property
    def level(self) -> str:
        return max((guard.level for guard in self.guards), key=LEVELS.index, default="")

    @cached_property
    def verdict(self) -> str:
        if self.fault:
            return "unknown"
        stale = bool(self.written and self.written.names_gone)
        return verdict_of(self.before, self.since, asked=self.asked, loaded=not self.missed_by, stale=stale)


def standings_of(workspace: Workspace, audience: Audience | None = None) -> list[Standing]:
    """Every written instruction in the order of the files, and then the rules that have a guard."""
    audience = audience or Audience(workspace)
    standings = {row.code: Standing(Instruction.of_written(workspace, row)) for row in audience.rows}
    for guard in guards_in_force(workspace):
        if guard.code not in standings:
            standings[guard.code] = Standing(Instruction.of_guard(guard))
        standings[guard.code].guards.append(guard)
    _fill(standings, audience)
    _group(list(standings.values()), audience)
    return list(standings.values())


def standing_of(instruction: Instruction) -> Standing:
    standing = Standing(instruction, list(instruction.guards.select_related("rule")))
    _fill({instruction.code: standing}, Audience(instruction.workspace))
    return standing


def most_telling_first(standings: Iterable[Standing]) -> list[Standing]:
    """One for each group that says the same."""

    def rank(one: Standing) -> tuple[int, ...]:
        weight = one.before.percent_broken - one.since.percent_broken if one.verdict == "works" else one.since.breaches
        return [*VERDICTS].index(one.verdict), -weight, -one.since.occasions, -one.undated.occasions

    return sorted((one for one in standings if not one.repeats), key=rank)


def _fill(standings: dict[str, Standing], audience: Audience) -> None:
    written = [(one, one.written) for one in standings.values() if one.written]
    promoted = _promoted(audience) if written else set()
    guards = [guard for one in standings.values() for guard in one.guards]
    once = {f"all_{name}": Sum(F(name) - F(f"twice_{name}")) for name in ("occasions", "breaches", "caught")}
    tallies = GuardTally.objects.filter(guard__in=guards).values_list("guard__code", "session")
    for code, session, at, live, occasions, breaches, caught in tallies.annotate(
        Min("at"), given=Count("pk", filter=Q(live=True)), **once
    ):
        standing = standings[code]
        side = SINCE if live else BEFORE
        if standing.written and not (live and code in promoted):
            side = audience.side(standing.written, session, at)
        standing.sessions[session] = (side, at, Counts(1, occasions, breaches, caught, int(breaches > 0)))
    for one in standings.values():
        if rule := one.instruction.rule:
            one.asks[SINCE] = rule.signals.filter(recurrence=True).count()
    if not written:
        return
    faults, asked = {file.name: file.fault for file in audience.files}, asked_for(audience)
    opposed = _opposed(audience)
    for one, row in written:
        one.contradicts = opposed.get(row.code, [])
        one.missed_by, one.fault = audience.missed_by(row), faults.get(row.file)
        one.asks.update(audience.side(row, session, at) for session, at in asked.get(row.code, {}).values())


def _opposed(audience: Audience) -> dict[str, list[WrittenInstruction]]:
    """While both still read as they did when the judge saw them."""
    rows, opposed = {row.code: row for row in audience.rows}, defaultdict(list)
    answered = audience.workspace.questions.filter(kind="guard", answer__contradictions__0__isnull=False)
    for pairs, wordings in answered.values_list("answer__contradictions", "subject__wordings"):
        for pair in pairs:
            a, b = rows.get(pair["a"]), rows.get(pair["b"])
            if a and b and a is not b and {wording_mark(one.code, one.text) for one in (a, b)} <= set(wordings):
                opposed[a.code].append(b)
                opposed[b.code].append(a)
    return opposed


def _promoted(audience: Audience) -> set[str]:
    """The sessions that were given the rule count for the instruction that it became."""
    texts = audience.workspace.history.filter(action="promoted").values_list("after__text", flat=True)
    return {row.code for text in texts if text for _, row in audience.wordings.like(text)[:1]}


def asked_for(audience: Audience) -> dict[str, dict[int, tuple[str, datetime]]]:
    """For each instruction, the session and time of each event that asked for what it says."""
    workspace = audience.workspace
    events = workspace.events.exclude(src="mentor").exclude(type="approval")
    columns = ("pk", "session", "at")
    drafted = events.filter(intent__draft__has_key="covered").values_list("intent__draft__covered", *columns)
    proposed = events.filter(proposals__findings__has_key="covered").values_list(
        "proposals__findings__covered", *columns
    )
    by_quotation: dict[str, dict[int, tuple[str, datetime]]] = defaultdict(dict)
    for quotation, pk, session, at in (*drafted, *proposed):
        if quotation:
            by_quotation[str(quotation)][pk] = (session, at)
    asked: dict[str, dict[int, tuple[str, datetime]]] = defaultdict(dict)
    for quotation, its_events in by_quotation.items():
        if row := audience.wordings.quoted_by(quotation):
            asked[row.code] |= its_events
    return asked


def _group(standings: list[Standing], audience: Audience) -> None:
    """Instructions say the same when they have the same guards, or nearly the same words and no guard."""
    first_of: dict[object, Standing] = {}
    by_code = {one.code: one for one in standings}
    for one in standings:
        if not (row := one.written):
            continue
        if one.guards:
            first = first_of.setdefault((one.verdict, *sorted(str(guard.tested) for guard in one.guards)), one)
        else:
            alike = (by_code[other.code] for score, other in audience.wordings.like(row.text) if score >= SAME_WORDS)
            first = next((other for other in alike if _leads(other, one)), one)
        if first is not one:
            first.same.append(one)
            one.repeats = first


def _leads(first: Standing, later: Standing) -> bool:
    a, b = first.written, later.written
    return bool(a and b and a.position < b.position and a.scope == b.scope and not first.repeats) and (
        first.verdict == later.verdict
    )
