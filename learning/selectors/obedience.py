"""How well rules and instructions are obeyed, as their guards have counted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import UTC, date, datetime, timedelta
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum

from learning.capture.redact import redact
from learning.guards.backtest import Breach, Findings
from learning.guards.wording import in_brief, in_plain_words
from learning.instructions.verdicts import Counts
from learning.models import Event, Guard, GuardTally, Rule, Signal, Workspace
from learning.selectors.guards import Instruction, guards_in_force
from learning.selectors.instructions.breaches import breaches_listed
from learning.selectors.instructions.sessions import SINCE
from learning.selectors.instructions.standings import Standing, standings_of

MOST_INTERRUPTIONS = 2  # a session, for a guard that rises by itself
EXAMPLES = 5
SESSIONS_FOR_EXAMPLES = 50


def is_noisy(counts: Counts) -> bool:
    return counts.breaches + counts.caught > MOST_INTERRUPTIONS * counts.sessions


def counts_of(guards: Iterable[Guard]) -> dict[tuple[int, bool], Counts]:
    """By the guard's primary key, and whether the sessions ran under it."""
    sums = {f"all_{name}": Sum(name) for name in ("occasions", "breaches", "caught")}
    rows = GuardTally.objects.filter(guard__in=guards).values_list("guard", "live").annotate(n=Count("pk"), **sums)
    return defaultdict(Counts, {(guard, live): Counts(*figures) for guard, live, *figures in rows})


def counts_by_week(standing: Standing, side: str) -> dict[date, Counts]:
    """By each week's Monday."""
    weeks: dict[date, Counts] = defaultdict(Counts)
    for its_side, at, counts in standing.sessions.values():
        day = at.astimezone().date()
        if its_side == side:
            weeks[day - timedelta(days=day.weekday())] += counts
    return weeks


def signal_tallies(rules: QuerySet[Rule]) -> dict[int, tuple[int, int]]:
    """For rules without a guard: the sessions that followed each, of those in which it applied."""
    uses = Signal.objects.filter(rule__in=rules).exclude(satisfied=None).values_list("rule")
    counted = uses.annotate(kept=Count("pk", filter=Q(satisfied=True)), uses=Count("pk"))
    return {rule: (kept, total) for rule, kept, total in counted}


def breaches_since(standing: Standing) -> list[Breach]:
    """Those of the latest sessions that count for it and whose actions are still stored, newest first."""
    broken = sorted(
        (at, key) for key, (side, at, counts) in standing.sessions.items() if side == SINCE and counts.breaches
    )
    listed = breaches_listed(standing, {key for _, key in broken[-SESSIONS_FOR_EXAMPLES:]})
    return [one.breach for one in listed if not one.false_alarm]


def complained_of(instruction: Instruction, breaches: Sequence[Breach]) -> int:
    """A complaint is an event behind the instruction. It is about the last breach before it in its session."""
    if instruction.rule:
        events = instruction.rule.evidence.all()
    else:
        asked = instruction.workspace.proposals.filter(kind="reinforce", findings__covered__icontains=instruction.text)
        events = Event.objects.filter(proposals__in=asked)
    noticed = set()
    for session, at in events.filter(session__in={one.action.session for one in breaches}).values_list("session", "at"):
        earlier = [one.action for one in breaches if one.action.session == session and one.action.at <= at.timestamp()]
        noticed |= {(session, max(earlier, key=lambda action: action.at).id)} if earlier else set()
    return len(noticed)


def examples_json(breaches: Iterable[Breach], most: int = EXAMPLES) -> list[dict[str, str]]:
    """The newest, each text once."""
    examples: dict[str, dict[str, str]] = {}
    for one in sorted(breaches, key=lambda breach: -breach.action.at):
        if len(examples) < most and one.shown not in examples:
            at = datetime.fromtimestamp(one.action.at, UTC).astimezone().isoformat(timespec="seconds")
            examples[one.shown] = {"session": one.action.session, "at": at, "text": redact(one.shown)}
    return list(examples.values())


def findings_json(findings: Sequence[Findings], most: int = EXAMPLES) -> dict[str, Any]:
    return {
        "occasions": sum(one.occasions for one in findings),
        "breaches": sum(one.breaches for one in findings),
        "examples": examples_json([breach for one in findings for breach in one.found], most),
        "noisy": any(one.interruptions > MOST_INTERRUPTIONS for one in findings),
    }


def guards_json(workspace: Workspace) -> list[dict[str, Any]]:
    guards = list(guards_in_force(workspace))
    counts, since = counts_of(guards), _since_by_guard(workspace, guards)
    return [
        {
            "rule": guard.code,
            "text": (guard.rule or guard).text,
            "level": guard.level,
            "guard": guard.definition,
            "words": in_plain_words(guard.definition).in_language(workspace.profile.language),
            "source": guard.source,
            "number": [one.pk for one in guards if one.code == guard.code].index(guard.pk) + 1,
            "proposed": guard.proposed,
            **asdict(counts[guard.pk, False] + counts[guard.pk, True]),
            "backtest": asdict(counts[guard.pk, False]),
            "since": asdict(since[guard.pk]),
            "brief": in_brief(guard.definition).in_language(workspace.profile.language),
        }
        for guard in guards
    ]


def _since_by_guard(workspace: Workspace, guards: list[Guard]) -> dict[int, Counts]:
    """In the sessions that had its rule or instruction."""
    counting = {
        (one.code, key) for one in standings_of(workspace) for key, (side, *_) in one.sessions.items() if side == SINCE
    }
    tallies = GuardTally.objects.filter(guard__in=guards)
    since: dict[int, Counts] = defaultdict(Counts)
    for pk, code, session, *figures in tallies.values_list(
        "guard", "guard__code", "session", "occasions", "breaches", "caught"
    ):
        if (code, session) in counting:
            since[pk] += Counts(1, *figures)
    return since
