"""The checks that every way into the monitor shares."""

import json
import unicodedata
from collections import Counter
from numbers import Real
from typing import Any

from monitor.errors import BadInput
from smlearn_base.words import Words, quoted

DEFAULT_DOMAIN = "general"
LEARNER_DOMAIN = "smlearn"
MOST_DOMAIN_CHARACTERS = 80
# Binary arithmetic leaves 0.3 or 1 a hair off, which could put it across a bin's edge or out of range.
EDGE_TOLERANCE = 1e-9


def unit_number(name: str, value: Any) -> float:
    # NaN fails every comparison.
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if is_number and -EDGE_TOLERANCE <= value <= 1 + EDGE_TOLERANCE:
        return min(1.0, max(0.0, float(value)))
    raise BadInput(Words("{name} must be a number from 0 to 1, not {value}", name=name, value=quoted(value)))


def truth(name: str, value: object) -> bool:
    if value in (0, 1):
        return bool(value)
    raise BadInput(Words("{name} must be true or false, not {value}", name=name, value=quoted(value)))


def domain_name(value: object) -> str:
    """Spacing aside, a name is kept as given."""
    if value is None:
        return DEFAULT_DOMAIN
    if isinstance(value, str):
        name = " ".join(unicodedata.normalize("NFC", value).split())
        if len(name) <= MOST_DOMAIN_CHARACTERS and name.isprintable():
            return name or DEFAULT_DOMAIN
    raise BadInput(
        Words(
            "domain must be printable text of at most {most} characters, not {value}",
            most=MOST_DOMAIN_CHARACTERS,
            value=quoted(value),
        )
    )


def domain_key(name: str) -> str:
    """Agents do not keep to one letter case, and a domain spelled two ways would be tuned by half its evidence."""
    return unicodedata.normalize("NFKC", name).casefold()


def parse_json(text: str | bytes) -> object:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except BadInput:
        raise
    except RecursionError as error:
        raise BadInput(Words("the JSON is nested too deeply")) from error
    except ValueError as error:
        raise BadInput(Words("this is not valid JSON: {cause}", cause=error)) from error


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        repeated = Counter(key for key, _value in pairs).most_common(1)[0][0]
        raise BadInput(Words("the key {key} is given twice", key=quoted(repeated)))
    return fields
