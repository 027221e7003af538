"""A mentor's list of questions, as pasted or saved: numbered, bulleted, one to a line, or a table."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from learning.workspace.documents import NoSuchTable, document_texts, readable_sheets, table_rows
from learning.workspace.markdown import COLOUR_CODES, lines_of, one_line
from learning.workspace.prose_blocks import Heading, Paragraph, Table, prose_blocks
from smlearn_base.errors import Refused

MOST_FILE_BYTES = 4 * 2**20  # a Word file may hold pictures
MOST_EXPANDED_BYTES = 8 * 2**20
MOST_LIST_CHARACTERS = 200_000
MOST_ITEM_CHARACTERS = 1000
MOST_ITEMS = 200
_COMMAND = re.compile(r"(?i)\A\s*(?:把这些问题学进去|learn these questions)\s*[:：]?")
_MARKER = re.compile(
    r"\s*(?:[-*+]\s+(?:\[[ xX]\]\s+)?|[•·●▪◦‣–—－]\s*|[①-⑳]\s*|[（(](?:\d{1,3}|[a-z一二三四五六七八九十])[)）]\s*"
    r"|\d{1,3}(?:\.\d{1,2})+\.\s+|\d{1,3}(?:[.．](?!\d)|[)）、\t])\s*|[Qq]\d{1,3}[:：]\s*|[a-z][.)]\s+|[一二三四五六七八九十]{1,3}、\s*)"
)
_CONDITION = re.compile(r"(?i)\b(?:for|when|if|before|after)\b|对于|针对|^对|^当|如果|若|遇到|凡是|时[:：]?$")
_TITLE = re.compile(r"(?i)question|list|mentor|notes|问题|提问|清单|导师")
_COLUMN_NAME = re.compile(
    r"(?i)(?:\w+\s)?(?:questions?|items?|rules?|instructions?|prompts?|checklist|text|content)"
    r"|\w{0,4}(?:问题|提问|清单|规则|内容|条目)"
)
_SENTENCE_ENDS = ("?", "？", ".", "。", "!", "！", ";", "；")
_H1 = -9
_COLUMNS = {
    "question": ("questions", "text", "item", "raw", "rule", "问题", "提问", "内容"),
    "condition": ("when", "context", "applies to", "sector", "条件", "适用条件", "适用范围", "板块"),
}


@dataclass
class _Line:
    depth: float  # headings lie above every item, and items by their indentation
    text: str
    heading: bool = False
    marked: bool = False


def mentor_file(content: bytes, name: str, *, encoding: str = "") -> tuple[list[str], str]:
    """The items of a text, Markdown, CSV, Word or Excel file, and its text."""
    if len(content) > MOST_FILE_BYTES:
        most = MOST_FILE_BYTES >> 20
        raise Refused("{name} is larger than {most} MB; split it", name=name, most=most)
    texts = document_texts(content, name, encoding=encoding, most_expanded=MOST_EXPANDED_BYTES)
    whole = "\n".join(texts)
    if len(texts) > 1:
        with suppress(NoSuchTable):
            return _checked(item for sheet in readable_sheets(texts, _table_items) for item in sheet), whole
    return mentor_items(whole, name=name), whole


def mentor_items(text: str, *, name: str = "") -> list[str]:
    """Each question, preceded by the headings that it stands under, since they may be its condition."""
    if len(text) > MOST_LIST_CHARACTERS:
        most = MOST_LIST_CHARACTERS
        raise Refused("the list is longer than {most} characters; split it", most=most)
    text = _COMMAND.sub("", COLOUR_CODES.sub("", text.removeprefix("\ufeff")))
    if not name.lower().endswith((".csv", ".tsv", ".xlsx")) and not _is_pasted_table(text):
        return _checked(_list_items(_outline(text)))
    try:
        return _checked(_table_items(text))
    except NoSuchTable:
        if not _has_one_column(text):
            raise
    cells = [_unquoted(line.strip()) for line in lines_of(text) if line.strip()]
    has_header = len(cells) > 1 and _COLUMN_NAME.fullmatch(cells[0])
    return _checked(_list_items(_outline("\n\n".join(cells[1:] if has_header else cells))))


def _checked(found: Iterable[str]) -> list[str]:
    items = list(dict.fromkeys(item for item in found if re.search(r"\w", item)))
    if len(items) > MOST_ITEMS:
        raise Refused("a list has at most {most_items} items; split it", most_items=MOST_ITEMS)
    for number, item in enumerate(items, 1):
        if len(item) > (most := MOST_ITEM_CHARACTERS):
            raise Refused("item {number} is over {most} characters", number=number, most=most)
    return items


def _list_items(lines: list[_Line]) -> Iterator[str]:
    above: list[_Line] = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        above = [outer for outer in above if outer.depth < line.depth]
        has_parts = following is not None and following.depth > line.depth
        if not line.heading and (not has_parts or line.text.endswith(("?", "？"))):
            yield _joined([outer.text for outer in above], line.text)
        if not _is_title(line, lines):
            above.append(line)


def _outline(text: str) -> list[_Line]:
    raw = [line for line in lines_of(text) if line.strip()]
    blocks = list(prose_blocks("\n".join(_split_run(raw)) if len(raw) == 1 else text))
    lines: list[_Line] = []
    unread: NoSuchTable | None = None
    for block in blocks:
        if isinstance(block, Heading):
            lines.append(_Line(_H1 + block.level - 1, _plain(block.text), heading=True))
        elif isinstance(block, Paragraph):
            lines += _paragraph_lines(block)
        else:
            try:
                lines += [_Line(0, item, marked=True) for item in _table_items(_separated(block))]
            except NoSuchTable as refusal:
                unread = refusal
    if unread and not any(line.marked for line in lines):
        raise unread
    return _without_introductions(lines)


def _paragraph_lines(paragraph: Paragraph) -> list[_Line]:
    """People also number lists in ways that Markdown does not know, and write one item to a line with no mark."""
    lines: list[_Line] = []
    for written in paragraph.lines:
        line = written.expandtabs(4) if written[:1] == "\t" else written
        words = _plain(line)
        if not re.search(r"\w", words):
            continue
        if marker := _MARKER.match(line.replace("**", "") if line.lstrip().startswith("**") else line):
            depth = -0.5 if "、" in marker[0] and not re.search(r"\d", marker[0]) else len(line) - len(line.lstrip())
            lines.append(_Line(depth, _plain(marker.string[marker.end() :]), marked=True))
        elif words.endswith((":", "：")) or re.fullmatch(r"\*\*[^?？]+\*\*|【.+】", line.strip()):
            lines.append(_Line(-1, words, heading=True))
        elif lines and _runs_on(lines[-1], line):
            lines[-1].text += f" {words}" if words[0].isascii() or lines[-1].text[-1:].isascii() else words
        else:
            lines.append(_Line(0, words))
    return lines


def _runs_on(last: _Line, line: str) -> bool:
    if not last.marked:
        return False
    return line[0].isspace() or line[0].islower() or not last.text.endswith(_SENTENCE_ENDS)


def _without_introductions(lines: list[_Line]) -> list[_Line]:
    """Among marked items, a plain line is no item unless it asks. Above a list it may be their condition."""
    if not any(line.marked for line in lines):
        return lines
    kept = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        if line.marked or line.heading or line.text.endswith(("?", "？")):
            kept.append(line)
        elif following and following.marked:
            if _CONDITION.match(line.text) or not line.text.endswith(_SENTENCE_ENDS):
                kept.append(_Line(-1, line.text, heading=True))
        elif kept and not kept[-1].heading:
            kept.append(line)  # an item whose mark was forgotten is worse lost than a remark offered
    return kept


def _plain(text: str) -> str:
    return one_line(text.replace("**", ""))


def _split_run(raw: list[str]) -> list[str]:
    """A list pasted into chat may come as one line: "1. … 2. … 3. …"."""
    rest = "".join(raw).strip()
    parts: list[str] = []
    if not re.match(r"1[.)）、]", rest):
        return raw
    while found := re.search(rf"(?<=[\s;；。?？]){len(parts) + 2}[.)）、](?!\d)", rest):
        parts.append(rest[: found.start()].rstrip(" ;；"))
        rest = rest[found.start() :]
    return [*parts, rest]


def _is_title(line: _Line, lines: list[_Line]) -> bool:
    """A heading that only names the whole list. In doubt it is kept, since a lost condition widens a rule."""
    if line is not lines[0] or not line.heading or _CONDITION.search(line.text):
        return False
    return bool(line.depth == _H1 or _TITLE.search(line.text)) and all(other.depth > line.depth for other in lines[1:])


def _joined(contexts: list[str], item: str) -> str:
    colon = ": " if item.isascii() else "："
    return colon.join([*(context.strip(":：,，【】 ") for context in contexts), item])


def _separated(table: Table) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(table.rows)
    return text.getvalue()


def _is_pasted_table(text: str) -> bool:
    """Cells copied from a spreadsheet have tabs between them, and a header names its column of questions."""
    lines = [line.strip() for line in lines_of(text) if line.strip()]
    tabbed = [line for line in lines if "\t" in line]
    if tabbed and 2 * len(tabbed) > len(lines) > 1 and not _MARKER.match(tabbed[0]):
        return True
    names = {"question", *_COLUMNS["question"]}
    return len(lines) > 1 and any(cell.strip('"').casefold() in names for cell in re.split("[,;\t]", lines[0]))


def _table_items(text: str) -> list[str]:
    return [
        _joined([_plain(row["condition"])] if row.get("condition") else [], _plain(row["question"]))
        for _, row in table_rows(text, wanted=_COLUMNS, required=("question",))
        if row["question"]
    ]


def _has_one_column(text: str) -> bool:
    """A comma that is followed by a space belongs to a sentence, not to the table."""
    return not re.search(r"[,;](?=\S)|\t", re.sub(r'"[^"]*"', "x", text))


def _unquoted(line: str) -> str:
    return line[1:-1].replace('""', '"') if len(line) > 1 and line[0] == line[-1] == '"' else line
