"""Giving an instruction its guards, and moving them along the ladder. Called inside a change."""

from collections.abc import Iterable, Sequence
from typing import Any

from learning.guards.validation import guard_key
from learning.guards.watch import LEVELS
from learning.models import Guard, GuardTally, Rule
from learning.selectors.guards import Instruction
from learning.services.storing.tallies import tallies_count
from learning.services.storing.transactions import LEARNER, history_add
from smlearn_base.words import Words


def guards_put(
    instruction: Instruction, definitions: Sequence[dict], *, source: str, actor: str, reason: Words
) -> list[Guard]:
    """These valid guards take the place of those it has. One that stays keeps its level and its counts."""
    workspace, before = instruction.workspace, _state(instruction)
    wanted = {guard_key(instruction.code, definition): definition for definition in definitions}
    instruction.guards.exclude(key__in=wanted).delete()
    instruction.guards.update(text=instruction.text)
    instruction.guards.exclude(source="person").update(source=source)
    kept = set(instruction.guards.values_list("key", flat=True))
    about = {"rule": instruction.rule, "code": instruction.code, "text": instruction.text, "source": source}
    added = [
        workspace.guards.create(key=key, definition=one, scope=instruction.scope, **about)
        for key, one in wanted.items()
        if key not in kept
    ]
    tallies_count(workspace, added)
    _note(instruction, "guard-set" if wanted else "guard-removed", before, actor=actor, reason=reason)
    return list(instruction.guards)


def level_change(instruction: Instruction, guards: Iterable[Guard], level: str, *, actor: str, reason: Words) -> None:
    before = _state(instruction)
    for guard in guards:
        if guard.level != level:
            guard.lowered = actor != LEARNER and LEVELS.index(level) < LEVELS.index(guard.level)
            guard.level = level
            guard.save(update_fields=["level", "lowered"])
    _note(instruction, "guard-raised" if actor == LEARNER else "guard-level", before, actor=actor, reason=reason)


def guards_step_back(rule: Rule) -> None:
    """They were written for other words, so they refuse nothing until they have been proved again."""
    instruction = Instruction.of_rule(rule)
    before = _state(instruction)
    rule.guards.filter(level__in=("remind", "block")).update(level="observe")
    GuardTally.objects.filter(guard__rule=rule).update(live=False)
    reason = Words("The rule was reworded, so its guard only observes.")
    _note(instruction, "guard-level", before, actor=LEARNER, reason=reason)


def guards_follow(rule: Rule, to: Instruction, *, actor: str) -> None:
    """The rule lives on as another rule or as a line of the norms, and its guards go with their levels and counts."""
    if to.guards.exists():
        return
    for guard in rule.guards.all():
        if rule.workspace.is_personal and not to.workspace.is_personal:
            guard.pk, guard._state.adding = None, True  # the rule keeps its own, for the other workspaces
        guard.workspace, guard.rule, guard.code, guard.text = to.workspace, to.rule, to.code, to.text
        guard.key = guard_key(to.code, guard.definition)
        guard.save()
    reason = Words("It took over the guard of {code}.", code=rule.code)
    _note(to, "guard-set", [], actor=actor, reason=reason)


def _state(instruction: Instruction) -> list[dict[str, Any]]:
    return [{"level": guard.level, "guard": guard.definition} for guard in instruction.guards]


def _note(instruction: Instruction, action: str, before: list[dict[str, Any]], *, actor: str, reason: Words) -> None:
    if (after := _state(instruction)) != before:
        history_add(
            instruction.workspace,
            action,
            actor=actor,
            reason=reason,
            rule=instruction.rule,
            before={"guards": before},
            after={"id": instruction.code, "guards": after},
        )
