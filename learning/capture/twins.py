"""A hook and a transcript know the same message by different ids. This tells when a new one is such a twin."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta

SAME_MOMENT = timedelta(seconds=10)


class Twins:
    """Lasts for one reading, in which each stored message can be the twin of one new message only."""

    def __init__(self) -> None:
        self._paired: Counter[tuple[str, bool]] = Counter()
        self._hooked: list[tuple[datetime, str]] = []

    def know_hooked(self, messages: Iterable[tuple[datetime, str]]) -> None:
        """The times and texts of the hooks' messages around those that come next."""
        self._hooked = sorted(messages)

    def pair(self, words: tuple[str, bool], *, stored: int) -> bool:
        """`stored` messages of the session, from the other source, have these words."""
        if self._paired[words] >= stored:
            return False
        self._paired[words] += 1
        return True

    def was_hooked(self, at: datetime, text: str) -> bool:
        """By the time, since a fork renames the session and an erased message has no words to compare."""
        first = bisect_left(self._hooked, (at - SAME_MOMENT, ""))
        last = bisect_left(self._hooked, (at + SAME_MOMENT, ""))
        return any(hooked in ("", text) for _, hooked in self._hooked[first:last])
