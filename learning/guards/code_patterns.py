"""A guard's `code`: an ast-grep pattern, which is found in code alone and never in a comment or a string."""

import re
from bisect import bisect_left
from functools import lru_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ast_grep_py import SgNode

# Any other name makes ast-grep panic. Its shell grammar is left out, since a few malformed pipes cost it gigabytes.
_ENDINGS = {
    "c": "c h",
    "cpp": "cc cpp cxx hh hpp",
    "csharp": "cs",
    "css": "css",
    "dart": "dart",
    "elixir": "ex exs",
    "go": "go",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "kotlin": "kt kts",
    "lua": "lua",
    "php": "php",
    "python": "py pyi",
    "ruby": "rb",
    "rust": "rs",
    "scala": "scala",
    "swift": "swift",
    "tsx": "tsx",
    "typescript": "ts mts cts",
    "yaml": "yaml yml",
}
LANGUAGES = {ending: language for language, endings in _ENDINGS.items() for ending in endings.split()}
# Outside a function, these read a call as a conversion or a declaration.
_IN_A_FUNCTION = {"go": "func _() {{\n{}\n}}", "c": "void _() {{\n{};\n}}"}
_EITHER_QUOTE = ("javascript", "php", "python", "ruby", "tsx", "typescript")
_SEMICOLON_OPTIONAL = ("javascript", "tsx", "typescript")
_HOLE = re.compile(r"\$+[A-Z_][A-Z_0-9]*|\$\$\$")
MOST_SOURCE_CHARACTERS = 1_000_000


def language_of(path: str) -> str:
    return LANGUAGES.get(path.rpartition(".")[2].lower(), "")


def fits(pattern: str, language: str) -> bool:
    """Whether the pattern is one whole piece of code in that language."""
    return _rule(pattern, language) is not None


@lru_cache(maxsize=256)
def fixed_parts(pattern: str) -> tuple[str, ...]:
    """The words that every match holds, or its signs if it has no word."""
    fixed = _HOLE.sub(" ", pattern)
    return tuple(re.findall(r"\w+", fixed) or re.findall(r"[^\s'\"]", fixed))


def numbers_found(pattern: str, path: str, source: str, added: set[int]) -> list[int]:
    """The lines, counted from 0, at which the `added` ones bring the pattern in.

    A line that only changes what stands for a `$NAME`, inside a match that was there before, brings in nothing.
    """
    parts, language = fixed_parts(pattern), language_of(path)
    if not language or len(source) > MOST_SOURCE_CHARACTERS or not all(part in source for part in parts):
        return []
    lines = source.split("\n")
    telling = sorted(number for number in added if _any_of(parts).search(lines[number]))
    if not telling or not (rule := _rule(pattern, language)):
        return []
    found: set[int] = set()
    for node in _tree(source, language).find_all(any=rule):
        span = node.range()
        first = bisect_left(telling, span.start.line)
        found.update(number for number in telling[first : first + 1] if number <= span.end.line)
    return sorted(found)


def lines_holding(pattern: str, path: str, added: str, whole: str | None) -> list[str]:
    """Those of the added lines that bring the pattern in. Without the `whole` file, they are read by themselves."""
    lines = (added if whole is None else whole).replace("\r\n", "\n").split("\n")
    if whole is None:  # the start of the comment that such a line continues is out of sight
        lines = ["" if line.lstrip().startswith("* ") else line for line in lines]
    new = {line.strip() for line in added.split("\n")}
    numbers = {number for number, line in enumerate(lines) if line.strip() in new}
    return [lines[number] for number in numbers_found(pattern, path, "\n".join(lines), numbers)]


@lru_cache(maxsize=256)
def _any_of(parts: tuple[str, ...]) -> "re.Pattern[str]":
    return re.compile("|".join(rf"\b{part}\b" if part.isidentifier() else re.escape(part) for part in parts))


@lru_cache(maxsize=4)
def _tree(source: str, language: str) -> "SgNode":
    from ast_grep_py import SgRoot

    return SgRoot(source.encode(errors="replace").decode(), language).root()


@lru_cache(maxsize=1024)
def _rule(pattern: str, language: str) -> "list[Any] | None":
    spellings = [pattern, *([pattern[:-1]] if pattern.endswith(";") and language in _SEMICOLON_OPTIONAL else [])]
    if language in _EITHER_QUOTE and ("'" in pattern) != ('"' in pattern):
        spellings += [one.translate(str.maketrans("'\"", "\"'")) for one in spellings]
    rule: list[Any] = [{"pattern": _in_context(one, language)} for one in spellings]
    try:
        _tree("", language).find(any=rule)
    except RuntimeError:
        return None
    return rule if all(pattern.count(pair[0]) == pattern.count(pair[1]) for pair in ("()", "[]", "{}")) else None


def _in_context(pattern: str, language: str) -> object:
    if (frame := _IN_A_FUNCTION.get(language)) and pattern.endswith(")"):
        plain = _HOLE.sub("x", pattern)
        call = _tree(frame.format(plain), language).find(kind="call_expression")
        if call and call.text() == plain:
            return {"context": frame.format(pattern), "selector": "call_expression"}
    return pattern
