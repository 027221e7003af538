"""A session that starts in no workspace, under a user-level hook."""

import json
import os
from pathlib import Path

from learning.agents.checkout import branch_of, checkout_top
from learning.agents.delivering.listing import for_start_hook, listed
from learning.agents.delivering.loading import user_level_text
from learning.agents.hooks.launch import is_workstation, launch
from learning.agents.hooks.payloads import Call
from learning.agents.limits import MOST_NAME_CHARACTERS
from learning.agents.local.local_files import put
from learning.agents.local.spool import spool_write
from learning.agents.local.user_level import read_user_level
from learning.workspace.marker import in_main_checkout, register


def greet_elsewhere(call: Call, home: str) -> dict[str, object]:
    """It is told the personal rules that its user-level file lacks, and nothing is recorded unless it registers."""
    state, folder = read_user_level(home), call.folders[0]
    loaded = user_level_text(call.agent)
    if call.kind == "subagent":
        loaded = loaded * call.adapter.subagent_loads_files(call.fields) + call.adapter.inherited_by_subagent(
            call.fields
        )
    told, _ = for_start_hook(state["rules"], agent=call.agent, loaded=loaded, target="", language="en")
    notice, top = "", checkout_top(folder)
    root = Path(in_main_checkout(os.path.realpath(top)))
    is_chosen = top and any(root.is_relative_to(under) for under in state["agents"].get(call.agent, ()))
    if is_chosen and call.kind == "start" and not is_workstation(root):
        if not os.path.lexists(root / ".learning"):  # one that is there may be a clone's, which `init` tells
            _mark(root, home)
            given = [item["id"] for item in state["rules"]]
            target = branch_of(folder)[:MOST_NAME_CHARACTERS]
            spool_write(
                str(root),
                {"kind": "start", "session": call.session, "agent": call.agent, "target": target, "given": given},
            )
        launch(str(root), home, "init")
        notice = f"SM Learn now learns in {root}, privately: git sees nothing of it."
    if (call.source == "resume" and call.adapter.resumes_with_context) or (
        call.adapter.runs_others_hooks and not call.handler.startswith(call.agent) and call.agent in state["agents"]
    ):
        told = []  # it has them already, or gets them from its own hook
    return call.reply(context="\n".join(listed(told, "en")[2:]), notice=notice)


def _mark(root: Path, home: str) -> None:
    """Enough of a registration for this session's hooks. A folder that `git clean` emptied gets its id back."""
    known = (file.name for file in Path(home, "workspaces").glob("*") if file.read_bytes() == os.fsencode(root))
    uid = next(known, os.urandom(16).hex())
    put(str(root), "", ".gitignore", "*\n")
    put(str(root), "", "workspace.json", json.dumps({"id": uid}))
    register(home, uid, root)
