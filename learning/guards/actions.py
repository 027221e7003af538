"""What an agent did: a command, an edit, a call of another tool, or the end of its turn."""

from types import SimpleNamespace

# Opens every refusal. Some agents hand a refusal back as a prompt, which must not pass for the person's words.
REFUSAL_MARK = "[SM Learn guard]"
COMMAND_CHARACTERS = 2_000  # of a stored command
EDIT_CHARACTERS = 50_000  # of the lines that a stored edit added; in real work half of all breaches lie past 2,000


class Action(SimpleNamespace):
    """Not a dataclass, which would cost every tool call the time to import that module."""

    kind: str  # command, edit, tool or finish
    text = ""  # the command line, the added lines, or an MCP tool's name
    path = ""  # of a file edited or read, from its checkout's top; absolute for a file of no checkout of ours
    checkout = ""  # the top of the checkout or worktree that holds the file, or in which a command starts
    folder = ""  # in which a command starts
    branch = ""
    powershell = False
    created = False
    outcome = "unknown"  # of the whole call: ok, failed or unknown
    shows_failure = False  # in its output, which a pipe does not hide
    task = ""  # the id under which a command goes on in the background
    refused = False  # by a hook or by the person, so that it never ran
    found = False  # an edit that no call spelled out, and the working tree showed
    replaces: "tuple[tuple[str, str], ...]" = ()  # an edit's old and new passages; known only while it is made
    whole: str | None = None  # the file as an edit leaves it, where that is known
    id = ""
    session = ""
    at = 0.0  # seconds since 1970

    def __init__(self, kind: str, **facts: object) -> None:
        super().__init__(kind=kind, **facts)


def is_inside(path: str) -> bool:
    return bool(path) and not path.startswith(("/", "\\", "../", "~")) and path[1:3] not in (":/", ":\\")
