"""Keeps a message, and the quotation taken from it, to what the person sent."""

from itertools import groupby

from learning.capture.exclusions import own_words
from learning.capture.failures import failure_lines, shows_failure
from learning.judges.wording import READ_CHARACTERS, wording_of

WHOLE_UP_TO = 600  # characters of a message that is shown as it is
PASTED_LINES = 4
PASTED_LINE_CHARACTERS = 200
LEFT_OUT = "[…]"
FROM_THE_MESSAGE = 0.3  # the least share of a quotation's terms; the others may stand for its pronouns
FROM_NOWHERE = 0.25  # the most


def condensed(text: str) -> str:
    """All that the person wrote, and of each long paste its opening and the lines that show a failure."""
    if len(text) <= WHOLE_UP_TO:
        return text
    own = {line.strip() for line in own_words(text).splitlines()}
    kept: list[str] = []
    for is_own, run in groupby(filter(str.strip, text.splitlines()), key=lambda line: line.strip() in own):
        lines = list(run)
        kept += lines if is_own else _digest(lines)
    return "\n".join(kept)


def _digest(lines: list[str]) -> list[str]:
    if not (failing := [place for place, line in enumerate(lines) if shows_failure(line)]):
        return lines  # prose that somebody else wrote, whose point may be anywhere
    places = {0, 1, *failing[:PASTED_LINES], failing[-1], len(lines) - 1}
    shown = (line[:PASTED_LINE_CHARACTERS] if place in places else LEFT_OUT for place, line in enumerate(lines))
    return [line for line, _ in groupby(shown)]


def is_quoted_from(quotation: str, text: str, surroundings: str) -> bool:
    """Whether a judge copied it from the message, taking from the `surroundings` only what pronouns stood for."""
    if " ".join(quotation.split()) in " ".join(text.split()):
        return bool(quotation)
    quoted, said = wording_of(quotation).terms, _terms(text)
    foreign = quoted - said - _terms(surroundings)
    # Chinese terms are pairs of characters, and each join of two copied parts makes a new pair.
    foreign = frozenset(term for term in foreign if term.isascii() or not set(term) <= set(text + surroundings))
    return len(quoted & said) >= FROM_THE_MESSAGE * len(quoted) > 0 and len(foreign) <= FROM_NOWHERE * len(quoted)


def _terms(text: str) -> frozenset[str]:
    step = READ_CHARACTERS // 2
    return frozenset().union(
        *(wording_of(text[start : start + READ_CHARACTERS]).terms for start in range(0, len(text), step))
    )


def key_words(text: str) -> str:
    """What stands as the quotation when the judge gives none: the person's words, or the failure that they pasted."""
    return own_words(text) or next(iter(failure_lines(text)), "")
