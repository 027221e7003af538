"""`smlearn hook`. The agent waits for it, so it needs the standard library alone, and it never fails.

It runs twice for each tool call, so what only one kind of moment needs is imported when that moment comes.
"""

import json
import os
import sys

from learning.agents.adapters.base import TOOL_MOMENTS
from learning.agents.checkout import GUARD_FILE, checkout_top
from learning.agents.hooks.payloads import Call
from learning.agents.limits import MOST_TESTED_BYTES
from learning.agents.local.local_files import PROJECT, read_briefing
from learning.workspace.marker import find_root, is_registered, read_marker
from smlearn_base.words import Words


def main(argv: list[str]) -> None:
    if os.environ.get("SMLEARN_JUDGE"):
        return
    options = dict(zip(argv[::2], argv[1::2], strict=False))  # not argparse: its exit status 2 erases the prompt
    home = options.get("--home") or os.environ.get("SMLEARN_HOME", "")
    call = None
    try:
        home = os.path.abspath(os.path.expanduser(home)) if home else _default_home()  # noqa: PTH100, PTH111
        call = Call(_payload(), options.get("--agent", ""), options.get("--level", ""))
        if reply := handle(call, home):
            print(json.dumps(reply), flush=True)  # ASCII, whatever the console's code page
    except Exception as error:
        from learning.agents.local.faults import fault_log

        fault_log(home, f"hook: {type(error).__name__}: {error}")
        if call and call.kind == "before" and (reply := _untested(call)):
            print(json.dumps(reply), flush=True)


def _untested(call: Call) -> dict[str, object]:
    """An agent that hears nothing in the middle of a session may take any reply for a refusal."""
    notice = Words(
        "SM Learn could not test this call against your guards, so it went through. `smlearn doctor` gives the cause."
    )
    root = "message" in call.adapter.hears and "\0" not in call.folders[0] and find_root(call.folders[0])
    return call.reply(context="", notice=notice.in_language(read_marker(root).get("language", "en"))) if root else {}


def _payload() -> bytes:
    if len(payload := sys.stdin.buffer.read(MOST_TESTED_BYTES)) < MOST_TESTED_BYTES:
        return payload
    from itertools import chain

    from learning.agents.hooks.large_payloads import abridged

    return abridged(chain([payload], iter(lambda: sys.stdin.buffer.read(MOST_TESTED_BYTES), b"")))


def _default_home() -> str:
    from smlearn_base.home import data_home

    return str(data_home())


def registered_root(folder: str, home: str) -> str | None:
    root = find_root(folder)
    return root if root and is_registered(home, read_marker(root).get("id", "")) else None


def handle(call: Call, home: str) -> dict[str, object]:
    if call.kind in TOOL_MOMENTS:
        return _guard(call, home)
    for folder in call.folders if call.kind else ():
        if root := registered_root(folder, home):
            from learning.agents.hooks.conversation import converse

            return converse(call, root, folder, home, _briefing(call, root, [folder]))
    if call.at_user_level and call.kind in ("start", "subagent"):
        from learning.agents.hooks.elsewhere import greet_elsewhere

        return greet_elsewhere(call, home)
    return {}


def _briefing(call: Call, root: str, folders: list[str]) -> dict:
    """With the project's guards. Where their file was never seen, git is asked for it only as a session starts."""
    tops = [top for top in dict.fromkeys(map(checkout_top, [*folders, root])) if top]
    signs = [f"{root}/.learning/{PROJECT}", *(f"{top}/{GUARD_FILE}" for top in tops)]
    if not (tops and (call.kind == "start" or any(map(os.path.exists, signs)))):
        return read_briefing(root)
    from learning.agents.hooks.project_guards import with_project_guards

    return with_project_guards(read_briefing(root), root, tops)


def _guard(call: Call, home: str) -> dict[str, object]:
    """A call is held to the guards of each workspace in which it acts, wherever the session stands."""
    roots = {folder: registered_root(folder, home) for folder in call.folders}
    roots |= {place: registered_root(place, home) for place in call.places(parsing=not any(roots.values()))}
    tool, arguments = call.adapter.call_in(call.fields) if call.kind == "before" else ("", "")
    reply: dict[str, object] = {}
    for root in filter(None, dict.fromkeys(roots.values())):
        folders = [folder for folder in roots if roots[folder] == root]
        briefing, refusal, asks = _briefing(call, root, folders), "", False
        if "smlearn" in tool:
            from learning.agents.local.callers import caller_note

            caller_note(root, call.adapter.actor_of(call.fields)[0] or call.session, tool, arguments)
        if tool in call.adapter.shell_tools and "smlearn " in str(arguments):
            from learning.agents.hooks.own_commands import own_command_refusal

            refusal = own_command_refusal(call, briefing)
        if not refusal and briefing.get("guards"):
            from learning.agents.hooks.guarding import tool_call_weigh

            refusal, asks = tool_call_weigh(call, root, call.folders[0], briefing)
        if asks:  # another workspace may still refuse the call
            reply = call.adapter.question(call.event, refusal)
        elif refusal:
            return call.adapter.refusal(call.event, refusal)
    return reply
