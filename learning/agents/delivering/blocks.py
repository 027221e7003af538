"""Our marked block in a file that is otherwise the user's. Taking it out again gives back their very bytes."""

import re

from learning.errors import Refused

BEGIN = "<!-- smlearn:begin -->"
END = "<!-- smlearn:end -->"
_MARKER = re.compile(rf"(?<![^\n\ufeff])({BEGIN}|{END})(?:\r?\n|\Z)")


def _span(text: str) -> tuple[int, int] | None:
    markers = list(_MARKER.finditer(text))
    if not markers:
        return None
    if [marker[1] for marker in markers] != [BEGIN, END]:
        raise Refused(
            f"it needs one line {BEGIN} and then one line {END}, or neither",
            f"{BEGIN} 与 {END} 必须按顺序各占一行，或都不出现",
        )
    return markers[0].start(), markers[1].end()


def block_of(text: str) -> str:
    span = _span(text)
    return text[span[0] : span[1]] if span else ""


def with_block(text: str | None, lines: list[str]) -> str:
    """`text` is None for a file that does not exist yet."""
    newline = "\r\n" if text and "\r\n" in (block_of(text) or text) else "\n"
    block = newline.join([BEGIN, *lines, END, ""])
    if text is None:
        return block
    if span := _span(text):
        return text[: span[0]] + block + text[span[1] :]
    return text + newline + block


def without_block(text: str) -> str | None:
    """None when the file was made for the block and holds nothing else."""
    if not (span := _span(text)):
        return text
    before, block, after = text[: span[0]], text[span[0] : span[1]], text[span[1] :]
    if not before:
        return after or None
    theirs = before.removesuffix("\r\n" if "\r\n" in block else "\n")
    # The line break that we added stays when it is all that parts two of their lines.
    return (before if after and theirs and not theirs.endswith("\n") else theirs) + after
