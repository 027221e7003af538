"""Our marked block in a file that is otherwise the user's. Taking it out again gives back their very bytes."""

import re
from collections.abc import Collection
from typing import NamedTuple

from smlearn_base.errors import Refused

BEGIN = "<!-- smlearn:begin -->"
END = "<!-- smlearn:end -->"
_MARKER = re.compile(rf"(?<![^\n\ufeff])({BEGIN}|{END})(?:\r?\n|\Z)")


_OWNER = re.compile(r"<!-- smlearn:owner ([\w ]{1,80}) -->")
_RULE_LINE = re.compile(r"(?m)^- .* \[L-[\w-]+\](?=\r?$)")


class Owner(NamedTuple):
    """Tells one person's block from a colleague's."""

    names: str = ""  # of the person's data folder and of the workspace; either proves a block theirs
    lines: Collection[str] = ()  # their rules, by which a block from before owners were named is known
    unnamed_is_theirs: bool = True  # a block that has neither an owner nor a rule

    claims_all: bool = False

    @property
    def line(self) -> str:
        return f"<!-- smlearn:owner {self.names} -->"

    def owns(self, block: str) -> bool:
        if self.claims_all or not self.names:
            return True
        if named := _OWNER.search(block):
            return not set(named[1].split()).isdisjoint(self.names.split())
        rules = _RULE_LINE.findall(block)
        return any(line in self.lines for line in rules) if rules else self.unnamed_is_theirs


ANYONE = Owner()


def _sections(text: str) -> list[tuple[int, int, bool]]:
    """Each block's span, and whether it is closed. One that is not runs to the next, or to the end."""
    markers = list(_MARKER.finditer(text))
    return [
        (marker.start(), after.end(), True)
        if after and after[1] == END
        else (marker.start(), after.start() if after else len(text), False)
        for marker, after in zip(markers, [*markers[1:], None], strict=False)
        if marker[1] == BEGIN
    ]


def _spans(text: str, owner: Owner) -> list[tuple[int, int]]:
    sections = _sections(text)
    ours = [section for section in sections if owner.owns(text[section[0] : section[1]])]
    stray_ends = sum(marker[1] == END for marker in _MARKER.finditer(text)) - sum(closed for *_, closed in sections)
    # An unclosed block that names nobody may be ours, with its last lines lost.
    unclosed = [text[start:end] for start, end, closed in sections if not closed]
    if stray_ends or any(owner.owns(block) or not _OWNER.search(block) for block in unclosed):
        raise Refused("it needs one line {begin} and then one line {end}, or neither", begin=BEGIN, end=END)
    return [(start, end) for start, end, _ in ours]


def holds_block(text: str, owner: Owner) -> bool:
    """Whole or damaged."""
    return any(owner.owns(text[start:end]) for start, end, _ in _sections(text))


def without_others_blocks(text: str, owner: Owner) -> str:
    for start, end, _ in reversed(_sections(text)):
        if not owner.owns(text[start:end]):
            text = text[:start] + text[end:]
    return text


def rule_lines_in(text: str) -> list[str]:
    return _RULE_LINE.findall(text)


def block_of(text: str, owner: Owner = ANYONE) -> str:
    return next((text[start:end] for start, end in _spans(text, owner)), "")


def with_block(text: str | None, lines: list[str], owner: Owner = ANYONE) -> str:
    """`text` is None for a file that does not exist yet. Two blocks of ours, as a merge leaves them, become one."""
    newline = "\r\n" if text and "\r\n" in (block_of(text, owner) or text) else "\n"
    block = newline.join([BEGIN, *([owner.line] if owner.names else []), *lines, END, ""])
    if text is None:
        return block
    if not (spans := _spans(text, owner)):
        return text + newline + block
    for start, end in reversed(spans[1:]):
        text = _without(text, start, end)
    return text[: spans[0][0]] + block + text[min(spans[0][1], len(text)) :]


def without_block(text: str, owner: Owner = ANYONE) -> str | None:
    """None when the file was made for the block and holds nothing else."""
    spans = _spans(text, owner)
    for start, end in reversed(spans):
        text = _without(text, start, end)
    return None if spans and not spans[0][0] and not text else text


def _without(text: str, start: int, end: int) -> str:
    before, block, after = text[:start], text[start:end], text[end:]
    theirs = before.removesuffix("\r\n" if "\r\n" in block else "\n")
    # The line break that we added stays when it is all that parts two of their lines.
    return (before if after and theirs and not theirs.endswith("\n") else theirs) + after
