"""How well instructions are obeyed, and their guards."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.utils import dateformat
from django.utils.translation import gettext as _

from learning.engine.facts import ACTIVE
from learning.guards.backtest import backtest
from learning.guards.validation import MOST_GUARDS_A_RULE
from learning.guards.wording import LEVEL_EFFECTS, in_plain_words
from learning.models import Guard, Rule
from learning.selectors.actions import acted_sessions, latest_acted
from learning.selectors.guards import Instruction, guards_in_force, instruction_get, norm_instructions
from learning.selectors.obedience import (
    Counts,
    breaches_of,
    complained_of,
    counts_by_week,
    examples_json,
    findings_json,
    signal_tallies,
    standings,
)
from learning.services.deciding.guards import guard_level, guard_set
from learning.services.storing.writes import Outcome
from learning.views.common import Visit, decision, page
from learning.views.guard_form import GuardForm
from learning.views.jobs import jobs_shown
from monitor.views.figures import Figure, bars, category_axis, chart, count_axis
from smlearn_base.errors import Refused
from smlearn_base.words import Words

TRIED_SESSIONS = 200  # the latest, for the backtest that follows the typing
MOST_LISTED = 200


def _readable(visit: Visit, guards: QuerySet[Guard]) -> QuerySet[Guard]:
    return guards if visit.may("owner") else guards.filter(Q(rule=None) | Q(rule__person__in=("", visit.actor)))


def _instruction(visit: Visit, code: str) -> Instruction:
    """The lines of the norms are the owner's to see."""
    if code.upper().startswith("N-") and visit.may("owner"):
        with suppress(Refused):
            return instruction_get(visit.workspace, code)
    return Instruction.of_rule(visit.row(Rule, code=code))


def guard_story(visit: Visit, instruction: Instruction) -> dict[str, Any]:
    """The context of learning/parts/guard.html."""
    context: dict[str, Any] = {"instruction": instruction, "levels": LEVEL_EFFECTS.items()}
    if not (guards := list(instruction.guards.select_related("rule"))):
        return context
    breaches = breaches_of(visit.workspace, guards) if visit.may("owner") else []
    (standing,) = standings(guards)
    return context | {
        "standing": standing,
        "effect": LEVEL_EFFECTS[standing.level],
        "sentences": [in_plain_words(guard.definition) for guard in guards],
        "examples": examples_json(breaches),
        "complained_of": complained_of(instruction, breaches),
        "over_time": _over_time(guards),
    }


def _over_time(guards: Sequence[Guard]) -> Figure:
    weeks = counts_by_week(guards)
    rows = [
        (dateformat.format(week, _("M j")), counts.kept, counts.caught, counts.breaches)
        for week, counts in weeks.items()
    ]
    series = [(_("Kept"), "--good"), (_("Caught"), "--warn"), (_("Broken"), "--bad")]
    datasets = [bars(label, [row[place] for row in rows], colour) for place, (label, colour) in enumerate(series, 1)]
    axes = {"x": category_axis(_("Week from"), stacked=True), "y": count_axis(_("Occasions"), stacked=True)}
    return Figure(
        "guard-weeks",
        _("Kept, caught and broken"),
        _("Caught means that the agent mended it after a reminder."),
        chart("bar", datasets, labels=[row[0] for row in rows], **axes),
        [_("Week from"), *(label for label, _colour in series)],
        rows,
    )


@page()
def obedience(visit: Visit) -> HttpResponse:
    guarded = standings(_readable(visit, guards_in_force(visit.workspace)))
    codes = {one.code for one in guarded}
    rules = visit.rows(Rule).filter(status__in=ACTIVE).exclude(code__in=codes).order_by("code")
    tallies = signal_tallies(rules)
    lines = norm_instructions(visit.workspace) if visit.may("owner") else []
    return visit.show(
        "obedience",
        guarded=[(one, one.guards[0].workspace) for one in guarded],
        total=sum((one.total for one in guarded), Counts()),
        rules=[(rule, tallies.get(rule.pk)) for rule in rules],
        lines=[line for line in lines if line.code not in codes][:MOST_LISTED],
        **jobs_shown(visit, "history"),
    )


@page()
def guard_page(visit: Visit, code: str) -> HttpResponse:
    instruction, asked = _instruction(visit, code), visit.request.GET
    guards = list(instruction.guards)
    edited = next((guard for guard in guards if guard.key == asked.get("key")), None)
    if "key" not in asked and guards:
        edited = guards[0]
    form = GuardForm(asked) if "on" in asked else GuardForm.showing(edited.definition if edited else {})
    return visit.show(
        "guard",
        form=form,
        edited=edited,
        others=[(guard, in_plain_words(guard.definition)) for guard in guards if guard != edited],
        has_room=len(guards) < MOST_GUARDS_A_RULE,
        trial=_tried(visit, form, edited),
        **guard_story(visit, instruction),
    )


def _tried(visit: Visit, form: GuardForm, edited: Guard | None) -> dict[str, Any]:
    try:
        guard = form.guard() if form.is_bound else edited.definition if edited else None
    except Refused as refusal:
        return {"refusal": refusal.words}
    if not guard:
        return {}
    sessions = (
        list(acted_sessions(visit.workspace, latest_acted(visit.workspace, TRIED_SESSIONS)))
        if visit.may("owner")
        else []
    )
    return findings_json([backtest(guard, sessions)]) | {"sessions": len(sessions), "words": in_plain_words(guard)}


@decision("member", back="obedience")
def save(visit: Visit, code: str) -> Outcome:
    instruction, posted = _instruction(visit, code), visit.request.POST
    kept = [guard.definition for guard in instruction.guards if guard.key != posted.get("key")]
    if "remove" in posted:
        guard_set(instruction, kept, actor=visit.actor)
        return Outcome(Words("The guard is removed."))
    guard = GuardForm(posted).guard()
    saved = next(one for one in guard_set(instruction, [*kept, guard], actor=visit.actor) if one.definition == guard)
    return Outcome(Words.joined([in_plain_words(guard), LEVEL_EFFECTS[saved.level]]))


@decision("member", back="obedience")
def level(visit: Visit, code: str) -> Outcome:
    return Outcome(guard_level(_instruction(visit, code), visit.request.POST.get("level", ""), actor=visit.actor))
