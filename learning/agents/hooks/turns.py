"""What a prompt means for the guards. It is only noted, so that the prompt hook need not load them."""

from learning.agents.adapters.calls import task_ends_in
from learning.agents.hooks.session_state import SessionState, has_state

MOST_TASKS = 50


def prompt_note(root: str, session: str, prompt: str, *, typed: bool) -> None:
    """The person may have cut the last turn short, so that no hook saw it end. A task's notice begins no turn."""
    ended = task_ends_in(prompt)
    if (typed or ended) and has_state(root, session):
        with SessionState(root, session) as state:
            state["new_turn"] = typed or state.get("new_turn", False)
            state["tasks_ended"] = [*state.get("tasks_ended", ()), *ended][-MOST_TASKS:]
