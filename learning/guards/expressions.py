"""A guard's regular expression. RE2 takes time in proportion to the text, so no expression can hang a hook."""

from functools import lru_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from re import Pattern

MOST_LINES = 200


@lru_cache(maxsize=256)
def compiled(expression: str) -> "Pattern[bytes]":
    """`^` and `$` stand for the ends of each line. Raises ValueError with the cause."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(f"(?m){expression}".encode(), options)
    except re2.error as error:
        raise ValueError(error.args[0].decode(errors="replace").replace("(?m)", "")) from error


def line_found(expression: str, text: str) -> str | None:
    """The line in which the expression is first found."""
    return next(iter(lines_found(expression, text, most=1)), None)


def lines_found(expression: str, text: str, most: int = MOST_LINES) -> list[str]:
    text = text.replace("\r\n", "\n")
    lines = text.split("\n") if (numbers := numbers_matching(expression, text, most)) else []
    return [lines[number] for number in numbers]


def numbers_matching(expression: str, text: str, most: int) -> list[int]:
    """The lines, counted from 0, in which a match starts. White space, such as `^\\s*` takes in, is no start."""
    data, numbers, at, number = text.encode(errors="replace"), list[int](), 0, -1
    while at <= len(data) and len(numbers) < most and (found := compiled(expression).search(data, at)):
        start = found.end() - len(shown) if (shown := found.group().lstrip()) else found.start()
        numbers.append(number := number + 1 + data.count(b"\n", at, start))
        at = data.find(b"\n", start) + 1 or len(data) + 1
    return numbers
