"""A guard's regular expression. RE2 takes time in proportion to the text, so no expression can hang a hook."""

from functools import lru_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from re import Pattern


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
    data = text.replace("\r\n", "\n").encode(errors="replace")
    if not (found := compiled(expression).search(data)):
        return None
    return data[data.rfind(b"\n", 0, found.start()) + 1 :].partition(b"\n")[0].decode()
