"""What a judge is shown of actions: the commands and folders in use, and the digest of one session."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from posixpath import dirname, splitext

from learning.guards.actions import Action, is_inside
from learning.guards.commands import program_of
from learning.guards.shell import simple_commands
from learning.guards.shell_tokens import shortened

MOST_COMMANDS = 80
MOST_FOLDERS = 40
MOST_LEADING_WORDS = 5
MOST_OPTIONS = 5
DIGEST_CHARACTERS = 8_000
# They only look, and take no subcommand.
_LOOKING = frozenset(
    ("cat", "cd", "echo", "find", "grep", "head", "ls", "printf", "pwd", "rg", "sort", "tail", "true", "wc", "which")
)
_PLAIN = re.compile(r"[A-Za-z][\w:-]{0,30}", re.ASCII)
_OPTION = re.compile(r"--?[A-Za-z][\w-]{0,30}", re.ASCII)


def most_used_commands(lines: Iterable[tuple[str, int]]) -> list[str]:
    """From command lines with their counts, such as `gh pr create [--draft --fill]`."""
    uses: Counter[str] = Counter()
    options: dict[str, Counter[str]] = defaultdict(Counter)
    for line, count in lines:
        for command in simple_commands(line):
            if program_of(command.words[0]) not in _LOOKING:
                leading = _leading_words(command.words)
                uses[name := " ".join(leading)] += count
                named = (word.partition("=")[0] for word in command.words[len(leading) :])
                options[name].update(filter(_OPTION.fullmatch, named))
    return [_annotated(name, options[name]) for name, _ in uses.most_common(MOST_COMMANDS)]


def most_used_folders(paths: Iterable[tuple[str, int]]) -> list[str]:
    """From edited files with their counts, such as `api/tests/ [.py]`."""
    uses: Counter[str] = Counter()
    endings: dict[str, Counter[str]] = defaultdict(Counter)
    for path, count in paths:
        if is_inside(path):
            folder = f"{dirname(path) or '.'}/"[-200:]
            uses[folder] += count
            endings[folder][(splitext(path)[1] if "/" in path else path)[:40]] += count
    return [_annotated(folder, endings[folder]) for folder, _ in uses.most_common(MOST_FOLDERS)]


def digest(actions: Sequence[Action]) -> tuple[list[str], bool]:
    """A line for each action, and whether some had to be left out."""
    telling = [action for action in actions if not _only_looks(action)]
    for most in (400, 160, 60):
        lines = [_line(action, most) for action in telling]
        if sum(map(len, lines)) <= DIGEST_CHARACTERS:
            return lines, any(len(action.text) > most for action in telling)
    while sum(map(len, lines)) > DIGEST_CHARACTERS:
        lines = [*lines[: len(lines) // 4], "[…]", *lines[-(len(lines) // 2) :]]
    return lines, True


def _leading_words(words: list[str]) -> list[str]:
    """An option belongs to them only before the subcommand, as in `python -m pytest` or `git -C api commit`."""
    leading = [words[0][-60:]]
    for word in words[1:MOST_LEADING_WORDS]:
        if not (_PLAIN.fullmatch(word) or (len(leading) == 1 and _OPTION.fullmatch(word))):
            break
        leading.append(word)
    return leading[:-1] if len(leading) > 1 and leading[-1].startswith("-") else leading


def _annotated(name: str, seen: Counter[str]) -> str:
    notes = " ".join(word for word, _ in seen.most_common(MOST_OPTIONS) if word)
    return f"{name} [{notes}]" if notes else name


def _only_looks(action: Action) -> bool:
    if action.kind == "tool":
        return bool(action.path)
    found = simple_commands(action.text) if action.kind == "command" and ">" not in action.text else []
    return bool(found) and all(program_of(command.words[0]) in _LOOKING for command in found)


def _line(action: Action, most: int) -> str:
    if action.kind == "finish":
        return "turn ends"
    outcome = "refused" if action.refused else action.outcome
    if action.kind == "tool":
        return f"called ({outcome}): {action.text[:most]}"
    if action.kind == "command":
        outcome += ", though its output shows a failure" if outcome == "ok" and action.shows_failure else ""
        return f"ran ({outcome}): {shortened(action.text, most)}"
    verb = "created" if action.created else "edited"
    return f"{verb}{'' if outcome in ('ok', 'unknown') else f' ({outcome})'} {action.path[-200:]}: {action.text[:most]}"
