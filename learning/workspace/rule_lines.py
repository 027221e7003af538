"""Finding the rules' lines in a file that a person or a model may have edited."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from learning.workspace.markdown import cells, from_line, lines_of, one_line

RULE_ID = r"L-[0-9][0-9-]{0,30}"
_TAG = re.compile(rf"[〔\[【]({RULE_ID})[〕\]】]")
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")


@dataclass(frozen=True)
class RuleLine:
    id: str
    text: str
    start: int  # the lines that it takes: several when an editor wrapped it
    end: int


def find_rule_lines(lines: Sequence[str], wordings: Mapping[str, str] | None = None) -> Iterator[RuleLine]:
    """Table rows that begin with a rule's id, and list items that end in its tag.

    An item with the tag elsewhere, or in other brackets, may only mention the rule. It is the rule's line when it
    has the wording that `wordings` gives for that id.
    """
    item_start = None
    in_comment = False
    for number, line in enumerate(lines):
        if in_comment or line.lstrip().startswith("<!--"):
            in_comment = "-->" not in line and any("-->" in later for later in lines[number : number + 200])
            continue
        row = cells(line)
        if len(row) > 1 and re.fullmatch(RULE_ID, code := row[0].strip("*` ")):
            # A bar inside the rule must not cut it short; three cells follow the rule's.
            spaced = cells(line, trimmed=False)
            yield RuleLine(code, from_line("|".join(spaced[1 : max(2, len(row) - 3)])), number, number + 1)
            continue
        if _BULLET.match(line):
            item_start = number
        elif not (line.strip() and line[0].isspace()):
            item_start = None
        if item_start is not None and (tags := list(_TAG.finditer(line))):
            tag = tags[-1]
            before = _BULLET.sub("", " ".join([*lines[item_start:number], line[: tag.start()]]), count=1)
            after = line[tag.end() :]
            ends_in_tag = tag[0].startswith("〔") and not re.search(r"\w", after)
            text = from_line(before if ends_in_tag else before + after)
            if ends_in_tag or one_line((wordings or {}).get(tag[1], "")) in {text, from_line(before)} - {""}:
                yield RuleLine(tag[1], text, item_start, number + 1)
            item_start = None


def rule_texts(text: str, wordings: Mapping[str, str] | None = None) -> dict[str, list[str]]:
    """Each id in the file with its texts; there are several when ids collided or a line was copied."""
    texts: dict[str, list[str]] = {}
    for line in find_rule_lines(lines_of(text), wordings):
        texts.setdefault(line.id, []).append(line.text)
    return texts


def without_id(line: str, code: str) -> str:
    return line.replace(f"〔{code}〕", "").replace(code, "-")
