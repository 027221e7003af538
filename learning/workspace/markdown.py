"""Keeping a person's sentence plain text in Markdown files that agents load, and getting it back."""

import re
from collections.abc import Callable

COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*m")  # what a copy from a terminal brings along
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
_ESCAPED = r"[\\@|!>#`~-]"
_ACTIVE = re.compile(
    rf"""\\(?={_ESCAPED})         # a backslash that would read as an escape
    | -(?=--) | (?<=--)- | (?<=-)-(?=-)   # front matter or a rule
    | (?<=<)! | (?<=--)>          # a comment, and so a managed block's marker
    | (?<=[〔\[【]L)-              # a rule's tag
    | ^[#>] | ^`(?=``) | ^~(?=~~) # a heading, quotation or fence
    | (?<![A-Za-z0-9])@(?!\ )     # an import""",
    re.VERBOSE,
)
_CELL = re.compile(r"((?:\\.|[^|\\])*)\|")
_CODE = re.compile(r"(`[^`]+`)")
LIST_MARKER = re.compile(r"\s*(?:[-*+]\s+|\d+[.)]\s+|\d+、)")
_POSES_AS_OURS = re.compile(r"[〔\[【]L\\*-|smlearn:")


def as_text(text: str, *, in_table: bool = False) -> str:
    """One line that imports nothing and opens or closes nothing. Code in backticks stays exactly as it was written."""
    return _outside_code(one_line(text), lambda part: _escaped(part, bars=in_table))


def from_line(line: str) -> str:
    """The text that `as_text` was given."""
    return _outside_code(one_line(line), _unescaped)


def as_field(text: str) -> str:
    """For the record files, which no agent loads. Code is escaped too."""
    return _escaped(one_line(text), bars=True)


def from_text(line: str) -> str:
    """The text that `as_field` was given, or that of a table's cell."""
    return _unescaped(one_line(line))


def one_line(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", COLOUR_CODES.sub("", text)).split())


def cells(line: str, *, trimmed: bool = True) -> list[str]:
    """A table row's cells, still escaped; nothing for any other line."""
    row = line.strip()
    if not row.startswith("|"):
        return []
    found = [cell.strip() if trimmed else cell for cell in _CELL.findall(f"{row[1:]} |")]
    return found if found[-1].strip() else found[:-1]


def is_table_rule(line: str) -> bool:
    return bool(re.fullmatch(r"\|[\s:|-]*", line.strip())) and "-" in line


def lines_of(text: str) -> list[str]:
    """Split at line ends alone; `str.splitlines` also splits at characters that a line may hold."""
    return re.split(r"\r\n|\r|\n", text.removesuffix("\n").removesuffix("\r")) if text else []


def _escaped(text: str, *, bars: bool) -> str:
    escaped = _ACTIVE.sub(r"\\\g<0>", text)
    return escaped.replace("|", "\\|") if bars else escaped


def _unescaped(text: str) -> str:
    return re.sub(rf"\\({_ESCAPED})", r"\1", text)


def _outside_code(line: str, change: Callable[[str], str]) -> str:
    """Where Markdown readers could disagree on what is code, nothing is."""
    if "``" in line or "\\`" in line or line.count("`") % 2 or _POSES_AS_OURS.search(line):
        return change(line)
    first, *others = _CODE.split(line)
    # What follows code does not open the line, and the backtick tells the pattern so.
    return change(first) + "".join(
        code[:-1] + change(f"`{after}") for code, after in zip(others[::2], others[1::2], strict=True)
    )
