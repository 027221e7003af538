"""What an agent did: a command, an edit, or the end of its turn."""

from types import SimpleNamespace

# Opens every refusal. Some agents hand a refusal back as a prompt, which must not pass for the person's words.
REFUSAL_MARK = "[SM Learn guard]"


class Action(SimpleNamespace):
    """Not a dataclass, which would cost every tool call the time to import that module."""

    def __init__(
        self,
        kind: str,
        *,
        text: str = "",
        path: str = "",
        created: bool = False,
        outcome: str = "unknown",
        refused: bool = False,
        id: str = "",
        session: str = "",
        at: float = 0.0,
    ) -> None:
        self.kind = kind  # command, edit or finish
        self.text = text  # the command line, or the added lines
        self.path = path  # from the repository's root; absolute for a file outside it
        self.created = created
        self.outcome = outcome  # ok, failed or unknown
        self.refused = refused  # by a hook or by the person, so that it never ran
        self.id = id
        self.session = session
        self.at = at  # seconds since 1970


def is_inside(path: str) -> bool:
    return bool(path) and not path.startswith(("/", "\\", "../", "~")) and path[1:3] not in (":/", ":\\")
