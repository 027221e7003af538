"""One pass over a transcript. An agent's reader yields what was typed, and notes here what the agent did."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from learning.capture.lines import Record
from learning.capture.messages import TypedMessage
from learning.guards.actions import Action
from learning.guards.checkouts import Checkouts
from learning.guards.edits import added_lines
from learning.guards.outputs import may_hide_status, shows_failure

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
    branch: str = ""
    is_a_subagents: bool = False  # it hands its work back to the agent, not to the person
    _checkouts: Checkouts | None = None
    _tops: dict[str, str | None] = field(default_factory=dict)  # of the folders in which the session stood
    _tasks: dict[str, Action] = field(default_factory=dict)
    _running: dict[str, list[Action]] = field(default_factory=dict)
    _first_of_turn: int = 0

    def call(self, key: str, actions: list[Action], *, at: datetime, folder: str = "") -> None:
        if not actions:
            return
        if self._checkouts is None:
            self.folder = self.folder or folder
            self._checkouts = Checkouts(self.folder, branch=self.branch)
        if folder not in self._tops:
            self._tops[folder] = self._checkouts.locate(folder or self.folder, is_folder=True)[0]
        moment = at.timestamp()
        for number, action in enumerate(actions):
            action.id, action.session, action.at = f"{key}.{number}" if number else key, self.session, moment
            self._checkouts.place(action, folder or self.folder)
            action.branch = self.branch if action.checkout == self._tops[folder] else ""
        self.actions += actions
        if not (actions[0].kind == "tool" and actions[0].path):  # a file's text is long, and tells nothing
            self._running[key] = actions

    @property
    def awaits_any(self) -> bool:
        return bool(self._running)

    def awaits(self, key: str) -> bool:
        return key in self._running

    def needs_result(self, key: str) -> bool:
        """Whether the text of a result can tell more than that the call succeeded."""
        return any(one.kind == "command" for one in self._running.get(key, ()))

    def creates(self, key: str) -> bool:
        return any(action.created for action in self._running.get(key, ()))

    def result(
        self,
        key: str,
        outcome: str,
        *,
        refused: bool = False,
        output: str = "",
        replaced: str | None = None,
        task: str = "",
    ) -> None:
        """`replaced` is the old text of a file that was written whole, and `task` the id of a run in the background."""
        for action in self._running.pop(key, ()):
            action.outcome, action.refused = "unknown" if refused or task else outcome, refused
            if output and action.kind == "command" and not refused and may_hide_status(action.text):
                action.shows_failure = shows_failure(output)
            if replaced is not None and action.created:
                action.created, action.text = False, added_lines(replaced, action.text)
            if task:
                self._tasks[task] = action

    def never_started(self, key: str) -> None:
        """The agent's own program turned the command down, as it does those beside one that fails."""
        for action in self._running.get(key, ()):
            if action.kind == "command" and action in self.actions[self._first_of_turn :]:
                self.actions.remove(action)

    def task_ended(self, task: str, outcome: str) -> None:
        if action := self._tasks.pop(task, None):
            action.outcome = outcome

    def turn_begins(self, *, handed_back: bool) -> None:
        self.turn_ends(handed_back=handed_back)
        self.turn_offset = self.line_offset

    def turn_ends(self, *, handed_back: bool) -> None:
        """A turn that was cut short ends too, but its end is no occasion for a guard."""
        if (turn := self.actions[self._first_of_turn :]) and not self.is_a_subagents:
            end = Action("finish", id=f"end-{turn[0].id}", outcome="ok", refused=not handed_back)
            end.session, end.at = turn[-1].session, turn[-1].at + JUST_AFTER
            self.actions.append(end)
        self._first_of_turn = len(self.actions)


Reader = Callable[[Iterable[bytes], Reading], Iterator[TypedMessage]]
