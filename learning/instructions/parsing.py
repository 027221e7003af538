"""An instruction file as Markdown reads it: list items, paragraphs, table rows and fenced blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from learning.workspace.markdown import one_line

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

_FRONT_MATTER = re.compile(r"(?s)\A---[ \t]*\n(.*?\n)??---[ \t]*(?=\n|\Z)")
_MANAGED = re.compile(
    r"(?is)<!--\s*(?:smlearn:begin|investor-harness:keyword-routes:start|investor_harness:begin)"
    r".*?(?:(?:smlearn:end|investor-harness:keyword-routes:end|investor_harness:end)[^\n]*|\Z)"
)
_COMMENT = re.compile(r"(?s)(`[^`\n]*`)|<!--.*?-->")
_UNCLOSED_COMMENT = re.compile(r"(?s)\A\s*<!--.*")
_TAG_LINE = re.compile(r"(?m)^[ \t]*(?:</?[A-Za-z][^<>\n]*>[ \t]*)+$")
_IMPORT_LINE = re.compile(r"\s*@\S+\s*")
_CHINESE_ITEM = re.compile(r"\s*\d+、")
_GLOBS = re.compile(r"(?m)^(?:paths|globs|applyTo)[ \t]*:(.*(?:\n[ \t]*-.*)*)")
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^,\s\"'])+")


@dataclass(frozen=True)
class Unit:
    line: int  # the first and the last, counted from 1
    last_line: int
    prose: str
    code: tuple[str, ...] = ()  # the lines of its fenced block
    headings: tuple[str, ...] = ()
    leads: tuple[str, ...] = ()  # the sentences that open the lists which hold it, or its table's header
    kind: str = "paragraph"  # or item, row, block

    @property
    def text(self) -> str:
        """On one line. A block with no sentence of its own is led by its heading."""
        lead = self.prose or "".join(f"{heading}:" for heading in self.headings[-1:])
        return f"{lead} {'; '.join(f'`{one_line(line)}`' for line in self.code)}".strip()


@lru_cache(maxsize=32)
def source_lines(text: str) -> list[str]:
    """Broken where Markdown and git break them, which `splitlines` does in more places."""
    return re.split(r"\r\n?|\n", text)


@lru_cache(maxsize=256)
def units_of(text: str) -> tuple[Unit, ...]:
    """Comments, front matter, imports and the blocks that programs manage are none."""
    text = _MANAGED.sub(_blank, _FRONT_MATTER.sub(_blank, "\n".join(source_lines(text.replace("\xa0", " ")))))
    if not text.strip():
        return ()
    units = _Reader().read(text, first=1, html=True)
    return tuple(unit for unit in units if re.search(r"\w", unit.prose + "".join(unit.code)))


def globs_of(text: str) -> tuple[str, ...]:
    """The files that a rule file is about; none when it is about all. Cursor's `globs: *.ts` is not valid YAML."""
    front = _FRONT_MATTER.match("\n".join(source_lines(text)))
    if (
        not front
        or re.search(r"(?im)^alwaysApply\s*:\s*true", front[0])
        or not (listed := _GLOBS.search(front[1] or ""))
    ):
        return ()
    items = re.sub(r"(?m)^[ \t]*-\s|\s#.*", " ", listed[1]).strip()
    globs = tuple(_GLOB.findall(items[1:-1] if items.startswith("[") and items.endswith("]") else items))
    return () if {"**", "**/*"} & set(globs) else globs


def _blank(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def _without_comments(text: str) -> str:
    return _COMMENT.sub(lambda found: found[1] or _blank(found), text)


@cache
def _parser(html: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": html}).enable("table").disable("inline")


class _Reader:
    def __init__(self) -> None:
        self.headings: dict[str, str] = {}  # by tag, h1 to h6

    def read(self, text: str, *, first: int, html: bool, leads: tuple[str, ...] = ()) -> list[Unit]:
        from markdown_it.tree import SyntaxTreeNode

        return self._blocks(SyntaxTreeNode(_parser(html).parse(text)), text.split("\n"), first, leads)

    def _blocks(self, parent: "SyntaxTreeNode", lines: list[str], first: int, leads: tuple[str, ...]) -> list[Unit]:
        units: list[Unit] = []
        leading = False  # the last unit is a sentence just above
        for node in parent.children:
            start, end = node.map or (0, 0)
            here = Unit(first + start, first + end - 1, "", (), tuple(self.headings.values()), leads)
            count = len(units)
            if node.type == "heading":
                above = {tag: title for tag, title in self.headings.items() if tag < node.tag}
                self.headings = above | {node.tag: one_line(_without_comments(node.children[0].content))}
            elif node.type == "paragraph":
                units += _paragraphs(here, node.children[0].content)
            elif node.type in ("fence", "code_block"):
                code = tuple(line.rstrip() for line in node.content.split("\n") if line.strip())
                units.append(
                    replace(units.pop() if leading else here, last_line=here.last_line, code=code, kind="block")
                )
            elif node.type == "html_block":
                inner = _TAG_LINE.sub("", _UNCLOSED_COMMENT.sub("", _without_comments(node.content)))
                units += self.read(inner, first=here.line, html=False, leads=leads)
            elif node.type == "table":
                rows = [row.map[0] for part in node.children[1:] for row in part.children if row.map]
                row = replace(here, leads=(*leads, one_line(lines[start])), kind="row")
                units += [replace(row, line=first + n, last_line=first + n, prose=one_line(lines[n])) for n in rows]
            elif node.type.endswith("_list"):
                opens = leading and (parent.type == "list_item" or units[-1].prose.rstrip("*_ ").endswith((":", "：")))
                inner_leads = (*leads, units[-1].prose) if opens else leads
                for item in node.children:
                    units += _as_item(self._blocks(item, lines, first, inner_leads), inner_leads)
            else:
                units += self._blocks(node, lines, first, leads)
            leading = node.type == "paragraph" and len(units) > count
        return units


def _paragraphs(place: Unit, content: str) -> Iterator[Unit]:
    """One, unless its lines are numbered in the Chinese way, which Markdown does not take for a list."""
    unit = None
    for number, line in enumerate(_without_comments(content).split("\n"), place.line):
        if _IMPORT_LINE.fullmatch(line) or not line.strip():
            continue
        if (item := _CHINESE_ITEM.match(line)) or unit is None:
            if unit:
                yield unit
            prose, kind = (line[item.end() :], "item") if item else (line, "paragraph")
            unit = replace(place, line=number, last_line=number, prose=one_line(prose), kind=kind)
        else:
            unit = replace(unit, last_line=number, prose=f"{unit.prose} {one_line(line)}")
    if unit:
        yield unit


def _as_item(units: list[Unit], leads: tuple[str, ...]) -> list[Unit]:
    """An item's own paragraphs and blocks are one instruction. The items of a list inside it are their own."""
    count = next((place for place, unit in enumerate(units) if unit.leads != leads or unit.kind == "item"), len(units))
    if not (own := units[:count]):
        return units
    prose, code = " ".join(unit.prose for unit in own).strip(), tuple(line for unit in own for line in unit.code)
    return [replace(own[0], last_line=own[-1].last_line, prose=prose, code=code, kind="item"), *units[count:]]
