"""Where a change breaks a guard, as far as a diff can show it."""

import re

from learning.agents.checkout import GUARD_FILE
from learning.guards.evaluator import concerns, reads_text
from learning.guards.expressions import MOST_LINES, line_found, numbers_matching
from learning.guards.paths import branch_matches, path_matches
from learning.project.changes import ChangedFile

_ALLOWANCE = re.compile(r"smlearn: ?allow (\w+(?:(?:-+|, ?)\w+)*)")
_NEEDS_A_SESSION = {"unless_ran", "unless_read", "unless_words", "after"}

Place = tuple[ChangedFile, int]  # the line is counted from 0


def diff_shows(guard: dict, branch: str = "") -> bool:
    """`branch` is that on which the change was made, where that is known."""
    if guard.keys() & _NEEDS_A_SESSION or ("branches" in guard and not branch):
        return False
    return guard["on"] == "edit" or ("unless_edited" in guard and not guard.keys() & {"matching", "unless_matching"})


def selected(guard: dict, files: list[ChangedFile], branch: str = "") -> list[ChangedFile]:
    """The guard file itself is left out, since it spells out all that is forbidden."""
    if "branches" in guard and not branch_matches(guard["branches"], branch):
        return []
    return [file for file in files if file.path != GUARD_FILE and concerns(file.path, guard, own_file=file.created)]


def breaches_in(code: str, guard: dict, files: list[ChangedFile], branch: str = "") -> list[Place]:
    """Less those that a comment allows."""
    if "unless_edited" in guard and any(path_matches(guard["unless_edited"], file.path) for file in files):
        return []
    concerned = [file for file in selected(guard, files, branch) if not _is_excused(file, guard)]
    if guard["on"] == "edit" and guard.keys() & {"matching", "code"}:
        return [(file, number) for file in concerned for number in _offending(code, file, guard)]
    # The breach is the whole file's, so any added line may allow it; of a file without lines, one in the guard file.
    of_project = any(_is_allowed(code, file) for file in files if file.path == GUARD_FILE)
    broken = [file for file in concerned if not (_is_allowed(code, file) if file.lines else of_project)]
    if guard["on"] != "edit":  # the change is one occasion
        broken = broken[:1] if len(broken) == len(concerned) else []
    return [(file, file.added[0] if file.added else 0) for file in broken]


def _is_excused(file: ChangedFile, guard: dict) -> bool:
    if not reads_text(guard):
        return False
    if "unless_matching" not in guard:
        return not file.added
    return file.lines in ([], file.old_lines) or line_found(guard["unless_matching"], file.text) is not None


def _offending(code: str, file: ChangedFile, guard: dict) -> list[int]:
    added = file.added
    if "smlearn:" in file.text:
        added = [at for at in added if not _allows(code, file.lines[max(at - 1, 0) : at + 1])]
    numbers = added
    if "matching" in guard:
        text = "\n".join(file.lines[at] for at in added)
        numbers = [added[at] for at in numbers_matching(guard["matching"], text, min(len(added), MOST_LINES))]
    if numbers and "code" in guard:
        from learning.guards.code_patterns import numbers_found

        return numbers_found(guard["code"], file.path, file.text, set(added))[:MOST_LINES]
    return numbers


def _is_allowed(code: str, file: ChangedFile) -> bool:
    return _allows(code, [file.lines[number] for number in file.added])


def _allows(code: str, lines: list[str]) -> bool:
    allowed = (found[1].lower() for line in lines for found in _ALLOWANCE.finditer(line))
    return any(code in codes.replace(",", " ").split() for codes in allowed)
