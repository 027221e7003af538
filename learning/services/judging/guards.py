"""The judge puts rules and norms into a form that code can test. Each wording is asked about once."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from hashlib import sha256

from django.db.models import QuerySet

from learning import clock
from learning.guards.validation import MOST_GUARDS_A_RULE, valid_guard
from learning.judges.answers import GuardAnswer
from learning.judges.questions import GUARD_RULES, guard_payload
from learning.models import JudgeQuestion, Workspace
from learning.selectors.actions import habits
from learning.selectors.guards import Instruction, instructions_of
from learning.selectors.vouching import AGENT
from learning.services.judging.asking import Asking
from learning.services.storing.guards import guards_put
from learning.services.storing.transactions import LEARNER, history_add, locked
from smlearn_base.errors import Refused
from smlearn_base.words import Words

QUESTIONS_A_ROUND = 2
RETRY_AFTER = timedelta(days=1)


def guards_ask(workspace: Workspace, asker: Asking) -> None:
    if not (asker.listening and workspace.profile.escalates):
        return
    failed = workspace.questions.filter(kind="guard", asked_at__gt=clock.now() - RETRY_AFTER).exclude(error="")
    if asker.collecting or not failed.exists():
        guards_draft(workspace, _provable(workspace)[: QUESTIONS_A_ROUND * GUARD_RULES], asker)


def _provable(workspace: Workspace) -> list[Instruction]:
    """Norms wait until there are actions to prove their guards on."""
    acted = workspace.actions.exists()
    return [one for one in unasked(workspace) if one.rule or acted]


def guards_draft(workspace: Workspace, instructions: Sequence[Instruction], asker: Asking) -> None:
    commands, folders = habits(workspace) if instructions else ([], [])
    for first in range(0, len(instructions), GUARD_RULES):
        some = instructions[first : first + GUARD_RULES]
        asker.tell(Words("Drafting guards"))
        rules = [{"id": one.code, "text": one.text} for one in some]
        asker.ask(
            "guard", guard_payload(rules, commands, folders, workspace.profile), {"wordings": [*map(_wording, some)]}
        )


def unasked(workspace: Workspace) -> list[Instruction]:
    """Those without a guard of a judge's or the person's for their present words, less what has been looked at."""
    return _without_guards(
        workspace, workspace.questions.filter(kind="guard", status="answered").exclude(answered_by=AGENT)
    )


def unguarded(workspace: Workspace) -> list[Instruction]:
    """The same, with what a judge only passed on."""
    answered = workspace.questions.filter(kind="guard", status="answered")
    return _without_guards(workspace, answered.exclude(answer={"pass": True}))


def _without_guards(workspace: Workspace, answered: QuerySet[JudgeQuestion]) -> list[Instruction]:
    seen = {
        wording for subject in answered.values_list("subject", flat=True) for wording in subject.get("wordings", ())
    }
    guarded = set(workspace.guards.exclude(source="offline", level="observe").values_list("code", "text"))
    removed = set(
        workspace.history.filter(action="guard-removed").exclude(actor=LEARNER).values_list("after__id", flat=True)
    )
    return [
        one
        for one in instructions_of(workspace)
        if _wording(one) not in seen and (one.code, one.text) not in guarded and one.code not in removed
    ]


def guards_apply(question: JudgeQuestion, answer: GuardAnswer | None) -> None:
    """A guard that is refused costs no other its place."""
    if answer is None or question.answered_by == AGENT:  # the agent has no say in what holds it
        return
    drafted: dict[str, list[object]] = defaultdict(list)
    for one in answer.guards:
        drafted[one.rule] += one.guard if isinstance(one.guard, list) else [one.guard] if one.guard else []
    for instruction in instructions_of(question.workspace):
        if _wording(instruction) not in question.subject["wordings"]:
            continue  # not asked about, or reworded since
        definitions = _valid(instruction, drafted[instruction.code])
        chosen = instruction.guards.filter(source="person") | instruction.guards.exclude(level="observe")
        if not (chosen.filter(text=instruction.text) if definitions else chosen).exists():
            reason = Words("The judge drafted its guard.")
            if not definitions:
                reason = Words("The judge found that code cannot test it.")
            guards_put(instruction, definitions, source="judge", actor=LEARNER, reason=reason)


def guards_draft_offline(workspace: Workspace, instructions: Sequence[Instruction] | None = None) -> None:
    """For the few sentences that spell their commands out. A judge's answer replaces these."""
    from learning.judges.offline_guards import evident_guards

    guarded = set(workspace.guards.values_list("code", flat=True))
    reason = Words("Its guard was read from its words, with no judge.")
    for instruction in _provable(workspace) if instructions is None else instructions:
        if instruction.code not in guarded and (definitions := evident_guards(instruction.text)):
            with locked(workspace):
                guards_put(instruction, definitions, source="offline", actor=LEARNER, reason=reason)


def _valid(instruction: Instruction, drafts: list[object]) -> list[dict]:
    definitions = []
    for draft in drafts:
        try:
            definitions.append(valid_guard(draft))
        except Refused as refusal:
            cause, code = refusal.words, instruction.code
            reason = Words("The judge's guard for {code} was refused. {cause}", code=code, cause=cause)
            history_add(instruction.workspace, "guard-refused", actor=LEARNER, reason=reason, rule=instruction.rule)
    return definitions[:MOST_GUARDS_A_RULE]


def _wording(instruction: Instruction) -> str:
    return sha256(f"{instruction.code} {instruction.text}".encode()).hexdigest()[:12]
