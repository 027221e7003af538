"""The time that services see. A replay moves it along with the history that it feeds."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime, timedelta

_pinned: ContextVar[datetime | None] = ContextVar("pinned_time", default=None)
_replaying: ContextVar[bool] = ContextVar("replaying", default=False)
FURTHEST_AHEAD = timedelta(days=180)  # clocks may disagree, but a date beyond this is a slip in the year


def now() -> datetime:
    """An aware time in the local zone, so that `.date()` is the person's calendar day."""
    return (_pinned.get() or datetime.now()).astimezone()


def is_replaying() -> bool:
    return _replaying.get()


def horizon() -> datetime:
    """Events after this do not count yet. A replay must not see its own future."""
    return now() if is_replaying() else now() + FURTHEST_AHEAD


@contextmanager
def pinned(moment: datetime, *, replaying: bool = False) -> Iterator[None]:
    moment_token, replaying_token = _pinned.set(moment), _replaying.set(replaying)
    try:
        yield
    finally:
        _pinned.reset(moment_token)
        _replaying.reset(replaying_token)
