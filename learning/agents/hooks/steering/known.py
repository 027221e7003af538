"""The rules and instructions that a message can name."""

from learning.agents.hooks.phrases import JUST_REMEMBERED
from learning.agents.local.names import GUARDED, STOPPED, read_names
from learning.agents.local.spool import commands_waiting


def names_known(root: str, session: str) -> dict[str, list[str]]:
    """As `read_names`, with the session's last "remember: …" while it is still on its way to being a rule."""
    # The spool first: a record leaves it only after its rule has been named.
    waiting = [str(one.get("text")) for one in commands_waiting(root, "remember") if one.get("session") == session]
    names = read_names(root)
    if waiting and not any(text == waiting[-1] and state != STOPPED for text, state in names.values()):
        names[JUST_REMEMBERED] = [waiting[-1], GUARDED]
    return names
