"""What a cell means, in the spellings that people and spreadsheets use."""

import re
import unicodedata
from datetime import datetime
from decimal import Decimal

from monitor.errors import BadInput
from monitor.values import EDGE_TOLERANCE, truth, unit_number
from smlearn_base.errors import Refused
from smlearn_base.moments import read_moment
from smlearn_base.words import Words, quoted

SCALES = (1, 10, 100)
YES = {"true", "t", "yes", "y", "correct", "right", "pass", "wahr", "vrai", "是", "对", "正确", "真"}
NO = {"false", "f", "no", "n", "incorrect", "wrong", "fail", "falsch", "faux", "否", "错", "错误", "假"}
NUMBER = re.compile(r"[+-]?(\d{1,30}[.,]?\d{0,60}|[.,]\d{1,60})(e[+-]?\d{1,3})?")
PLAIN_FRACTION = re.compile(r"0\.[0-9]+")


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


def time_of(cell: str, *, day_first: bool | None) -> datetime | None:
    """A time without an offset is local."""
    try:
        return read_moment(cell, day_first=day_first).astimezone() if cell.strip() else None
    except Refused as refusal:
        raise BadInput(refusal.words) from refusal


def _plain(cell: object) -> str:
    return unicodedata.normalize("NFKC", str(cell)).strip().casefold()


def _number(text: str) -> Decimal | None:
    # No value here reaches a thousand, so a comma can only be a decimal one.
    return Decimal(text.replace(",", ".")) if NUMBER.fullmatch(text) else None
