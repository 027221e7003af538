"""What a cell means, in the spellings that people and spreadsheets use."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from monitor.errors import BadInput
from monitor.values import EDGE_TOLERANCE, truth, unit_number
from smlearn_base.words import Words, quoted

SCALES = (1, 10, 100)
YES = {"true", "t", "yes", "y", "correct", "right", "pass", "wahr", "vrai", "是", "对", "正确", "真"}
NO = {"false", "f", "no", "n", "incorrect", "wrong", "fail", "falsch", "faux", "否", "错", "错误", "假"}
NUMBER = re.compile(r"[+-]?(\d{1,30}[.,]?\d{0,60}|[.,]\d{1,60})(e[+-]?\d{1,3})?")
PLAIN_FRACTION = re.compile(r"0\.[0-9]+")
YEAR_LAST = re.compile(r"(\d{1,2})[./-](\d{1,2})[./-]\d{2}(\d{2})?\b")
# Both only match the years in which agents have worked, so neither can be taken for the other.
SPREADSHEET_DAYS = re.compile(r"[45]\d{4}([.,]\d+)?")
SPREADSHEET_DAY_ZERO = datetime(1899, 12, 30)
EPOCH_SECONDS = re.compile(r"(1\d{9})(\d{3}|\.\d+)?")


def confidence_of(cell: str, scale: int) -> float:
    if scale == 1 and PLAIN_FRACTION.fullmatch(cell):  # nearly every cell, and several times quicker
        return float(cell)
    text = _plain(cell)
    number = _number(text.removesuffix("%").strip())
    if number is None:
        return unit_number("confidence", cell)
    top = 100 if text.endswith("%") else scale
    if -EDGE_TOLERANCE <= number / top <= 1 + EDGE_TOLERANCE:
        return unit_number("confidence", float(number / top))
    if top < number <= max(SCALES):
        raise BadInput(
            Words(
                "confidence {value} is above {top}; if the column holds percentages or marks out of 10, "
                "set the scale (--scale 100 or --scale 10)",
                value=text,
                top=top,
            )
        )
    raise BadInput(Words("confidence {value} is not within 0 to {top}", value=quoted(cell), top=top))


def correct_of(cell: object) -> bool:
    text = _plain(cell)
    if text in YES or text in NO:
        return text in YES
    number = _number(text)
    return bool(number) if number in (0, 1) else truth("correct", cell)


def day_comes_first(cells: Iterable[object]) -> bool | None:
    """What a column's own dates show: 25/12/2025 can only be read one way. None when they do not settle it."""
    parts = [(int(found[1]), int(found[2])) for cell in cells if (found := YEAR_LAST.match(_plain(cell)))]
    day_first, month_first = any(first > 12 for first, _second in parts), any(second > 12 for _first, second in parts)
    return day_first if day_first != month_first else None


def time_of(cell: str, *, day_first: bool | None) -> datetime | None:
    """A time without an offset is local."""
    text = unicodedata.normalize("NFKC", cell).strip()
    if not text:
        return None
    if epoch := EPOCH_SECONDS.fullmatch(text):
        return datetime.fromtimestamp(int(epoch[1]), UTC).astimezone()
    if SPREADSHEET_DAYS.fullmatch(text):
        return (SPREADSHEET_DAY_ZERO + timedelta(days=float(text.replace(",", ".")))).astimezone()
    year_last = YEAR_LAST.match(text)
    if year_last and day_first is None and int(year_last[1]) != int(year_last[2]):
        raise BadInput(
            Words("the date {value} could be day or month first; write it as YYYY-MM-DD", value=quoted(text))
        )
    try:
        return _parse_time(text, day_first=bool(year_last and day_first)).astimezone()
    except (ValueError, ArithmeticError, OSError) as error:
        raise BadInput(Words("{value} is not a date; write it as YYYY-MM-DD", value=quoted(text))) from error


def _parse_time(text: str, *, day_first: bool) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        from dateutil.parser import parse

        text = re.sub("[年月]", "-", text[:60]).replace("日", " ")
        # dateutil fills in whatever is missing, so two defaults show whether the date was whole.
        moment, again = (parse(text, dayfirst=day_first, default=datetime(2000 + n, n, n)) for n in (1, 3))
        if moment != again:
            raise
    if not 1971 <= moment.year <= 2999:
        raise ValueError(moment.year)
    return moment


def _plain(cell: object) -> str:
    return unicodedata.normalize("NFKC", str(cell)).strip().casefold()


def _number(text: str) -> Decimal | None:
    # No value here reaches a thousand, so a comma can only be a decimal one.
    return Decimal(text.replace(",", ".")) if NUMBER.fullmatch(text) else None
