"""The judge puts rules and norms into a form that code can test. Each wording is asked about once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import timedelta
from hashlib import sha256

from django.db.models import QuerySet

from learning import clock
from learning.guards.validation import MOST_GUARDS_A_RULE, valid_guard
from learning.instructions.bearing import is_material
from learning.instructions.files import from_the_top
from learning.instructions.scopes import moved
from learning.instructions.wordings import id_of
from learning.judges.answers import GuardAnswer
from learning.judges.questions import GUARD_RULES, guard_payload
from learning.models import Guard, JudgeQuestion, Workspace
from learning.selectors.actions import habits
from learning.selectors.guards import Instruction, instructions_of
from learning.selectors.instructions.breaches import breaches_listed
from learning.selectors.instructions.standings import standing_of
from learning.selectors.vouching import AGENT
from learning.services.judging.asking import Asking
from learning.services.storing.guards import guards_put
from learning.services.storing.tallies import tallies_count
from learning.services.storing.transactions import LEARNER, history_add, locked
from smlearn_base.errors import Refused
from smlearn_base.words import Words

QUESTIONS_A_ROUND = 2
HEADINGS_SHOWN = 2
FALSE_ALARMS_SHOWN = 10
RETRY_AFTER = timedelta(days=1)


def guards_ask(workspace: Workspace, asker: Asking) -> None:
    if not (asker.listening and workspace.profile.escalates):
        return
    failed = workspace.questions.filter(kind="guard", asked_at__gt=clock.now() - RETRY_AFTER).exclude(error="")
    if asker.collecting or not failed.exists():
        guards_draft(workspace, _provable(workspace, unasked(workspace))[: QUESTIONS_A_ROUND * GUARD_RULES], asker)


def _provable(workspace: Workspace, instructions: list[Instruction]) -> list[Instruction]:
    """Norms wait until there are actions to prove their guards on."""
    acted = workspace.actions.exists()
    return [one for one in instructions if one.rule or acted]


def guards_draft(workspace: Workspace, instructions: Sequence[Instruction], asker: Asking) -> None:
    for payload, subject in guard_questions(workspace, instructions):
        asker.tell(Words("Drafting guards"))
        asker.ask("guard", payload, subject)


def guard_questions(workspace: Workspace, instructions: Sequence[Instruction]) -> list[tuple[dict, dict]]:
    """The payload and the subject of each."""
    commands, folders = habits(workspace) if instructions else ([], [])
    by_reader: dict[str, list[Instruction]] = {}  # on a team, a question holds no rule that its answer's readers lack
    for one in instructions:
        by_reader.setdefault(one.rule.person if one.rule else "", []).append(one)
    batches = (
        theirs[first : first + GUARD_RULES]
        for theirs in by_reader.values()
        for first in range(0, len(theirs), GUARD_RULES)
    )
    alarms = _false_alarms(workspace) if instructions else {}
    return [
        (
            guard_payload([_shown(one, alarms) for one in some], commands, folders, workspace.profile),
            {"wordings": [_wording(one, alarms) for one in some]},
        )
        for some in batches
    ]


def _shown(instruction: Instruction, alarms: Mapping[str, int]) -> dict[str, object]:
    shown: dict[str, object] = {"id": instruction.code, "text": instruction.text}
    if row := instruction.written:
        shown |= {"under": " > ".join(row.places[0]["headings"][-HEADINGS_SHOWN:]), "scope": row.scope}
    if instruction.code in alarms:
        standing = standing_of(instruction)
        wrong = [one.breach.shown for one in breaches_listed(standing) if one.false_alarm]
        shown |= {"guards": [one.definition for one in standing.guards], "false_alarms": wrong[:FALSE_ALARMS_SHOWN]}
    return {name: value for name, value in shown.items() if value}


def _false_alarms(workspace: Workspace) -> dict[str, int]:
    """How many the person has marked, by id. Each new one is a reason to ask again."""
    marked: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for code, places in workspace.guards.exclude(false_alarms=[]).values_list("code", "false_alarms"):
        marked[code].update(map(tuple, places))
    return {code: len(places) for code, places in marked.items()}


def unasked(workspace: Workspace) -> list[Instruction]:
    """Those without a guard of a judge's or the person's for their present words, less what has been looked at."""
    answered = workspace.questions.filter(kind="guard", status="answered").exclude(answered_by=AGENT)
    every = instructions_of(workspace)
    # Where one question holds them all, it costs little to let the judge tell demands from descriptions.
    return _without_guards(workspace, [one for one in every if len(every) <= GUARD_RULES or _demands(one)], answered)


def _demands(instruction: Instruction) -> bool:
    row = instruction.written
    return not (row and is_material(row.text) and all(map(is_material, row.places[0]["headings"][-1:])))


def unguarded(workspace: Workspace) -> list[Instruction]:
    """The same, with what a judge only passed on."""
    answered = workspace.questions.filter(kind="guard", status="answered")
    return _without_guards(workspace, instructions_of(workspace), answered.exclude(answer={"pass": True}))


def _without_guards(
    workspace: Workspace, instructions: list[Instruction], answered: QuerySet[JudgeQuestion]
) -> list[Instruction]:
    seen = {
        wording for subject in answered.values_list("subject", flat=True) for wording in subject.get("wordings", ())
    }
    guarded = set(workspace.guards.exclude(source="offline", level="observe").values_list("code", "text"))
    removed = set(
        workspace.history.filter(action="guard-removed").exclude(actor=LEARNER).values_list("after__id", flat=True)
    )
    alarms = _false_alarms(workspace)
    return [
        one
        for one in instructions
        if _wording(one, alarms) not in seen and one.code not in removed
        # An instruction's guards take its new words with them, and its id shows that it had others.
        if (one.code, one.text) not in guarded or (one.written and one.code != id_of(one.text)) or one.code in alarms
    ]


def guards_apply(question: JudgeQuestion, answer: GuardAnswer | None) -> None:
    """A guard that is refused costs no other its place."""
    if answer is None or question.answered_by == AGENT:  # the agent has no say in what holds it
        return
    drafted: dict[str, list[object]] = defaultdict(list)
    for one in answer.guards:
        drafted[one.rule] += one.guard if isinstance(one.guard, list) else [one.guard] if one.guard else []
    alarms = _false_alarms(question.workspace)
    for instruction in instructions_of(question.workspace):
        if _wording(instruction, alarms) not in question.subject["wordings"]:
            continue  # not asked about, or reworded since
        definitions = _valid(instruction, drafted[instruction.code])
        chosen = instruction.guards.filter(source="person") | instruction.guards.exclude(level="observe")
        if definitions or not chosen.exists():
            reason = Words("The judge drafted its guard.")
            if not definitions:
                reason = Words("The judge found that code cannot test it.")
            guards_put(instruction, definitions, source="judge", actor=LEARNER, reason=reason)


def guards_draft_offline(workspace: Workspace, instructions: Sequence[Instruction] | None = None) -> None:
    """For the few sentences that spell their commands out. A judge's answer replaces these."""
    from learning.judges.offline_guards import evident_guards

    held: dict[str, list[Guard]] = defaultdict(list)
    for guard in workspace.guards.order_by("pk"):
        held[guard.code].append(guard)
    reason = Words("Its guard was read from its words, with no judge.")
    changed = []
    for instruction in _provable(workspace, unguarded(workspace)) if instructions is None else instructions:
        guards, row = held[instruction.code], instruction.written
        if any((guard.source, guard.level) != ("offline", "observe") for guard in guards):
            continue
        contexts = [(place["headings"], row.block) for place in row.places] if row else [((), ())]
        drafts = next(filter(None, (evident_guards(instruction.text, *context) for context in contexts)), [])
        if (definitions := _in_its_folder(instruction, drafts)) != [guard.definition for guard in guards]:
            changed.append((instruction, definitions))
    if changed:
        added: list[Guard] = []
        with locked(workspace):
            for instruction, definitions in changed:
                guards_put(instruction, definitions, source="offline", actor=LEARNER, reason=reason, to_count=added)
            tallies_count(workspace, added)


def _valid(instruction: Instruction, drafts: list[object]) -> list[dict]:
    definitions = []
    for draft in drafts:
        try:
            definitions.append(valid_guard(draft))
        except Refused as refusal:
            cause, code = refusal.words, instruction.code
            reason = Words("The judge's guard for {code} was refused. {cause}", code=code, cause=cause)
            history_add(instruction.workspace, "guard-refused", actor=LEARNER, reason=reason, rule=instruction.rule)
    return _in_its_folder(instruction, definitions[:MOST_GUARDS_A_RULE])


def _in_its_folder(instruction: Instruction, definitions: list[dict]) -> list[dict]:
    row, root = instruction.written, instruction.workspace.path
    folder = from_the_top(root, row.folder) if row and root and row.folder else ""
    return [moved(one, "", folder) for one in definitions]


def _wording(instruction: Instruction, alarms: Mapping[str, int]) -> str:
    marked = f" {alarms[instruction.code]}" if instruction.code in alarms else ""
    return sha256(f"{instruction.code} {instruction.text}{marked}".encode()).hexdigest()[:12]
