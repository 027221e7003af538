"""A mentor's list as a table: which column holds the questions, and which their conditions."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from learning.workspace.documents import NoSuchTable
from learning.workspace.markdown import lines_of, one_line
from learning.workspace.numbering import MARKER, marks_set_apart
from smlearn_base.errors import Refused
from smlearn_base.words import Words, quoted

Rows = Sequence[Sequence[str]]
Tell = Callable[[Words], object]
MOST_ROWS_ABOVE_HEADER = 50
MOST_COLUMNS = 26  # beyond these, a column is named by its heading alone

QUESTION_HEADING = re.compile(
    r"(?:(?:mentor'?s?|review|research|key|my|the) ?)?"
    r"(?:questions?|items?|rules?|instructions?|prompts?|checklist|text|content|raw)(?: ?(?:list|text))?"
    r"|(?:导师|调研|尽调|研究|访谈|路演|必问|必答|核心|关键|主要|常见|具体|检查|我|的)*"
    r"(?:问题|提问|清单|规则|内容|条目|提纲)(?:清单|列表|内容|描述|汇总)?"
)
_LIKELY_QUESTIONS = re.compile(r"(?:\w+ ){1,2}questions?|questions? to ask|\w{1,4}(?:问题|提问)")
_CONDITION_HEADING = re.compile(
    r"conditions?|when|context|applies ?to|scope|(?:sub ?)?(?:sectors?|industry|industries)"
    r"|(?:适用|所属|细分|一级|二级|申万|子)*(?:条件|范围|板块|行业|赛道|领域|场景|对象)(?:名称|分类)?|(?:公司|企业)类型"
)
_NUMBER_HEADING = re.compile(r"|no|n|id|number|序号|编号")
_NO_CONDITION = re.compile(r"(?i)\W*|all|any|general|n/?a|通用|全部|所有|不限|无|全行业|所有行业")
_DITTO = ("同上", "〃", "ditto")


class UnclearColumn(NoSuchTable):
    """The person has to say which column holds the questions."""


def rows_of(text: str) -> list[list[str]]:
    """By the separator that gives a header, or else by the one that most lines have."""
    read, faults = [], []
    # A comma that is followed by a space belongs to a sentence, unless a header says otherwise.
    unquoted = lines_of(re.sub(r'"[^"]*"', "x", text))
    for separator in "\t,;|":
        pattern = "\t" if separator == "\t" else rf"{re.escape(separator)}(?! )"
        lines = sum(bool(re.search(pattern, line)) for line in unquoted)
        rows, fault = _split(text, separator)
        width = 0 if (header := _header(rows)) is None else len(rows[header])
        if fault and width > 1:
            raise Refused(fault)
        if fault:
            faults.append(fault)
        elif width > 1 or lines or separator == "\t":
            read.append(((min(width, 2), lines), rows))
    if not read:
        raise Refused(faults[0])
    return max(read, key=lambda one: one[0])[1]


def _split(text: str, separator: str) -> tuple[list[list[str]], Words | None]:
    """The rows, up to one that cannot be read."""
    rows: list[list[str]] = []
    try:
        for row in csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True):
            rows.append([cell.strip() for cell in row])
    except csv.Error as error:
        number = len(rows) + 1
        return rows, Words(
            "row {row} cannot be read: check its quotes and its length ({cause})", row=number, cause=error
        )
    return rows, None


def has_header(rows: Rows) -> bool:
    return _header(rows) is not None


def lone_column(rows: Rows) -> list[str] | None:
    """The cells of a table that has words in one column only, without its title and header."""
    if any(len(_worded(row)) > 1 for row in rows):
        return None
    cells = [(place, row[place]) for row in rows for place in _worded(row)]
    last = max((place for place, _ in cells), default=0)
    is_stair = bool(cells) and cells[-1][0] == last  # a cell further left heads those after it
    texts = [
        f"{'#' * min(place + 2, 6)} {_unmarked(cell)}" if is_stair and place < last else cell for place, cell in cells
    ]
    headings = [number for number, cell in enumerate(texts[:2]) if QUESTION_HEADING.fullmatch(_plain(cell))]
    return texts[headings[-1] + 1 :] if headings and len(texts) > headings[-1] + 1 else texts


def table_items(rows: Rows, *, column: str, tell: Tell) -> Iterator[tuple[list[str], str]]:
    """Each question with its conditions. `column` is the person's choice, by its heading or letter."""
    top, asked = _questions_at(rows, column)
    header = [] if top is None else rows[top]
    body = [(number, row) for number, row in enumerate(rows, 1) if number > (top or 0) + bool(header) and row != header]
    filled = {place for _, row in body if len(_worded(row)) > 1 for place in _worded(row)} - {asked}
    if header:
        conditions = [place for place, cell in enumerate(header) if _CONDITION_HEADING.fullmatch(_plain(cell))]
    else:
        conditions = sorted(place for place in filled if place < asked)
    numbers = {place for place, cell in enumerate(header) if cell and _NUMBER_HEADING.fullmatch(_plain(cell))}
    if unread := sorted(filled - {*conditions, *numbers}):
        names = Words.listed(
            quoted(_cell(header, place)) if _cell(header, place) else _letter(place) for place in unread
        )
        tell(
            Words(
                "These columns were not read: {names}. A column headed “Sector” or “Condition” would be.", names=names
            )
        )

    section: list[str] = []
    above: dict[int, str] = {}
    blank = []
    for number, row in body:
        if header and any(row[len(header) :]):
            raise Refused(
                "row {row} has more cells than the header: put quotes around a value that holds a comma", row=number
            )
        question = _cell(row, asked)
        if not question or question.endswith((":", "：")):
            if len(worded := _worded(row)) == 1 and (worded[0] <= asked or worded[0] in conditions):
                section = [_unmarked(row[worded[0]])]
            continue
        own = {
            place: above.get(place, "") if _cell(row, place) in _DITTO else _cell(row, place) for place in conditions
        }
        if not any(own.values()) and not section and above:
            blank.append(number)
        above |= {place: cell for place, cell in own.items() if cell}
        named = [one_line(cell) for cell in (*section, *own.values()) if not _NO_CONDITION.fullmatch(cell)]
        yield from ((list(dict.fromkeys(named)), part) for part in _questions_in(question))
    if blank:
        tell(
            Words(
                "These rows name no sector or condition, so their questions hold everywhere: {rows}. If they share "
                "the one above, reject them, fill in the cells and teach the list again.",
                rows=Words.listed(map(str, blank)),
            )
        )


def _questions_at(rows: Rows, column: str) -> tuple[int | None, int]:
    """The header's row, if there is one, and the column."""
    top = _header(rows)
    if column:
        for number, row in enumerate(rows[: MOST_ROWS_ABOVE_HEADER + 1]):
            with suppress(ValueError):
                return number, [cell and _plain(cell) for cell in row].index(_plain(column))
        place = ord(column.upper()[0]) - ord("A") if len(column) == 1 else -1
        if 0 <= place < MOST_COLUMNS and any(_cell(row, place) for row in rows):
            return _header(rows, needs_questions=False), place
    elif top is not None and len(places := _question_columns(rows[top])) == 1:
        return top, places[0]
    fullest = max(rows[: MOST_ROWS_ABOVE_HEADER + 1], key=lambda row: len(_worded(row)))
    columns = Words.listed(f"{_letter(place)} {quoted(fullest[place], 30)}" for place in _worded(fullest))
    raise UnclearColumn("it is not clear which column holds the questions: {columns}", columns=columns)


def _header(rows: Rows, *, needs_questions: bool = True) -> int | None:
    """The row with the most known headings. Above rows of several cells, a lone one is a title."""
    top = rows[: MOST_ROWS_ABOVE_HEADER + 1]
    is_wide = any(len(_worded(row)) > 1 for row in top)
    found, fuller_rows = [], 0
    for number, row in enumerate(top):
        names = [_plain(cell) for cell in row if cell]
        others = sum(bool(_CONDITION_HEADING.fullmatch(name) or _NUMBER_HEADING.fullmatch(name)) for name in names)
        asks = bool(_question_columns(row))
        # Further down, a cell that reads like a heading is an item, unless other headings stand beside it.
        could_head = others or (not fuller_rows and not any(cell.isdecimal() for cell in row))
        if (
            (asks if needs_questions else asks or others)
            and could_head
            and (len(names) > 1 or (not is_wide and number < 3))
        ):
            found.append((asks + others, -number))
        fuller_rows += len(names) > 1
    return -max(found)[1] if found else None


def _question_columns(row: Sequence[str]) -> list[int]:
    names = [_plain(cell) for cell in row]
    exact = [place for place, name in enumerate(names) if QUESTION_HEADING.fullmatch(name)]
    asking = [place for place in exact if re.search("question|问题|提问", names[place])]
    if not exact and len(_worded(row)) > 1:
        return [place for place, name in enumerate(names) if _LIKELY_QUESTIONS.fullmatch(name)]
    return asking or exact


def _questions_in(cell: str) -> list[str]:
    """One cell may hold a numbered list."""
    lines = marks_set_apart([line for line in lines_of(cell) if line.strip()])
    if all(MARKER.match(line) or line.endswith(("?", "？")) for line in lines):
        return [_unmarked(line) for line in lines]
    return [_unmarked(cell)]


def _unmarked(cell: str) -> str:
    return one_line(cell[marker.end() :] if (marker := MARKER.match(cell)) else cell).replace("**", "")


def _worded(row: Sequence[str]) -> list[int]:
    """The cells that hold more than a number or a date."""
    return [
        place for place, cell in enumerate(row) if re.search(r"[^\W\d_]", cell) and not re.fullmatch(r"[Qq]\d+", cell)
    ]


def _plain(heading: str) -> str:
    if heading.rstrip().endswith(("?", "？")):
        return "?"
    return " ".join(re.sub(r"[（(].*[)）]|[^\w\s']|_", "", heading[:100].casefold()).split())


def _cell(row: Sequence[str], place: int) -> str:
    return row[place] if place < len(row) else ""


def _letter(place: int) -> str:
    return chr(ord("A") + place) if place < MOST_COLUMNS else str(place + 1)
