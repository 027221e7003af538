"""What a person can do to a guard. No tool of the agent's leads here."""

from contextlib import suppress

from django.db.models import Q

from learning.guards.fields import LEVELS
from learning.guards.validation import valid_guards
from learning.guards.wording import LEVEL_EFFECTS, LEVEL_NAMES, in_plain_words
from learning.models import Guard
from learning.selectors.guards import Instruction, guards_hindered
from learning.selectors.instructions.breaches import breaches_listed
from learning.selectors.instructions.standings import standing_of
from learning.selectors.settings import configured_judge
from learning.services.changes import changing
from learning.services.judging.guards import guards_draft, guards_draft_offline, unasked, unguarded
from learning.services.judging.questions import Asker
from learning.services.storing import writes
from learning.services.storing.guards import guards_put, level_change
from learning.services.storing.rewording import require_active
from learning.services.storing.signals import signal_record
from learning.services.storing.tallies import hooked_tally_correct, tallies_count
from learning.services.storing.transactions import history_add, locked
from smlearn_base.errors import Refused
from smlearn_base.words import Words


def guard_set(instruction: Instruction, given: object, *, actor: str, level: str = "") -> list[Guard]:
    """`given` is one guard or a list of them, unchecked. An empty list removes them."""
    definitions = valid_guards(given)
    if level:
        _require_level(level)
    with changing(instruction.workspace):
        instruction = _current(instruction)
        reason = Words("You wrote its guard.")
        if not definitions:
            reason = Words("You removed its guard.")
        guards_put(instruction, definitions, source="person", actor=actor, reason=reason)
        if level and definitions:
            level_choose(instruction, level, actor=actor)
        return list(instruction.guards)


def guard_level(instruction: Instruction, level: str, *, actor: str, number: int | None = None) -> Words:
    """`number` picks one of its guards, counting from 1."""
    _require_level(level)
    if not instruction.guards.exists():
        _draft_now(_current(instruction))
    with changing(instruction.workspace):
        said = level_choose(_current(instruction), level, actor=actor, number=number)
    return Words.joined([said, *guards_hindered(instruction.workspace, instruction.guards)])


def _draft_now(instruction: Instruction) -> None:
    """A rule that has just begun would otherwise wait for the next round."""
    workspace = instruction.workspace
    asker = Asker(workspace, None if workspace.demo else configured_judge())
    if asker.listening and instruction in unasked(workspace):
        guards_draft(workspace, [instruction], asker)
    if instruction in unguarded(workspace):
        guards_draft_offline(workspace, [instruction])


def level_choose(instruction: Instruction, level: str, *, actor: str, number: int | None = None) -> Words:
    """Called inside a change."""
    code, name, effect = instruction.code, LEVEL_NAMES[level], LEVEL_EFFECTS[level]
    if not (guards := list(instruction.guards)):
        raise Refused("{code} has no guard; write one with `smlearn guard set {code}`", code=code)
    if number is not None and not 1 <= number <= len(guards):
        raise Refused(
            "{code} has {count:guard|guards}; `smlearn guard list` numbers them", code=code, count=len(guards)
        )
    guards = guards if number is None else [guards[number - 1]]
    was_off = [guard for guard in guards if guard.level == "off"]
    starts_refusing = level in ("remind", "ask", "block") and all(guard.level in ("off", "observe") for guard in guards)
    reason = Words("You set its guard to {name}.", name=name)
    level_change(instruction, guards, level, actor=actor, reason=reason)
    tallies_count(instruction.workspace, was_off)
    if (rule := instruction.rule) and starts_refusing and rule.workspace.profile.escalates:
        slips = rule.signals.filter(Q(satisfied=False) | Q(recurrence=True), phase=rule.phase)
        if slips.exists():  # they were made before anything stood in their way
            writes.count_afresh(rule)
    at_level = Words("The guard of {code} is at {name}. {effect}", code=code, name=name, effect=effect)
    return Words.joined([at_level, *(in_plain_words(guard.definition) for guard in guards)])


def proposal_settle(instruction: Instruction, *, take: bool, actor: str) -> list[Guard]:
    """The guards that the judge proposed take the place of the present ones, at their level, or are dropped."""
    if not (proposed := next(filter(None, instruction.guards.values_list("proposed", flat=True)), None)):
        raise Refused("the judge has proposed no other guard for {code}", code=instruction.code)
    if take:
        return guard_set(instruction, proposed, actor=actor)
    with changing(instruction.workspace):
        instruction.guards.update(proposed=[])
    return list(instruction.guards)


def false_alarm_mark(instruction: Instruction, breach: str, *, actor: str, undo: bool = False) -> Words:
    """Takes a breach out of the counts, or puts it back."""
    listed = breaches_listed(standing_of(instruction))
    if not (found := [one for one in listed if one.id == breach.strip().lower()]):
        raise Refused(
            "{code} has no breach {breach}; `smlearn guard breaches {code}` lists them",
            code=instruction.code,
            breach=breach[:40],
        )
    place, shown = found[0].place, found[0].breach.shown
    with changing(instruction.workspace):
        for guard in instruction.guards.filter(key__in=[key for one in found for key in one.guards]):
            if (place in guard.false_alarms) == undo:
                guard.false_alarms = [one for one in guard.false_alarms if one != place] + [place] * (not undo)
                guard.save(update_fields=["false_alarms"])
                hooked_tally_correct(guard, place[0], 1 if undo else -1)
        tallies_count(instruction.workspace, instruction.guards, {place[0]})
        reason = Words("You counted a breach again.") if undo else Words("You marked a breach as a false alarm.")
        after = {"id": instruction.code, "session": place[0]}
        history_add(
            instruction.workspace, "guard-alarm", actor=actor, reason=reason, rule=instruction.rule, after=after
        )
    if undo:
        return Words("It counts as a breach again: {text}", text=shown)
    return Words("It no longer counts as a breach: {text}", text=shown)


def guard_override(instruction: Instruction, *, session: str, actor: str) -> Words:
    """The person typed `allow`. The hook has lifted the guard; for the rule's trial it is waving the rule away."""
    code, text = instruction.code, instruction.text
    if not instruction.guards.exclude(level="off").exists():
        raise Refused("{code} has no guard to lift", code=code)
    with locked(instruction.workspace):
        reason = Words("You lifted its guard for one session.")
        after = {"id": code, "session": session}
        history_add(
            instruction.workspace, "guard-lifted", actor=actor, reason=reason, rule=instruction.rule, after=after
        )
        if instruction.rule:
            with suppress(Refused):  # the session began before the rule
                signal_record(instruction.rule, session=session, source="person", ignored=True)
    return Words("{code} is not enforced in that session: {text}", code=code, text=text)


def _current(instruction: Instruction) -> Instruction:
    if not (rule := instruction.rule):
        return instruction
    rule.refresh_from_db()
    require_active(rule)
    return Instruction.of_rule(rule)


def _require_level(level: str) -> None:
    if level not in LEVELS:
        raise Refused("the level must be one of {levels}", levels=Words.listed(LEVELS))
