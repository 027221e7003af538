"""What a person can do to a guard. No tool of the agent's leads here."""

from contextlib import suppress

from django.db.models import Q

from learning.guards.validation import valid_guards
from learning.guards.watch import LEVELS
from learning.guards.wording import LEVEL_EFFECTS, LEVEL_NAMES
from learning.models import Guard
from learning.selectors.guards import Instruction
from learning.services.changes import changing
from learning.services.storing import writes
from learning.services.storing.guards import guards_put, level_change
from learning.services.storing.rewording import require_active
from learning.services.storing.signals import signal_record
from learning.services.storing.tallies import tallies_count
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


def guard_level(instruction: Instruction, level: str, *, actor: str) -> Words:
    _require_level(level)
    with changing(instruction.workspace):
        return level_choose(_current(instruction), level, actor=actor)


def level_choose(instruction: Instruction, level: str, *, actor: str) -> Words:
    """Called inside a change."""
    code, name, effect = instruction.code, LEVEL_NAMES[level], LEVEL_EFFECTS[level]
    if not (guards := list(instruction.guards)):
        raise Refused("{code} has no guard; write one with `smlearn guard set {code}`", code=code)
    was_off = [guard for guard in guards if guard.level == "off"]
    starts_refusing = level in ("remind", "block") and all(guard.level in ("off", "observe") for guard in guards)
    reason = Words("You set its guard to {name}.", name=name)
    level_change(instruction, guards, level, actor=actor, reason=reason)
    tallies_count(instruction.workspace, was_off)
    if (rule := instruction.rule) and starts_refusing and rule.workspace.profile.escalates:
        slips = rule.signals.filter(Q(satisfied=False) | Q(recurrence=True), phase=rule.phase)
        if slips.exists():  # they were made before anything stood in their way
            writes.count_afresh(rule)
    return Words("The guard of {code} is at {name}. {effect}", code=code, name=name, effect=effect)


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
