"""Whether an action is an occasion for a guard, and a breach of it. Hooks and backtests both ask here.

A guard is the validated JSON object. What it must know of the session so far is a few flags, so that the
2,000th call costs what the first did.
"""

from learning.guards.actions import Action, is_inside
from learning.guards.commands import has_word, is_listed, is_listed_behind_runner, may_hold
from learning.guards.expressions import line_found
from learning.guards.paths import path_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.guards.shell import SimpleCommand

KEPT, BREACH = "kept", "breach"
# The flags: a file of `paths` was edited; a command of `unless_ran` ran since; a file of `unless_edited` was edited.
TOUCHED, RAN, ACCOMPANIED = 1, 2, 4
MOST_COMMAND_CHARACTERS = 100_000
MOST_EDIT_CHARACTERS = 1_000_000


def verdict_on(action: Action, guard: dict, flags: int, *, own_file: bool) -> str:
    """KEPT, BREACH, or "" for no occasion. `own_file` says that this session created the file of an edit."""
    if "paths" in guard and guard["on"] != "edit" and not flags & TOUCHED:
        return ""
    if action.kind == guard["on"] == "command" and "commands" in guard:
        matched = [one for one in _parsed(action.text, guard["commands"]) if is_listed(one.words, guard["commands"])]
        if matched:
            excused = all(_excused_in_line(one, guard) for one in matched)
            return KEPT if excused or _excused(action, guard, flags) else BREACH
    elif action.kind == guard["on"] and (action.kind != "edit" or _concerns(action, guard, own_file)):
        return KEPT if _excused(action, guard, flags) else BREACH
    return KEPT if action.kind == "command" and _runs(action.text, guard.get("instead", [])) else ""


def flags_after(action: Action, guard: dict, flags: int, *, own_file: bool) -> int:
    if action.refused:
        return flags
    if action.kind == "finish":
        return flags & RAN if guard["on"] == "finish" else flags
    if action.kind == "command":
        if "unless_ran" in guard and not flags & RAN:
            runs = _runs(action.text, guard["unless_ran"])
            return flags | RAN if any(action.outcome != "failed" or not one.decides for one in runs) else flags
    elif action.outcome != "failed":
        if "unless_edited" in guard and path_matches(guard["unless_edited"], action.path):
            flags |= ACCOMPANIED
        if (guard["on"] != "edit" or "unless_ran" in guard) and _concerns(action, guard, own_file):
            flags = (flags | TOUCHED) & ~RAN
    return flags


def _concerns(edit: Action, guard: dict, own_file: bool) -> bool:
    if own_file and guard.get("existing"):
        return False
    return path_matches(guard["paths"], edit.path) if "paths" in guard else is_inside(edit.path)


def _excused(action: Action, guard: dict, flags: int) -> bool:
    if flags & (RAN | ACCOMPANIED):
        return True
    if "matching" not in guard:
        return False
    return len(action.text) > MOST_EDIT_CHARACTERS or line_found(guard["matching"], action.text) is None


def _excused_in_line(command: "SimpleCommand", guard: dict) -> bool:
    return any(has_word(command.words[1:], word) for word in guard.get("unless_words", ())) or (
        "unless_ran" in guard and any(is_listed_behind_runner(one.words, guard["unless_ran"]) for one in command.after)
    )


def _runs(line: str, listed: list[str]) -> "list[SimpleCommand]":
    return [one for one in _parsed(line, listed) if is_listed_behind_runner(one.words, listed)]


def _parsed(line: str, listed: list[str]) -> "list[SimpleCommand]":
    if len(line) > MOST_COMMAND_CHARACTERS or not may_hold(line, listed):
        return []
    from learning.guards.shell import simple_commands

    return simple_commands(line)
