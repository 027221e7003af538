"""A mentor's list of questions, as pasted or saved: numbered, bulleted, one to a line, or a table."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

from learning.errors import Refused
from learning.workspace.markdown import cells, is_table_rule, lines_of, one_line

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


def mentor_items(text: str, *, name: str = "") -> list[str]:
    """Each question, preceded by the headings that it stands under, since they may be its condition."""
    if len(text) > MOST_LIST_CHARACTERS:
        most = MOST_LIST_CHARACTERS
        raise Refused(f"the list is longer than {most} characters; split it", f"清单超过 {most} 个字符，请拆分")
    text = _COMMAND.sub("", text.removeprefix("\ufeff"))
    if name.lower().endswith((".csv", ".tsv")):
        found = _table_items(text)
    elif (rows := _markdown_table(text)) is not None:
        found = _table_items(rows)
    else:
        found = _list_items(text)
    items = list(dict.fromkeys(item for item in found if re.search(r"\w", item)))
    if len(items) > MOST_ITEMS:
        raise Refused(f"a list has at most {MOST_ITEMS} items; split it", f"清单最多 {MOST_ITEMS} 条，请拆分")
    for number, item in enumerate(items, 1):
        if len(item) > (most := MOST_ITEM_CHARACTERS):
            raise Refused(f"item {number} is over {most} characters", f"第 {number} 条超过 {most} 字")
    return items


def _list_items(text: str) -> Iterator[str]:
    lines = _outline(text)
    above: list[_Line] = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        above = [outer for outer in above if outer.depth < line.depth]
        has_parts = following is not None and following.depth > line.depth
        if not line.heading and (not has_parts or line.text.endswith(("?", "？"))):
            yield _joined([outer.text for outer in above], line.text)
        if not _is_title(line, lines):
            above.append(line)


def _outline(text: str) -> list[_Line]:
    raw = [line.expandtabs(4) if line[:1] == "\t" else line for line in lines_of(text)]
    raw = _split_run(raw) if sum(bool(line.strip()) for line in raw) == 1 else raw
    marked = any(_MARKER.match(line) for line in raw)
    lines: list[_Line] = []
    for number, line in enumerate(raw):
        if not re.search(r"\w", line):
            continue
        words = one_line(line.replace("**", ""))
        marker = _MARKER.match(line.replace("**", "") if line.lstrip().startswith("**") else line)
        follows_item = bool(lines and raw[number - 1].strip() and not lines[-1].heading)
        if hashes := re.match(r"\s*(#{1,6})\s", line):
            lines.append(_Line(_H1 + len(hashes[1]) - 1, words.strip("# "), heading=True))
        elif marker:
            depth = -0.5 if "、" in marker[0] and not re.search(r"\d", marker[0]) else len(line) - len(line.lstrip())
            lines.append(_Line(depth, one_line(marker.string[marker.end() :].replace("**", ""))))
        elif (
            words.endswith((":", "：")) or _is_underlined(raw, number) or re.fullmatch(r"\*\*[^?？]+\*\*|【.+】", line)
        ):
            lines.append(_Line(-1, words, heading=True))
        elif marked and follows_item and (line[0].isspace() or line[0].islower()):
            lines[-1].text += f" {words}"
        elif marked and not words.endswith(("?", "？")) and _list_follows(raw, number):
            lines.append(_Line(-1, words, heading=True))
        else:
            lines.append(_Line(0, words))
    return lines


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


def _is_underlined(raw: list[str], number: int) -> bool:
    return bool(re.fullmatch(r"={3,}|-{3,}", "".join(raw[number + 1 : number + 2]).strip()))


def _list_follows(raw: list[str], number: int) -> bool:
    following = (raw[later] for later in range(number + 1, len(raw)) if raw[later].strip())
    return bool(_MARKER.match(next(following, "")))


def _is_title(line: _Line, lines: list[_Line]) -> bool:
    """A heading that only names the whole list. In doubt it is kept, since a lost condition widens a rule."""
    if line is not lines[0] or not line.heading or _CONDITION.search(line.text):
        return False
    return bool(line.depth == _H1 or _TITLE.search(line.text)) and all(other.depth > line.depth for other in lines[1:])


def _joined(contexts: list[str], item: str) -> str:
    colon = ": " if item.isascii() else "："
    return colon.join([*(context.strip(":：,，【】 ") for context in contexts), item])


def _markdown_table(text: str) -> str | None:
    """The table as tab-separated text, when the list is one."""
    lines = lines_of(text)
    if not any(map(is_table_rule, lines)) or any(_MARKER.match(line) for line in lines):
        return None
    table = io.StringIO()
    csv.writer(table, delimiter="\t").writerows(cells(line) for line in lines if not is_table_rule(line))
    return table.getvalue()


def _table_items(text: str) -> Iterator[str]:
    from monitor.errors import BadInput
    from monitor.tables import read_table

    try:
        rows = [row for _, row in read_table(text, wanted=_COLUMNS, required=("question",))]
    except BadInput as error:
        if not _has_one_column(text):
            raise Refused(str(error), error.zh) from error
        yield from _list_items("\n".join(map(_unquoted, lines_of(text))))
        return
    for row in rows:
        if row["question"]:
            yield _joined([one_line(row["condition"])] if row.get("condition") else [], one_line(row["question"]))


def _has_one_column(text: str) -> bool:
    """A comma that is followed by a space belongs to a sentence, not to the table."""
    return not re.search(r"[,;](?=\S)|\t", re.sub(r'"[^"]*"', "x", text))


def _unquoted(line: str) -> str:
    return line[1:-1].replace('""', '"') if len(line) > 1 and line[0] == line[-1] == '"' else line
