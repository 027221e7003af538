"""An action as the steps that it takes, each in the checkout where it acts. Steps elsewhere are left out."""

from learning.guards.actions import Action, is_inside
from learning.guards.checkouts import Checkouts
from learning.guards.commands import branch_entered
from learning.guards.edits import command_edits, files_read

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
        self.branch: str | None = None  # where an earlier command of the line has switched to


def plain_steps(action: Action, checkouts: Checkouts) -> list[Step]:
    if action.kind == "tool" and action.text:
        return [_tool_step(action)]
    if action.kind != "command":
        return [Step(action, action.checkout, action.path)] if is_inside(action.path) or not action.path else []
    checkout, path = checkouts.locate(".", action.folder, is_folder=True)
    return [] if checkout is None else [Step(action, checkout, path)]


def _tool_step(action: Action) -> Step:
    """An MCP tool's call is a command of one word, whose outcome is the call's."""
    from learning.guards.shell import SimpleCommand

    command = SimpleCommand([], ".")
    command.words, command.shows, command.decides = [action.text], True, True
    step = Step(action, action.checkout, command=command)
    step.kind = "command"
    return step


def paths_read(step: Step, checkouts: Checkouts) -> list[str]:
    if not step.command:
        return [step.path] if step.kind == "tool" else []
    return [_located(word, step.command, step.action, checkouts)[1] for word in files_read(step.command)]


def _located(path: str, command: "SimpleCommand", action: Action, checkouts: Checkouts) -> tuple[str | None, str]:
    is_whole = path[0] in "/~" or path[1:2] == ":"
    return checkouts.locate(path if is_whole else f"{command.folder}/{path}", action.folder)


def line_steps(action: Action, checkouts: Checkouts, wrappers: tuple[str, ...] = ()) -> list[Step]:
    from learning.guards.shell import simple_commands

    steps: list[Step] = []
    earlier: dict[SimpleCommand, Step] = {}
    places: dict[str, tuple[str | None, str]] = {}
    branches: dict[str, str] = {}
    edits = 0
    for command in simple_commands(action.text, action.powershell, wrappers):
        if command.folder not in places and len(places) < MOST_EDITS:
            places[command.folder] = checkouts.locate(command.folder, action.folder, is_folder=True)
        checkout, path = places.get(command.folder, (None, ""))
        if checkout is not None:
            steps.append(step := Step(action, checkout, path, command))
            step.earlier, step.number, earlier[command] = earlier, len(steps), step
            step.branch = branches.get(checkout)
            if entered := branch_entered(command.words):
                branches[checkout] = entered
        for edit in command_edits(command)[: MOST_EDITS - edits]:
            edits += 1
            checkout, edit.path = _located(edit.path, command, action, checkouts)
            if checkout is not None and is_inside(edit.path):
                edit.checkout, edit.id, edit.session, edit.at = checkout, action.id, action.session, action.at
                edit.branch = action.branch
                steps.append(step := Step(edit, checkout, edit.path))
                step.number, step.branch = len(steps), branches.get(checkout)
    return steps
