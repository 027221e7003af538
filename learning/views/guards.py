"""One rule or instruction with its guards."""

from contextlib import suppress
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.utils import dateformat
from django.utils.translation import gettext as _

from learning.guards.backtest import backtest
from learning.guards.validation import MOST_GUARDS_A_RULE
from learning.guards.wording import LEVEL_EFFECTS, in_brief, in_plain_words
from learning.models import Guard, Rule
from learning.selectors.actions import acted_sessions, latest_acted
from learning.selectors.guards import Instruction, guards_hindered, instruction_get
from learning.selectors.instructions.breaches import breaches_listed, unlisted
from learning.selectors.instructions.reports import reason_of
from learning.selectors.instructions.sessions import BEFORE, SINCE
from learning.selectors.instructions.standings import Standing, standing_of
from learning.selectors.obedience import (
    breaches_since,
    complained_of,
    counts_by_week,
    examples_json,
    findings_json,
    is_noisy,
)
from learning.services.deciding.guards import false_alarm_mark, guard_level, guard_set, proposal_settle
from learning.services.storing.writes import Outcome
from learning.views.common import Visit, action, decision, page
from learning.views.guard_form import GuardForm
from monitor.views.figures import Figure, bars, category_axis, chart, count_axis
from smlearn_base.errors import Refused
from smlearn_base.words import Words

TRIED_SESSIONS = 200  # the latest, for the backtest that follows the typing
WEEKS = 16
BREACHES_A_PAGE = 25


def _instruction(visit: Visit, code: str) -> Instruction:
    """The instruction files are the owner's to see."""
    if code.upper().startswith("N-") and visit.may("owner"):
        with suppress(Refused):
            return instruction_get(visit.workspace, code)
    return Instruction.of_rule(visit.row(Rule, code=code))


def guard_story(visit: Visit, instruction: Instruction) -> dict[str, Any]:
    """The context of learning/parts/guard.html."""
    context: dict[str, Any] = {"instruction": instruction, "levels": LEVEL_EFFECTS.items()}
    standing = standing_of(instruction)
    context |= {"marked": standing, "reason": reason_of(standing)} if standing.guards or standing.written else {}
    if not standing.guards:
        return context
    breaches = breaches_since(standing) if visit.may("owner") else []
    return context | {
        "standing": standing,
        "noisy": is_noisy(standing.before + standing.since),
        "sentences": [
            (guard, in_brief(guard.definition), in_plain_words(guard.definition)) for guard in standing.guards
        ],
        "hindered": guards_hindered(visit.workspace, standing.guards) if visit.may("owner") else [],
        "proposed": [in_plain_words(one) for one in standing.guards[0].proposed],
        "examples": examples_json(breaches),
        "complained_of": complained_of(instruction, breaches),
        "over_time": _over_time(standing),
    }


def _over_time(standing: Standing) -> Figure:
    before, since = counts_by_week(standing, BEFORE), counts_by_week(standing, SINCE)
    rows = [
        (dateformat.format(week, _("M j")), was.kept, was.breaches, now.kept, now.caught, now.breaches)
        for week in sorted({*before, *since})[-WEEKS:]
        for was, now in [(before[week], since[week])]
    ]
    series = [
        (_("Before: did so anyway"), "--line-strong"),
        (_("Before: did otherwise"), "--muted"),
        *((_("Kept"), "--good"), (_("Caught"), "--warn"), (_("Broken"), "--bad")),
    ]
    datasets = [bars(label, [row[place] for row in rows], colour) for place, (label, colour) in enumerate(series, 1)]
    axes = {"x": category_axis(_("Week from"), stacked=True), "y": count_axis(_("Occasions"), stacked=True)}
    return Figure(
        "guard-weeks",
        _("Before and since"),
        _("Caught means that the agent mended it after a reminder."),
        chart("bar", datasets, labels=[row[0] for row in rows], **axes),
        [_("Week from"), *(label for label, _colour in series)],
        rows,
    )


@page()
def guard_page(visit: Visit, code: str) -> HttpResponse:
    instruction, asked = _instruction(visit, code), visit.request.GET
    guards = list(instruction.guards)
    edited = next((guard for guard in guards if guard.key == asked.get("key")), None)
    if "key" not in asked and guards:
        edited = guards[0]
    form = GuardForm(asked) if "on" in asked else GuardForm.showing(edited.definition if edited else {})
    story = guard_story(visit, instruction)
    return visit.show(
        "guard",
        form=form,
        edited=edited,
        others=[(guard, in_plain_words(guard.definition)) for guard in guards if guard != edited],
        has_room=len(guards) < MOST_GUARDS_A_RULE,
        trial=_tried(visit, form, edited),
        **story,
        # While the form is typed in, only its trial is drawn again.
        **(_breaches(visit, story["standing"]) if guards and visit.may("owner") and not form.is_bound else {}),
    )


def _breaches(visit: Visit, standing: Standing) -> dict[str, Any]:
    listed = breaches_listed(standing)
    shown = Paginator(listed, BREACHES_A_PAGE).get_page(visit.request.GET.get("page"))
    return {"breaches": shown, "unlisted": unlisted(standing, listed)}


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
    return findings_json(
        [backtest(guard | ({"within": edited.scope} if edited and edited.scope else {}), sessions)]
    ) | {"sessions": len(sessions), "words": in_plain_words(guard)}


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
    posted = visit.request.POST
    number = int(posted["number"]) if posted.get("number") in ("1", "2", "3") else None
    return Outcome(guard_level(_instruction(visit, code), posted.get("level", ""), actor=visit.actor, number=number))


@decision("member", back="obedience")
def proposal(visit: Visit, code: str) -> Outcome:
    guards = proposal_settle(_instruction(visit, code), take="take" in visit.request.POST, actor=visit.actor)
    return Outcome(Words.joined(in_plain_words(guard.definition) for guard in guards))


@action("owner", back="obedience")
def false_alarm(visit: Visit, code: str) -> None:
    posted = visit.request.POST
    breach = posted.get("breach", "")
    visit.tell(false_alarm_mark(_instruction(visit, code), breach, actor=visit.actor, undo="undo" in posted))
