"""An instruction file laid out for a page: its headings and its instructions, in the order in which they stand."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from django.utils.safestring import SafeString, mark_safe

from learning.instructions.identity import shown
from learning.instructions.parsing import Unit, source_lines, units_of
from learning.workspace.markdown import cells

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

DEEPEST = 3


@dataclass(frozen=True)
class Passage:
    line: int
    kind: str
    headings: list[tuple[int, SafeString]]  # those that open just above it, each with its depth
    prose: SafeString
    code: str
    indent: int
    cells: list[SafeString]  # of a table's row
    header: list[SafeString]  # above a table's first row


def passages_of(text: str) -> list[Passage]:
    passages, lines, earlier = [], source_lines(text), Unit(0, 0, "")
    for unit in units_of(text):
        same = [old == new for old, new in zip(earlier.headings, unit.headings, strict=False)]
        first_new = [*same, False].index(False)
        opens_table = unit.kind == "row" and (earlier.kind != "row" or earlier.line != unit.line - 1)
        passages.append(
            Passage(
                unit.line,
                unit.kind,
                [(min(depth, DEEPEST), inline(one)) for depth, one in enumerate(unit.headings) if depth >= first_new],
                inline(shown(unit.prose)),
                "\n".join(line[: len(line) - len(line.lstrip())] + shown(line) for line in unit.code),
                min((len(lines[unit.line - 1]) - len(lines[unit.line - 1].lstrip())) // 2, DEEPEST),
                [*map(inline, cells(shown(unit.prose)))] if unit.kind == "row" else [],
                [*map(inline, cells(shown(unit.leads[-1])))] if opens_table else [],
            )
        )
        earlier = unit
    return passages


def inline(text: str) -> SafeString:
    """Emphasis and code alone. HTML stays text, a link shows only its words, and no image is fetched."""
    return mark_safe(_renderer().renderInline(text))


@cache
def _renderer() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    renderer = MarkdownIt("zero").enable(["backticks", "emphasis", "escape", "link"])
    renderer.add_render_rule("link_open", lambda *_: "<u>")
    renderer.add_render_rule("link_close", lambda *_: "</u>")
    return renderer
