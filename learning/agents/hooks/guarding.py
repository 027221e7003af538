"""Guards at work: before and after a tool call, and at the end of a turn."""

# A tool hook has no time to import pathlib.
# ruff: noqa: PTH110, PTH113, PTH118, PTH123
import os
import time
from functools import cache

from learning.agents.checkout import branch_of
from learning.agents.hooks.payloads import Call
from learning.agents.hooks.session_state import SessionState
from learning.agents.limits import MOST_TESTED_BYTES
from learning.guards.actions import Action
from learning.guards.checkouts import Checkouts
from learning.guards.commands import is_listed
from learning.guards.edits import added_lines, left_by
from learning.guards.evaluator import concerns, reads_text
from learning.guards.steps import Step
from learning.guards.watch import Watch, digest

MOST_OPEN_CALLS = 30
MOST_SPANS = 200
MOST_CHECKOUTS = 8
CLOCK_TICK = 0.01  # seconds by which a file's time may lag behind the clock
START_SECONDS = 1.0  # that an agent's count of a call's duration may leave out
_COMMITTING = ["git commit"]
# These write files with changes that somebody else made.
_REPLAYING = ("git stash", "git merge", "git pull", "git rebase", "git cherry-pick")


def tool_call_weigh(call: Call, root: str, folder: str, briefing: dict) -> tuple[str, bool]:
    """The refusal, if a call that is about to run is refused, and whether it is only a question for the person."""
    minds_reading = call.kind == "after" and any("unless_read" in entry["guard"] for entry in briefing["guards"])
    actions = [one for one in call.actions() if one.text or one.kind == "edit" or minds_reading]
    if not actions:
        return "", False
    session, agent = call.adapter.actor_of(call.fields)
    with SessionState(root, session or call.session) as state:
        if not _answers_for(call, state):
            return "", False
        watch = _watch(root, briefing, state, agent)
        watch.can_ask = call.adapter.can_ask(call.fields)
        key = str(digest(agent, actions[0].path, actions[0].text))
        # By the end of a command, the session may stand where the command has led it.
        began, folder = (0, folder) if call.kind == "before" else state.get("open", {}).pop(key, (0, folder))
        actions = [one for one in actions if watch.checkouts.place(one, folder)]
        if call.kind != "before":
            if asked := state.get("asked", {}).pop(key, None):
                watch.approved(asked)
            _after(call, watch, actions, began)
            return "", False
        if (refusal := _before(watch, actions, folder)) and not watch.asked:
            return refusal, False
        if watch.asked:
            state["asked"] = dict([*state.get("asked", {}).items()][-MOST_OPEN_CALLS:]) | {key: watch.asked}
        if actions and actions[0].kind != "edit":
            state["open"] = dict([*state.get("open", {}).items()][-MOST_OPEN_CALLS:]) | {key: [time.time(), folder]}
    return refusal, bool(refusal)


def turn_weigh(call: Call, root: str, briefing: dict, record: dict[str, object]) -> str:
    """The refusal, if a turn's end is refused. The session's counts go into `record`."""
    with SessionState(root, call.session) as state:
        watch, refusal = _watch(root, briefing, state), ""
        if call.kind == "turn" and _answers_for(call, state) and call.adapter.hands_back(call.fields):
            found = [step for top in state.get("trees", {}) for step in _found(watch, top)]
            again = call.fields.get("stop_hook_active") or call.fields.get("loop_count")
            refusal = watch.finish(found, may_refuse=not again)
        if tallies := watch.tallies():
            record["guards"] = tallies
    return refusal


def guards_lift(call: Call, root: str, codes: list[str]) -> None:
    with SessionState(root, call.session) as state:
        for code in codes:
            Watch([], state).allow(code)


def _watch(root: str, briefing: dict, state: dict, agent: str = "") -> Watch:
    watch = Watch(briefing["guards"], state, Checkouts(root), agent)
    watch.language = briefing.get("language", "en")
    watch.wrappers = tuple(briefing["guards"][0].get("wrappers", ()))
    watch.branch_of = cache(branch_of)
    if state.pop("new_turn", False):
        watch.begin_turn()
    for task, outcome in state.pop("tasks_ended", ()):
        watch.task_ended(task, failed=outcome != "ok")
    return watch


def _before(watch: Watch, actions: list[Action], folder: str) -> str:
    commits = any(one.kind == "command" and "commit" in one.text for one in actions) and watch.follows_edits
    steps = [step for action in actions for step in watch.steps(action, parsed=commits)]
    reading = [entry["guard"] for entry in watch.entries if reads_text(entry["guard"])]
    for step in (step for step in steps if step.kind == "edit"):
        edit, file = step.action, os.path.join(step.checkout, step.path)
        if any(guard.keys() & {"code", "unless_matching"} and concerns(step.path, guard) for guard in reading):
            edit.whole = left_by(edit, _beginning(file))
        if edit.created and os.path.exists(file):
            edit.created, edit.text = False, added_lines(_beginning(file), edit.text)
    found: list[Step] = []
    if watch.follows_edits and any(one.kind != "edit" for one in actions):
        tops = {watch.checkouts.locate(folder, is_folder=True)[0] or "", *(step.checkout for step in steps)} - {""}
        for top in sorted(tops):
            here = [step for step in steps if step.checkout == top and step.command]
            found += _look_ahead(watch, top, [step.command.words for step in here if step.command])
    if not (refusal := watch.before(actions, [*found, *steps])) or watch.asked:
        watch.note_created(steps)  # afterwards every file exists
    return refusal


def _look_ahead(watch: Watch, top: str, commands: list[list[str]]) -> list[Step]:
    """Git is asked only where a guard needs it. Returns the edits that a commit among the commands would take in."""
    trees, guards = watch.state.setdefault("trees", {}), [entry["guard"] for entry in watch.entries]
    trees[top] = trees.pop(top, {"asked": 0})
    for oldest in [*trees][:-MOST_CHECKOUTS]:
        del trees[oldest]
    # Once a turn, before the agent can have changed anything, so that the person's own changes are known.
    is_first = top not in watch.state.get("surveyed", ()) and any(guard["on"] == "edit" for guard in guards)
    if is_first:
        watch.state["surveyed"] = [*watch.state.get("surveyed", ()), top]
    waiting = [
        name
        for one in guards
        if one.keys() & {"paths", "within", "unless_ran", "unless_edited"}
        for name in one.get("commands", ())
    ]
    commits = any(is_listed(words, _COMMITTING) for words in commands)
    if not (is_first or commits or any(is_listed(words, waiting) for words in commands)):
        return []
    found = _found(watch, top, anyway=is_first)
    return found if commits else []


def _found(watch: Watch, top: str, *, anyway: bool = False) -> list[Step]:
    tree = watch.state["trees"][top]
    spans = [span for span in watch.state.get("spans", ()) if span[1] > tree["asked"]]
    if not (anyway or spans or tree.get("ours")) or not os.path.exists(os.path.join(top, ".git")):
        return []
    from learning.agents.hooks.working_tree import edits_found

    tree["asked"] = time.time()
    return edits_found(watch, top, spans)


def _after(call: Call, watch: Watch, actions: list[Action], began: float) -> None:
    now, outcome = time.time(), "failed" if call.kind == "failed" else call.adapter.outcome_of(call.fields)
    if began and watch.follows_edits and not any(words in one.text for one in actions for words in _REPLAYING):
        if isinstance(took := call.fields.get("duration_ms"), int | float):  # without the wait for a permission
            began = max(began, now - took / 1000 - START_SECONDS)
        spans = [*watch.state.get("spans", ()), [began - CLOCK_TICK, now]]
        watch.state["spans"] = [[spans[0][0], spans[1][1]], *spans[2:]] if len(spans) > MOST_SPANS else spans
    for action in actions:
        action.task = call.adapter.task_of(call.fields)
        action.outcome, action.at = "unknown" if action.task else outcome, now
        steps = watch.steps(action, done=True)
        if any(step.command and not (step.command.shows and outcome == "ok") for step in steps):
            from learning.guards.outputs import shows_failure

            action.shows_failure = shows_failure(call.adapter.output_of(call.fields))
        for step in steps:
            step.action.created = False  # it was noted before the call, when that could be told
        watch.after(action, steps)


def _beginning(path: str) -> str:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(2 * MOST_TESTED_BYTES)


def _answers_for(call: Call, state: dict) -> bool:
    """One moment can reach several of our hooks. The first to meet its kind answers for the whole session."""
    return state.setdefault("handlers", {}).setdefault(call.kind, call.handler) == call.handler
