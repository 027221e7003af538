"""An action as the steps that it takes, each in the checkout where it acts. Steps elsewhere are left out."""

from learning.guards.actions import Action, is_inside
from learning.guards.checkouts import Checkouts
from learning.guards.edits import command_edits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.guards.shell import SimpleCommand

MOST_EDITS = 1_000  # of one line


class Step:
    """An edit of one file, a simple command, another tool's call, or a turn's end."""

    def __init__(self, action: Action, checkout: str, path: str = "", command: "SimpleCommand | None" = None) -> None:
        self.action, self.kind, self.checkout = action, action.kind, checkout
        self.path = path  # the file, or the command's folder, from the checkout's top
        self.command = command  # None for a line that no guard needs to have parsed
        self.earlier: dict[SimpleCommand, Step] = {}  # the steps of the same line
        self.number = 0


def plain_steps(action: Action, checkouts: Checkouts) -> list[Step]:
    if action.kind != "command":
        return [Step(action, action.checkout, action.path)] if is_inside(action.path) or not action.path else []
    checkout, path = checkouts.locate(".", action.folder, is_folder=True)
    return [] if checkout is None else [Step(action, checkout, path)]


def line_steps(action: Action, checkouts: Checkouts, wrappers: tuple[str, ...] = ()) -> list[Step]:
    from learning.guards.shell import simple_commands

    steps: list[Step] = []
    earlier: dict[SimpleCommand, Step] = {}
    places: dict[str, tuple[str | None, str]] = {}
    edits = 0
    for command in simple_commands(action.text, action.powershell, wrappers):
        if command.folder not in places and len(places) < MOST_EDITS:
            places[command.folder] = checkouts.locate(command.folder, action.folder, is_folder=True)
        checkout, path = places.get(command.folder, (None, ""))
        if checkout is not None:
            steps.append(step := Step(action, checkout, path, command))
            step.earlier, step.number, earlier[command] = earlier, len(steps), step
        for edit in command_edits(command)[: MOST_EDITS - edits]:
            edits += 1
            is_whole = edit.path[0] in "/~" or edit.path[1:2] == ":"
            checkout, edit.path = checkouts.locate(
                edit.path if is_whole else f"{command.folder}/{edit.path}", action.folder
            )
            if checkout is not None and is_inside(edit.path):
                edit.checkout, edit.id, edit.session, edit.at = checkout, action.id, action.session, action.at
                edit.branch = action.branch
                steps.append(step := Step(edit, checkout, edit.path))
                step.number = len(steps)
    return steps
