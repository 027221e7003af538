"""What a prompt means for the guards. It is only noted, so that the prompt hook seldom has to load them."""

from learning.agents.adapters.calls import task_ends_in
from learning.agents.hooks.session_state import SessionState, has_state

MOST_TASKS = 50
MOST_ATTACHMENTS = 50


def prompt_note(root: str, session: str, prompt: str, *, typed: bool) -> None:
    """The person may have cut the last turn short, so that no hook saw it end. A task's notice begins no turn."""
    ended = task_ends_in(prompt)
    if (typed or ended) and has_state(root, session):
        with SessionState(root, session) as state:
            state["new_turn"] = typed or state.get("new_turn", False)
            state["tasks_ended"] = [*state.get("tasks_ended", ()), *ended][-MOST_TASKS:]


def attachments_note(root: str, folder: str, session: str, prompt: str, guards: list[dict]) -> None:
    """The agent is shown a file that a message names with `@`, and no tool hook hears of that."""
    if "@" not in prompt or not (reading := [entry for entry in guards if "unless_read" in entry["guard"]]):
        return
    import re

    from learning.guards.actions import Action
    from learning.guards.checkouts import Checkouts
    from learning.guards.watch import Watch

    named = re.findall(r'(?<![!-~])@(?:"([^"\n]+)"|([^\s#，。；：？！、]+))', prompt)[:MOST_ATTACHMENTS]
    with SessionState(root, session) as state:
        watch = Watch(reading, state, Checkouts(root))
        for quoted, bare in named:
            if watch.checkouts.place(read := Action("tool", path=quoted or bare.rstrip(".,;:?!)")), folder):
                watch.after(read)
