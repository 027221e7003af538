"""An instruction's guards follow it through rewordings and moves. The person hears of whatever touches a refusal."""

from collections import defaultdict
from pathlib import Path

from learning.agents.checkout import checkout_top
from learning.guards.validation import guard_key
from learning.instructions.files import InstructionFile, files_at, from_the_top, other_checkouts
from learning.instructions.identity import Found, found_in
from learning.instructions.scopes import moved
from learning.instructions.wordings import Wordings, gist, name_the_same
from learning.models import Guard, Workspace, WrittenInstruction
from learning.selectors.guards import lacked_in
from learning.selectors.instructions.heirs import says_the_same
from learning.selectors.instructions.written import NEWS, Present
from learning.services.storing.transactions import LEARNER, history_add
from learning.workspace.layout import ENTRY_FILES
from smlearn_base.digests import digest_of
from smlearn_base.words import Words

Checkouts = dict[str, list[InstructionFile]]  # by the top of each linked worktree
_FOLLOWING = ["code", "key", "text", "definition", "scope", "absent_in", "line_gone"]


def checkouts_read(workspace: Workspace, files: list[InstructionFile]) -> Checkouts:
    """Only the guards that refuse are worth reading each worktree for."""
    refusing = workspace.guards.filter(rule=None).exclude(level__in=("off", "observe")).values("code")
    if not (checkouts := other_checkouts(Path(workspace.root))) or not refusing.exists():
        return {}
    theirs = workspace.instructions.filter(code__in=refusing).values_list("file", flat=True)
    names = sorted({*ENTRY_FILES, *theirs, *(file.name for file in files)})
    return {top: files_at(root, {root / name: "" for name in names}) for top, root in checkouts.items()}


def guards_mark(workspace: Workspace, elsewhere: Checkouts) -> str:
    guards = workspace.guards.filter(rule=None).order_by("pk").values_list("pk", *_FOLLOWING)
    return digest_of([[*guards], {top: [file.text for file in files] for top, files in elsewhere.items()}])


def guards_follow_files(
    workspace: Workspace,
    present: Present,
    former: dict[str, WrittenInstruction],
    elsewhere: Checkouts,
    files: list[InstructionFile],
) -> None:
    """Called inside a change. `former` are the rows as they were stored before."""
    root, rows = Path(workspace.root), {row.code: row for row in present.rows}
    by_code: dict[str, list[Guard]] = defaultdict(list)
    for guard in workspace.guards.filter(rule=None).order_by("pk"):
        by_code[present.merged.get(guard.code, guard.code)].append(guard)
    words_in = {
        top: Wordings((one, one.text) for one in found_in(its_files))
        for top, its_files in elsewhere.items()
        if not any(file.fault for file in its_files)
    }
    for code, guards in by_code.items():
        row, was = rows.get(code), former.get(code)
        if not row and any(file.fault for file in files):
            continue  # it may stand in the file that cannot be read
        text = row.text if row else guards[0].text
        lacking = [top for top, words in words_in.items() if not (words.like(text) or _in_other_words(row, words))]
        if not row:
            lacking.append(checkout_top(str(root)) or str(root))
        elif not row.committed_at:
            lacking = []  # a worktree has no copy of what is not committed, and the person wants it kept
        is_gone = not row and len(lacking) > len(elsewhere)
        refusing = [guard for guard in guards if guard.level not in ("off", "observe")]
        if refusing and (news := _news(refusing[0], row, was, [] if is_gone else lacking, is_gone=is_gone)):
            history_add(workspace, NEWS, actor=LEARNER, reason=news, after={"id": code})
        for guard in guards:
            if row and was and was.folder != row.folder:
                old, new = (from_the_top(root, one.folder) if one.folder else "" for one in (was, row))
                guard.definition = moved(guard.definition, old, new)
            key = guard_key(code, guard.definition)
            if not workspace.guards.filter(key=key).exists():
                guard.key = key
            guard.code, guard.text, guard.scope = code, text, row.scope if row else guard.scope
            guard.line_gone, guard.absent_in = is_gone, [] if is_gone else lacking
            guard.save(update_fields=_FOLLOWING)


def _in_other_words(row: WrittenInstruction | None, words: Wordings[Found]) -> bool:
    """A worktree may still have the wording from before a heavy rewording."""
    if not row:
        return False
    theirs = (one for one, _ in words.texts if one.file.name == row.file and name_the_same(row.text, one.text))
    return any(says_the_same(row, one, in_its_place=True) for one in theirs)


def _news(
    guard: Guard, row: WrittenInstruction | None, was: WrittenInstruction | None, lacking: list[str], *, is_gone: bool
) -> Words | None:
    code, text = guard.code, row.text if row else guard.text
    if is_gone:
        gone = Words(
            "{code} is no longer in your instruction files, so its guard has stopped: {text}", code=code, text=text
        )
        return None if guard.line_gone else gone
    if guard.line_gone:
        return Words("{code} is back in your instruction files, so its guard acts again: {text}", code=code, text=text)
    if row and gist(guard.text) != gist(text):
        return Words("{code} was reworded, and its guard goes on as before. It now reads: {text}", code=code, text=text)
    if row and was and was.scope != row.scope:
        where = Words.listed(row.scope) if row.scope else Words("the whole project")
        return Words("{code} has moved, so its guard now holds for {where}: {text}", code=code, where=where, text=text)
    if newly := [top for top in lacking if top not in guard.absent_in]:
        return lacked_in(newly, code, text)
    return None
