"""Read outcomes from CSV, TSV, JSON or JSON Lines. One bad row refuses the file, since leaving it out would bias."""

import functools
import io
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import islice
from pathlib import PurePath
from typing import IO, NamedTuple

from monitor import cells
from monitor.errors import BadInput
from monitor.tables import match_columns, read_table
from monitor.values import DEFAULT_DOMAIN, EDGE_TOLERANCE, domain_key, domain_name, parse_json
from smlearn_base.moments import puts_day_first
from smlearn_base.words import Words, quoted

MOST_BYTES = 50_000_000
MOST_ROWS = 2_000_000
# An import holds SQLite's only write lock, which others wait for.
MOST_IMPORTED_ROWS = 50_000
PERCENT_HEADINGS = ("confidence %", "confidence pct", "confidence percent", "confidence 0-100", "置信度 %")
COLUMNS = {
    "confidence": ("stated confidence", "conf", "probability", "prob", "置信度", *PERCENT_HEADINGS),
    "percent": PERCENT_HEADINGS,
    "correct": ("is correct", "correctness", "outcome", "success", "正确", "是否正确"),
    "domain": ("领域",),
    "date": ("at", "ts", "timestamp", "datetime", "日期"),
    "id": ("row id", "task id", "question id", "item id", "case id", "decision id", "uuid", "编号"),
}
REQUIRED = ("confidence", "correct")
Row = tuple[int, Mapping[str, object]]


class Outcome(NamedTuple):
    confidence: float
    correct: bool
    domain: str
    at: datetime | None = None
    id: str = ""


def read_outcomes(
    file: IO[bytes], *, name: str = "", scale: int = 1, domain: str = DEFAULT_DOMAIN, most_rows: int = MOST_ROWS
) -> list[Outcome]:
    """`scale` is the number that stands for certainty, and `domain` is for rows that name none."""
    text = _text_of(file)
    rows = list(islice(_json_rows(text) if _is_json(text, name) else _table_rows(text), most_rows + 1))
    if not rows:
        raise BadInput(Words("there are no rows"))
    if len(rows) > most_rows:
        raise BadInput(Words("there are more than {most} rows; split the file", most=f"{most_rows:,}"))
    day_first = puts_day_first({str(fields["date"]) for _row, fields in rows if "date" in fields})

    first_spellings: dict[str, str] = {}

    @functools.cache
    def spelled(cell: str) -> str:
        return first_spellings.setdefault(domain_key(domain_name(cell)), domain_name(cell))

    # Stated confidences take few values, so most cells have been seen before.
    confidence_of, correct_of = functools.cache(cells.confidence_of), functools.cache(cells.correct_of)
    time_of = functools.cache(functools.partial(cells.time_of, day_first=day_first))
    outcomes = []
    for row, fields in rows:
        try:
            outcome = Outcome(
                confidence_of(str(fields["confidence"]), _scale_of(fields, scale)),
                correct_of(str(fields["correct"])),
                spelled(str(fields.get("domain") or domain)),
                time_of(str(fields.get("date") or "")),
                str(fields.get("id", "")),
            )
        except BadInput as error:
            raise error.in_row(row) from error
        outcomes.append(outcome)
    _question_scale(rows, outcomes, scale)
    return outcomes


def _question_scale(rows: Sequence[Row], outcomes: Sequence[Outcome], scale: int) -> None:
    """Numbers from 0 to 1 are valid on any scale, but on a larger one they would give a meaningless ECE."""
    top = _scale_of(rows[0][1], scale)
    if top == 1 or not 0 < max(outcome.confidence for outcome in outcomes) * top <= 1 + EDGE_TOLERANCE:
        return
    if not any("%" in str(fields["confidence"]) for _row, fields in rows):
        raise BadInput(
            Words(
                "no confidence is above 1, though the scale or the heading says 0 to {top}; choose the scale "
                "0 to 1 and the heading confidence, or, if they really are this low, write them as 0.9%",
                top=top,
            )
        )


def _is_json(text: str, name: str) -> bool:
    suffix = PurePath(name).suffix.lower()
    if suffix in (".json", ".jsonl", ".ndjson"):
        return bool(text.strip())
    return suffix not in (".csv", ".tsv") and text.lstrip().startswith(("[", "{"))


def _scale_of(fields: Mapping[str, object], scale: int) -> int:
    return 100 if fields.get("percent") == fields["confidence"] else scale


def _text_of(file: IO[bytes]) -> str:
    content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise BadInput(Words("it is larger than {most} MB", most=MOST_BYTES // 1_000_000))
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput(Words("it is not UTF-8 text; save it as UTF-8")) from error


def _table_rows(text: str) -> Iterator[Row]:
    return read_table(text, wanted=COLUMNS, required=REQUIRED)


def _json_rows(text: str) -> Iterator[Row]:
    columns_of = functools.cache(lambda keys: match_columns(keys, COLUMNS))
    for row, item in _json_items(text):
        if isinstance(item, list) and len(item) == 2:
            item = dict(zip(REQUIRED, item, strict=True))
        if not isinstance(item, dict):
            raise BadInput(Words("expected [confidence, correct], not {value}", value=quoted(item))).in_row(row)
        values = list(item.values())
        fields = {name: values[position] for name, position in columns_of(tuple(item)).items()}
        for name in REQUIRED:
            if fields.get(name) is None:
                raise BadInput(Words("{name} is missing", name=name)).in_row(row)
        if isinstance(fields.get("domain"), dict | list):
            raise BadInput(Words("domain must be text")).in_row(row)
        yield row, fields


def _json_items(text: str) -> Iterator[tuple[int, object]]:
    lines = [(row, line) for row, line in enumerate(io.StringIO(text, newline=None), 1) if line.strip()]
    if len(lines) > 1 and _is_whole_json(lines[0][1]):
        for row, line in lines:
            try:
                yield row, parse_json(line)
            except BadInput as error:
                raise error.in_row(row) from error
        return
    whole = parse_json(text)
    if isinstance(whole, dict) and not match_columns(whole, COLUMNS).keys() & REQUIRED:
        # An export often wraps its rows: {"results": [...]}.
        lists = [value for value in whole.values() if isinstance(value, list)]
        whole = lists[0] if len(lists) == 1 else whole
    yield from enumerate(whole if isinstance(whole, list) else [whole], 1)


def _is_whole_json(line: str) -> bool:
    try:
        parse_json(line)
    except BadInput:
        return False
    return True
