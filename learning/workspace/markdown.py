"""Keeping a person's sentence plain text in Markdown files that agents load, and getting it back."""

import re

COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*m")  # what a copy from a terminal brings along
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
_ESCAPED = r"[\\@|!>#`~-]"
_ACTIVE = re.compile(
    rf"""\\(?={_ESCAPED})         # a backslash that would read as an escape
    | \|                          # a table's cell
    | -(?=--) | (?<=--)- | (?<=-)-(?=-)   # front matter or a rule
    | (?<=<)! | (?<=--)>          # a comment, and so a managed block's marker
    | (?<=[〔\[【]L)-              # a rule's tag
    | ^[#>] | ^`(?=``) | ^~(?=~~) # a heading, quotation or fence
    | (?<![A-Za-z0-9])@(?!\ )     # an import""",
    re.VERBOSE,
)
_CELL = re.compile(r"((?:\\.|[^|\\])*)\|")


def as_text(text: str) -> str:
    """One line that imports nothing and opens or closes nothing."""
    line = one_line(text)

    def escaped(found: re.Match[str]) -> str:
        return "@" if found[0] == "@" and _opens_code_span(line, found.start()) else f"\\{found[0]}"

    return _ACTIVE.sub(escaped, line)


def from_text(line: str) -> str:
    return re.sub(rf"\\({_ESCAPED})", r"\1", one_line(line))


def one_line(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", COLOUR_CODES.sub("", text)).split())


def cells(line: str) -> list[str]:
    """A table row's cells, still escaped; nothing for any other line."""
    row = line.strip()
    if not row.startswith("|"):
        return []
    found = [cell.strip() for cell in _CELL.findall(f"{row[1:]} |")]
    return found if found[-1] else found[:-1]


def is_table_rule(line: str) -> bool:
    return bool(re.fullmatch(r"\|[\s:|-]*", line.strip())) and "-" in line


def lines_of(text: str) -> list[str]:
    """Split at line ends alone; `str.splitlines` also splits at characters that a line may hold."""
    return re.split(r"\r\n|\r|\n", text.removesuffix("\n").removesuffix("\r")) if text else []


def _opens_code_span(line: str, position: int) -> bool:
    """`@decorator` in backticks is no import, and a backslash there would be shown."""
    unusual = "``" in line or "\\`" in line or "|" in line
    return not unusual and line[:position].endswith("`") and line.count("`", 0, position) % 2 > line.count("`") % 2
