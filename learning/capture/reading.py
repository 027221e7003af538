"""One pass over a transcript. An agent's reader yields what was typed, and notes here what the agent did."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from learning.agents.adapters.calls import from_top
from learning.agents.checkout import checkout_top
from learning.capture.lines import Record
from learning.capture.messages import TypedMessage
from learning.guards.actions import Action

JUST_AFTER = 0.001  # seconds


@dataclass
class Reading:
    session: str  # these two stand in until a line gives its own
    at: datetime
    opening: list[Record] = field(default_factory=list)  # the file's first lines, even when it is read from later on
    actions_of: Callable[[str, object], list[Action]] | None = None  # None when only messages are wanted
    actions: list[Action] = field(default_factory=list)
    line_offset: int = 0  # where the line that the reader holds begins
    turn_offset: int = 0  # the last turn may grow, so the next reading starts with it
    folder: str = ""  # where the session began
    _top: str | None = None
    _running: dict[str, list[Action]] = field(default_factory=dict)
    _first_of_turn: int = 0

    def call(self, key: str, actions: list[Action], *, at: datetime, folder: str = "") -> None:
        if not actions:
            return
        if self._top is None:
            self.folder = self.folder or folder
            is_here = os.path.isdir(self.folder)  # noqa: PTH112 - it does not raise on a name that is no path
            self._top = (is_here and checkout_top(self.folder)) or self.folder
        for number, action in enumerate(actions):
            action.id, action.session, action.at = f"{key}.{number}" if number else key, self.session, at.timestamp()
            action.path = action.path and from_top(action.path, folder or self.folder, self._top)
        self.actions += actions
        self._running[key] = actions

    def awaits(self, key: str) -> bool:
        return key in self._running

    def creates(self, key: str) -> bool:
        return any(action.created for action in self._running.get(key, ()))

    def result(self, key: str, outcome: str, *, refused: bool = False, existed: bool = False) -> None:
        for action in self._running.pop(key, ()):
            action.outcome, action.refused = "unknown" if refused else outcome, refused
            action.created &= not existed

    def turn_begins(self, *, handed_back: bool) -> None:
        self.turn_ends(handed_back=handed_back)
        self.turn_offset = self.line_offset

    def turn_ends(self, *, handed_back: bool) -> None:
        """A turn that was cut short ends too, but its end is no occasion for a guard."""
        if turn := self.actions[self._first_of_turn :]:
            end = Action("finish", id=f"end-{turn[0].id}", outcome="ok", refused=not handed_back)
            end.session, end.at = turn[-1].session, turn[-1].at + JUST_AFTER
            self.actions.append(end)
        self._first_of_turn = len(self.actions)


Reader = Callable[[Iterable[bytes], Reading], Iterator[TypedMessage]]
