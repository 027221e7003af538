"""Finding the rules' lines in a file that a person or a model may have edited."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from learning.workspace.markdown import cells, from_text, lines_of

RULE_ID = r"L-\d{4}-?\d\d-?\d\d-\d{1,6}"
_TAG = re.compile(rf"[〔\[【]({RULE_ID})[〕\]】]")
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")


@dataclass(frozen=True)
class RuleLine:
    id: str
    text: str
    start: int  # the lines that it takes: several when an editor wrapped it
    end: int


def find_rule_lines(lines: Sequence[str]) -> list[RuleLine]:
    """Table rows that begin with a rule's id, and list items that carry its tag."""
    found = []
    item_start = None
    in_comment = False
    for number, line in enumerate(lines):
        if in_comment or line.lstrip().startswith("<!--"):
            in_comment = "-->" not in line
            continue
        row = cells(line)
        if len(row) > 1 and re.fullmatch(RULE_ID, code := row[0].strip("*` ")):
            # A pipe that someone typed into the rule must not cut it short; three cells follow the rule's.
            found.append(RuleLine(code, from_text(" | ".join(row[1 : max(2, len(row) - 3)])), number, number + 1))
            continue
        if _BULLET.match(line):
            item_start = number
        elif not (line.strip() and line[0].isspace()):
            item_start = None
        if item_start is not None and (tags := list(_TAG.finditer(line))):
            whole = " ".join([*lines[item_start:number], line[: tags[-1].start()] + line[tags[-1].end() :]])
            found.append(RuleLine(tags[-1][1], from_text(_BULLET.sub("", whole, count=1)), item_start, number + 1))
            item_start = None
    return found


def rule_texts(text: str) -> dict[str, list[str]]:
    """Each id in the file with its wordings; there are several when ids collided."""
    texts: dict[str, list[str]] = {}
    for line in find_rule_lines(lines_of(text)):
        texts.setdefault(line.id, []).append(line.text)
    return texts
