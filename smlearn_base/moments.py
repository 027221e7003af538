"""Dates as ledgers, spreadsheets and Markdown files spell them. An ambiguous one is refused, not guessed."""

import re
import unicodedata
import warnings
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from smlearn_base.errors import Refused

_YEARS = range(1971, 2200)
_MOST_CHARACTERS = 64
_YEAR_LAST = re.compile(r"\s*(\d{1,2})[./-](\d{1,2})[./-]\d{2,4}\b")
# Both only match the years in which agents have worked, so neither can be taken for the other.
_SPREADSHEET_DAYS = re.compile(r"[45]\d{4}([.,]\d+)?")
_EPOCH_SECONDS = re.compile(r"(1\d{9})(\d{3}|\.\d+)?")
_SPREADSHEET_DAY_ZERO = datetime(1899, 12, 30)
_CHINESE_DATE = re.compile(r"(\d{4})\s*年\s*(\d{1,2})\s*月\s*(\d{1,2})\s*日?")


def read_moment(text: str, *, day_first: bool | None = None) -> datetime:
    """The time, with an offset only if it was written with one."""
    text = _plain(text)
    if epoch := _EPOCH_SECONDS.fullmatch(text):
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    if _SPREADSHEET_DAYS.fullmatch(text):
        return _SPREADSHEET_DAY_ZERO + timedelta(days=float(text.replace(",", ".")))
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _spelled(text, day_first)
    if moment.year not in _YEARS:
        raise _no_date(text)
    return moment


def puts_day_first(column: Iterable[str]) -> bool | None:
    """What dates such as 25/12/2026 show about the rest of their column, if they agree."""
    pairs = [(int(found[1]), int(found[2])) for text in column if (found := _YEAR_LAST.match(_plain(text)))]
    day_first, month_first = any(first > 12 for first, _ in pairs), any(second > 12 for _, second in pairs)
    return day_first if day_first != month_first else None


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()


def _spelled(text: str, day_first: bool | None) -> datetime:
    if len(text) > _MOST_CHARACTERS or not re.search(r"\d", text):
        raise _no_date(text)
    from dateutil import parser

    plain = _CHINESE_DATE.sub(r"\1-\2-\3 ", text)
    found = _YEAR_LAST.match(plain)
    if found and day_first is None and int(found[1]) != int(found[2]) and max(int(found[1]), int(found[2])) <= 12:
        raise Refused("{text!r} could put the day or the month first; write it as YYYY-MM-DD", text=text)
    try:
        with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
            # Two defaults that give two results reveal a date with a part missing.
            first, second = (
                parser.parse(plain, dayfirst=bool(found and day_first), default=default)
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
            )
        if first == second:
            return datetime.fromisoformat(first.isoformat())
    except (ValueError, ArithmeticError, parser.UnknownTimezoneWarning) as error:
        raise _no_date(text) from error
    raise _no_date(text)


def _no_date(text: str) -> Refused:
    shown = text[:_MOST_CHARACTERS]
    return Refused("{shown!r} is not a date such as 2026-09-01T10:05", shown=shown)
