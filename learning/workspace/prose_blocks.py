"""What a Markdown document says, without its furniture: code, rules, badges, comments and tables of contents."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import dedent

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from learning.workspace.markdown import lines_of

_PARSER = MarkdownIt("commonmark").enable("table")
_FRONT_MATTER = re.compile(r"\A---\n\w+:.*?\n---\n", re.DOTALL)
_UNSHOWN_HTML = re.compile(r"(?is)\s*<(?:!--.*?-->|(script|style|pre)\b.*?</\1>)")
_OPENS_A_LIST = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")


@dataclass(frozen=True)
class Heading:
    level: int
    text: str


@dataclass(frozen=True)
class Paragraph:
    lines: list[str]  # as written, with their indentation and list markers


@dataclass(frozen=True)
class Table:
    rows: list[list[str]]


Block = Heading | Paragraph | Table


def prose_blocks(text: str) -> Iterator[Block]:
    source = _FRONT_MATTER.sub("", dedent("\n".join(lines_of(text))) + "\n")
    lines = source.split("\n")
    references: dict[str, object] = {}
    for node in SyntaxTreeNode(_PARSER.parse(source, references)).walk(include_self=False):
        written = lines[slice(*node.map)] if node.map else []
        if node.type == "heading" and len(written) <= 2:
            yield Heading(int(node.tag[1]), _without_pictures(node.children[0].content))
        elif node.type in ("paragraph", "heading"):  # several lines above a row of dashes are no title
            unquoted = (re.sub(r"^(?: {0,3}> ?)+", "", line) for line in written)
            yield Paragraph([line for line in unquoted if _says_something(line, references)])
        elif node.type == "table":
            rows = (row for row in node.walk() if row.type == "tr")
            yield Table([[cell.children[0].content for cell in row.children] for row in rows])
        elif node.type == "html_block":  # it runs on to the next empty line, over any items on the way
            shown = _UNSHOWN_HTML.sub("", node.content).split("\n")
            yield Paragraph([line for line in shown if not re.fullmatch(r"\s*<.*>\s*", line)])
        elif node.type == "code_block" and _OPENS_A_LIST.match(node.content):  # a list that was pasted indented
            yield Paragraph(written)


def _without_pictures(heading: str) -> str:
    return re.sub(r"\[?!\[[^\]]*\]\([^)]*\)(?:\]\([^)]*\))?", "", heading).strip()


def _says_something(line: str, references: dict[str, object]) -> bool:
    """A line of nothing but pictures, tags and links to other places does not."""
    depth, tokens = 0, _PARSER.parseInline(_OPENS_A_LIST.sub("", line, count=1), references)[0].children or []
    for token in tokens:
        depth += token.nesting if token.type.startswith("link") else 0
        if not depth and _is_words(token):
            return True
    return False


def _is_words(token: Token) -> bool:
    return token.type in ("text", "code_inline") and bool(re.search(r"\w", token.content))
