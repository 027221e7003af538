"""Giving an instruction its guards, and moving them along the ladder. Called inside a change."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Q

from learning.guards.fields import LEVELS
from learning.guards.validation import guard_key
from learning.models import Guard, GuardTally, Rule
from learning.selectors.guards import Instruction
from learning.selectors.instructions.written import NEWS
from learning.services.storing.tallies import tallies_count
from learning.services.storing.transactions import LEARNER, history_add
from smlearn_base.words import Words


def guards_put(
    instruction: Instruction,
    definitions: Sequence[dict],
    *,
    source: str,
    actor: str,
    reason: Words,
    to_count: list[Guard] | None = None,
) -> list[Guard]:
    """These valid guards take the place of those it has. One that stays keeps its counts.

    A level that the person set falls only by their own hand: what they write takes it over, and a draft is a proposal.
    New guards are added to `to_count`, if it is given, for the caller to count in one pass over the actions.
    """
    workspace, before, held = instruction.workspace, _state(instruction), list(instruction.guards)
    wanted = {guard_key(instruction.code, definition): definition for definition in definitions}
    if source != "person" and any(_is_chosen(guard, instruction) for guard in held):
        _propose(instruction, list(definitions) if wanted.keys() != {guard.key for guard in held} else [])
        return held
    replaced = [guard for guard in held if guard.key not in wanted]
    instruction.guards.exclude(key__in=wanted).delete()
    instruction.guards.update(text=instruction.text, proposed=[])
    instruction.guards.exclude(source="person").update(source=source)
    kept = set(instruction.guards.values_list("key", flat=True))
    about = {"rule": instruction.rule, "code": instruction.code, "text": instruction.text, "source": source}
    added = [
        workspace.guards.create(
            key=key, definition=one, scope=instruction.scope, **about, **_heritage(one, held, replaced)
        )
        for key, one in wanted.items()
        if key not in kept
    ]
    if to_count is None:
        tallies_count(workspace, added)
    else:
        to_count += added
    _note(instruction, "guard-set" if wanted else "guard-removed", before, actor=actor, reason=reason)
    return list(instruction.guards)


def _is_chosen(guard: Guard, instruction: Instruction) -> bool:
    return guard.level != "observe" or (guard.source == "person" and guard.text == instruction.text)


def _heritage(definition: dict, held: list[Guard], replaced: list[Guard]) -> dict[str, Any]:
    """What a new guard takes over: from the replaced one that is most like it, or else from the strictest."""
    if not held:
        return {}

    def likeness(guard: Guard) -> tuple[int, int]:
        alike = sum(guard.definition.get(name) == value for name, value in definition.items())
        return alike if replaced else 0, LEVELS.index(guard.level)

    forebear = max(replaced or held, key=likeness)
    return {
        name: getattr(forebear, name)
        for name in ("level", "lowered", "raised", "absent_in", "line_gone", "false_alarms")
    }


def _propose(instruction: Instruction, definitions: list[dict]) -> None:
    if definitions and instruction.guards.exclude(proposed=definitions).exists():
        reason = Words(
            "The judge proposes another guard for “{text}”. Yours holds until you take it, on its page or with "
            "`smlearn guard set {code} --proposed`.",
            text=instruction.text,
            code=instruction.code,
        )
        _tell(instruction, reason)
    instruction.guards.update(text=instruction.text, proposed=definitions)


def _tell(instruction: Instruction, news: Words) -> None:
    history_add(
        instruction.workspace, NEWS, actor=LEARNER, reason=news, rule=instruction.rule, after={"id": instruction.code}
    )


def level_change(instruction: Instruction, guards: Iterable[Guard], level: str, *, actor: str, reason: Words) -> None:
    before = _state(instruction)
    for guard in guards:
        if guard.level != level:
            guard.lowered = actor != LEARNER and LEVELS.index(level) < LEVELS.index(guard.level)
        guard.level, guard.raised = level, actor == LEARNER
        guard.save(update_fields=["level", "lowered", "raised"])
    _note(instruction, "guard-raised" if actor == LEARNER else "guard-level", before, actor=actor, reason=reason)


def guards_step_back(rule: Rule) -> None:
    """They were written for other words, so those that rose by themselves must be proved again."""
    instruction = Instruction.of_rule(rule)
    before = _state(instruction)
    rule.guards.filter(raised=True).update(level="observe", raised=False)
    GuardTally.objects.filter(guard__rule=rule).update(live=False)
    reason = Words("The rule was reworded, so its guard only observes.")
    _note(instruction, "guard-level", before, actor=LEARNER, reason=reason)
    if rule.guards.exclude(level__in=("off", "observe")).exists():
        still = Words(
            "{code} was reworded, and its guard still refuses what it did. See that it fits: “{text}”",
            code=rule.code,
            text=rule.text,
        )
        _tell(instruction, still)


def guards_follow(rule: Rule, to: Instruction, *, actor: str) -> None:
    """The rule lives on as another rule or as a line of the norms, and its guards go with their levels and counts."""
    if to.guards.exists():
        return
    for guard in rule.guards.all():
        tallies: list[GuardTally] = []
        if rule.workspace.is_personal and not to.workspace.is_personal:
            here = Q(session__in=to.workspace.sessions.values("key")) | Q(
                session__in=to.workspace.actions.values("session")
            )
            tallies = list(guard.tallies.filter(here))
            guard.pk, guard._state.adding = None, True  # the rule keeps its own, for the other workspaces
        guard.workspace, guard.rule, guard.code, guard.text = to.workspace, to.rule, to.code, to.text
        guard.key = guard_key(to.code, guard.definition)
        guard.save()
        for tally in tallies:
            tally.pk, tally.guard = None, guard
        GuardTally.objects.bulk_create(tallies)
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
