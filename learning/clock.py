"""The time that services see. A replay moves it along with the history that it feeds."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime

_pinned: ContextVar[datetime | None] = ContextVar("pinned_time", default=None)


def now() -> datetime:
    """An aware time in the local zone, so that `.date()` is the person's calendar day."""
    return (_pinned.get() or datetime.now()).astimezone()


@contextmanager
def pinned(moment: datetime) -> Iterator[None]:
    token = _pinned.set(moment)
    try:
        yield
    finally:
        _pinned.reset(token)
