"""A mentor's list of questions, as pasted or saved: numbered, bulleted, one to a line, or a table."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from learning.workspace.documents import NoSuchTable, document_parts
from learning.workspace.markdown import COLOUR_CODES, lines_of, one_line
from learning.workspace.mentor_tables import QUESTION_HEADING, Rows, Tell, has_header, lone_column, rows_of, table_items
from learning.workspace.numbering import MARKER, depth_of, marks_set_apart, number_of, runs_split
from learning.workspace.prose_blocks import Heading, Paragraph, prose_blocks
from smlearn_base.errors import Refused
from smlearn_base.words import Words, about, quoted

MOST_FILE_BYTES = 4 * 2**20  # a Word file may hold pictures
MOST_EXPANDED_BYTES = 8 * 2**20
MOST_LIST_CHARACTERS = 200_000
MOST_ITEM_CHARACTERS = 1000
MOST_ITEMS = 200
_COMMAND = re.compile(r"(?i)\A\s*(?:把这些问题学进去|learn these questions)\s*[:：]?")
_CONDITION = re.compile(r"(?i)\b(?:for|when|if|before|after)\b|对于|针对|^对|^当|如果|若|遇到|凡是|时[:：]?$")
_TITLE = re.compile(r"(?i)question|list|mentor|notes|问题|提问|清单|导师")
_HAN = re.compile("[一-鿿]")
_UNNAMED_SHEET = re.compile(r"(?i)(?:sheet|table|tabelle|feuil|工作表)\s*\d*")
_FULL_CHINESE_LINE = 25  # characters; a shorter line was not ended by the edge of a page
_SENTENCE_ENDS = ("?", "？", ".", "。", "!", "！", ";", "；")
_H1 = -9


@dataclass
class _Line:
    depth: float  # headings lie above every item, and items by their indentation
    text: str
    heading: bool = False
    marked: bool = False
    number: int = 0


def _unsaid(note: Words) -> None:
    pass


def mentor_file(
    content: bytes, name: str, *, encoding: str = "", column: str = "", tell: Tell = _unsaid
) -> tuple[list[str], str]:
    """The items of a text, Markdown, CSV, Word or Excel file, and its text. `tell` hears what was left out."""
    if len(content) > MOST_FILE_BYTES:
        most = MOST_FILE_BYTES >> 20
        raise Refused("{name} is larger than {most} MB; split it", name=name, most=most)
    sheets = document_parts(content, name, encoding=encoding, most_expanded=MOST_EXPANDED_BYTES)
    whole = "\n".join(sheets.values())
    if len(sheets) == 1:
        return mentor_items(whole, name=name, column=column, tell=tell), whole
    _require_short(whole)
    return _checked(_workbook_items(sheets, column, tell)), whole


def mentor_items(text: str, *, name: str = "", column: str = "", tell: Tell = _unsaid) -> list[str]:
    """Each question, preceded by the headings that it stands under, since they may be its condition."""
    _require_short(text)
    text = _COMMAND.sub("", COLOUR_CODES.sub("", text.removeprefix("\ufeff")))
    if name.lower().endswith((".csv", ".tsv", ".xlsx")) or _is_pasted_table(text):
        return _checked(_table_items(rows_of(text), column, tell))
    first, _, rest = text.strip().partition("\n")
    has_title = rest and QUESTION_HEADING.fullmatch(first.strip().casefold()) and not re.match(r"\s*[-=]{3}", rest)
    return _checked(_list_items(_outline(rest if has_title else text, column, tell)))


def _require_short(text: str) -> None:
    if len(text) > MOST_LIST_CHARACTERS:
        raise Refused("the list is longer than {most} characters; split it", most=MOST_LIST_CHARACTERS)


def _workbook_items(sheets: dict[str, str], column: str, tell: Tell) -> Iterator[str]:
    """Beside sheets with a header, one without holds notes. Of several lists, each stands under its sheet's name."""
    tables = {title: rows_of(text) for title, text in sheets.items()}
    lists = [title for title, rows in tables.items() if has_header(rows) and not column] or list(tables)
    for title, rows in tables.items():
        if title not in lists:
            tell(Words("The sheet {title} was not read, since no column is headed “Question”.", title=quoted(title)))
            continue
        named = len(lists) > 1 and not _UNNAMED_SHEET.fullmatch(title) and not QUESTION_HEADING.fullmatch(title.lower())
        notes: list[Words] = []
        for item in _table_items(rows, column, notes.append):
            yield _joined([title], item) if named and not item.startswith(title) else item
        for note in notes:
            tell(about(title, note))


def _table_items(rows: Rows, column: str, tell: Tell) -> list[str]:
    if (cells := lone_column(rows)) is not None:
        return list(_list_items(_outline("\n\n".join(cells), column, tell)))
    return [_joined(conditions, question) for conditions, question in table_items(rows, column=column, tell=tell)]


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


def _outline(text: str, column: str, tell: Tell) -> list[_Line]:
    written = list(runs_split(lines_of(text)))
    blocks = list(prose_blocks("\n".join(marks_set_apart(written))))
    lines: list[_Line] = []
    unread: NoSuchTable | None = None
    for block in blocks:
        if isinstance(block, Heading):
            lines.append(_Line(_H1 + block.level - 1, _plain(block.text), heading=True))
        elif isinstance(block, Paragraph):
            lines += _paragraph_lines(block)
        else:
            try:
                lines += [_Line(0, item, marked=True) for item in _table_items(block.rows, column, tell)]
            except NoSuchTable as refusal:
                unread = refusal
    if unread and not any(line.marked for line in lines):
        raise unread
    if unread:
        tell(Words("A table was left out: {cause}.", cause=unread.words))
    for last, line in pairwise(lines):
        # "(3)" after "2." goes on with the list in another style. Parts of item 2 would begin at (1).
        if last.number and line.number == last.number + 1 and 0 < line.depth - last.depth < 1:
            line.depth = last.depth
    return _without_introductions(lines)


def _paragraph_lines(paragraph: Paragraph) -> list[_Line]:
    """People also number lists in ways that Markdown does not know, and write one item to a line with no mark."""
    lines: list[_Line] = []
    for written, following in zip(paragraph.lines, [*paragraph.lines[1:], ""], strict=False):
        line = written.expandtabs(4) if written[:1] == "\t" else written
        words = _plain(line)
        if not re.search(r"\w", words):
            continue
        if marker := MARKER.match(line.replace("**", "") if line.lstrip().startswith("**") else line):
            text = _plain(marker.string[marker.end() :])
            lines.append(_Line(depth_of(marker), text, marked=True, number=number_of(marker)))
        elif words.endswith((":", "：")) or re.fullmatch(r"\*\*[^?？]+\*\*|【.+】", line.strip()):
            lines.append(_Line(-1, words, heading=True))
        elif lines and _runs_on(lines[-1], line, following):
            lines[-1].text += words if _HAN.match(words) and not lines[-1].text[-1:].isascii() else f" {words}"
        else:
            lines.append(_Line(0, words))
    return lines


def _runs_on(last: _Line, line: str, following: str) -> bool:
    if not last.marked:
        return False
    if line[0].isspace() or line[0].islower():
        return True
    if last.text.endswith(_SENTENCE_ENDS) or re.match(r"[（(]?1[.．)）、](?!\d)|①", following):  # it heads a new list
        return False
    return not _HAN.search(last.text) or len(last.text) >= _FULL_CHINESE_LINE or last.text.endswith(("，", "、"))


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


def _is_title(line: _Line, lines: list[_Line]) -> bool:
    """A heading that only names the whole list. In doubt it is kept, since a lost condition widens a rule."""
    if line is not lines[0] or not line.heading or _CONDITION.search(line.text):
        return False
    return bool(line.depth == _H1 or _TITLE.search(line.text)) and all(other.depth > line.depth for other in lines[1:])


def _joined(contexts: list[str], item: str) -> str:
    colon = "：" if _HAN.search(item) else ": "
    return colon.join([*(context.strip(":：,，【】 ") for context in contexts), item])


def _is_pasted_table(text: str) -> bool:
    """Cells copied from a spreadsheet have tabs between them, and a header names its column of questions."""
    lines = [line.strip() for line in lines_of(text) if line.strip()]
    tabbed = [line for line in lines if "\t" in line]
    if tabbed and 2 * len(tabbed) > len(lines) > 1 and not (MARKER.match(tabbed[0]) and tabbed[0].count("\t") == 1):
        return True
    cells = re.split("[,;\t]", lines[0]) if len(lines) > 1 else []
    return len(cells) > 1 and any(QUESTION_HEADING.fullmatch(cell.strip('"').casefold()) for cell in cells)
