"""Guards at work: before and after a tool call, and at the end of a turn."""

import os

from learning.agents.adapters.calls import from_top
from learning.agents.checkout import checkout_top
from learning.agents.hooks.payloads import Call
from learning.agents.hooks.session_state import SessionState
from learning.guards.watch import Watch

MOST_WEIGHED_BYTES = 1_000_000  # a larger call goes through unread


def tool_call_weigh(call: Call, root: str, folder: str, guards: list[dict]) -> str:
    """The refusal, if a call that is about to run is refused."""
    if call.kind == "before" and call.size > MOST_WEIGHED_BYTES:
        return ""
    if not (actions := call.adapter.actions_of(*call.adapter.call_in(call.fields))):
        return ""
    for action in actions:
        if action.path:
            whole = os.path.realpath(os.path.join(folder, action.path))  # noqa: PTH118
            action.created &= call.kind == "before" and not os.path.exists(whole)  # noqa: PTH110
            action.path = from_top(whole, folder, os.path.realpath(checkout_top(folder) or root))
    with SessionState(root, call.session) as state:
        if not _answers_for(call, state):
            return ""
        watch = Watch(guards, state)
        if call.kind == "before":
            if not (refusal := watch.before(actions)):
                watch.note_created(actions)  # afterwards every file exists
            return refusal
        outcome = "failed" if call.kind == "failed" else call.adapter.outcome_of(call.fields)
        for action in actions:
            action.outcome = outcome
            watch.after(action)
    return ""


def turn_weigh(call: Call, root: str, guards: list[dict], record: dict[str, object]) -> str:
    """The refusal, if a turn's end is refused. The session's counts go into `record`."""
    with SessionState(root, call.session) as state:
        watch, refusal = Watch(guards, state), ""
        if call.kind == "turn" and _answers_for(call, state) and call.adapter.hands_back(call.fields):
            refusal = watch.finish(
                may_refuse=not (call.fields.get("stop_hook_active") or call.fields.get("loop_count"))
            )
        if tallies := watch.tallies():
            record["guards"] = tallies
    return refusal


def turn_begin(call: Call, root: str, guards: list[dict]) -> None:
    """The person may have cut the last turn short, so that no hook saw it end."""
    with SessionState(root, call.session) as state:
        Watch(guards, state).begin_turn()


def guards_lift(call: Call, root: str, codes: list[str]) -> None:
    with SessionState(root, call.session) as state:
        for code in codes:
            Watch([], state).allow(code)


def _answers_for(call: Call, state: dict) -> bool:
    """One moment can reach several of our hooks. The first to meet its kind answers for the whole session."""
    return state.setdefault("handlers", {}).setdefault(call.kind, call.handler) == call.handler
