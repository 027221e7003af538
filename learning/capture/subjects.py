"""Which company or theme a message is about, where no branch names it."""

import re
from collections.abc import Callable, Iterable

from learning.capture.messages import TypedMessage


class Subjects:
    """Follows each session from one known target to the next, since people name a company once and then ask on."""

    def __init__(self, targets: Iterable[str], last_of: Callable[[str], str]) -> None:
        """`last_of` gives the target of a session's last stored message."""
        self._last_of = last_of
        # A target is `{ticker}_{name}` or a theme's slug.
        self._by_name = {
            name.casefold(): target
            for target in targets
            for name in (target, target.replace("-", " "), *target.split("_", 1))
            if len(name) > 1
        }
        names = "|".join(map(re.escape, sorted(self._by_name, key=len, reverse=True)))
        self._mention = re.compile(rf"(?<![a-z0-9])(?:{names or '(?!)'})(?![a-z0-9])")
        self._current: dict[str, str] = {}

    def of(self, message: TypedMessage) -> str:
        current = self._current[message.session] if message.session in self._current else self._last_of(message.session)
        named = self._named(message.target) or self._named(message.text)
        if named and current not in named:  # beside the current one, another name is a peer
            current = named[0]
        current = current or next(iter(self._named(message.context)), "")
        self._current[message.session] = current
        return current

    def _named(self, text: str) -> list[str]:
        return [self._by_name[name] for name in self._mention.findall(text.casefold())]
