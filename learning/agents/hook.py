"""`smlearn hook`. The agent waits for it, so it needs the standard library alone, and it never fails.

Only what an ordinary prompt needs is imported here; session starts and typed commands import the rest.
"""

import json
import os
import sys

from learning.agents.checkout import branch_of
from learning.agents.hooks.payloads import Call
from learning.agents.hooks.phrases import parse_phrase
from learning.agents.limits import (
    MOST_MESSAGE_CHARACTERS,
    MOST_NAME_CHARACTERS,
    MOST_PAYLOAD_BYTES,
    TURN_END_CHARACTERS,
)
from learning.agents.local.local_files import read_briefing, take_notices
from learning.agents.local.spool import spool_write
from learning.capture.redact import redact_typed
from learning.capture.typed import typed_text
from learning.workspace.marker import find_root, is_registered, read_marker


def main(argv: list[str]) -> None:
    if os.environ.get("SMLEARN_JUDGE"):
        return
    options = dict(zip(argv[::2], argv[1::2], strict=False))  # not argparse: its exit status 2 erases the prompt
    home = options.get("--home") or os.environ.get("SMLEARN_HOME", "")
    try:
        home = os.path.abspath(os.path.expanduser(home)) if home else _default_home()  # noqa: PTH100, PTH111
        call = Call(sys.stdin.buffer.read(MOST_PAYLOAD_BYTES + 1), options.get("--agent", ""))
        if reply := handle(call, home):
            print(json.dumps(reply), flush=True)  # ASCII, whatever the console's code page
    except Exception as error:
        from learning.agents.local.faults import fault_log

        fault_log(home, f"hook: {type(error).__name__}: {error}")


def _default_home() -> str:
    from learning.home import data_home

    return str(data_home())


def registered_root(folder: str, home: str) -> str | None:
    root = find_root(folder)
    return root if root and is_registered(home, read_marker(root).get("id", "")) else None


def handle(call: Call, home: str) -> dict[str, object]:
    for folder in call.folders if call.kind else ():
        if root := registered_root(folder, home):
            context, notices = _act(call, root, folder, home)
            return call.reply(context=context, notice="\n".join(notices))
    return {}


def _act(call: Call, root: str, folder: str, home: str) -> tuple[str, list[str]]:
    briefing = read_briefing(root)
    record: dict[str, object] = {
        "kind": call.kind,
        "session": call.session,
        "agent": call.agent,
        "target": branch_of(folder)[:MOST_NAME_CHARACTERS] if briefing.get("targets_are_branches", True) else "",
    }
    context = ""
    notices = take_notices(root) if call.can_be_told else []
    if call.kind == "start":
        from learning.agents.hooks.session_start import greet

        context, news = greet(call, root, folder, briefing, record)
        notices += news
    elif call.kind == "message":
        # Cut generously first: redaction takes time, and a cut through a secret could hide it from the patterns.
        typed = typed_text(call.text)[: 2 * MOST_MESSAGE_CHARACTERS]
        # A note is an event, and with the harness those are its postamble's to record.
        if (phrase := parse_phrase(typed)) and not (phrase[0] == "note" and briefing.get("harness")):
            from learning.agents.hooks.typed_commands import obey

            context, said = obey(call, phrase, root, home, briefing, record)
            return context, notices + said
        record["text"] = redact_typed(typed)[:MOST_MESSAGE_CHARACTERS]
    elif call.kind == "turn":
        record["text"] = redact_typed(call.text[-MOST_MESSAGE_CHARACTERS:])[-TURN_END_CHARACTERS:].strip()

    if record.get("text") != "" and not briefing.get("harness"):
        spool_write(root, record)
    if call.kind in ("start", "end"):
        from learning.agents.hooks.launch import catch_up

        catch_up(root, home)
    return context, notices
