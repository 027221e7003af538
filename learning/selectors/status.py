from collections import Counter
from dataclasses import asdict
from typing import Any

from learning.models import Workspace
from learning.selectors.facts import new_events, new_sessions
from learning.selectors.instructions.enforcing import enforced_in
from learning.selectors.lists import open_proposals, watched


def status_of(workspace: Workspace) -> dict[str, Any]:
    last = workspace.last_round_at
    return {
        "id": workspace.uid,
        "name": workspace.name,
        "root": workspace.root,
        "profile": workspace.profile_name,
        "paused": workspace.paused,
        "events": workspace.events.count(),
        "new_events": new_events(workspace).count(),
        "new_sessions": new_sessions(workspace).count(),
        "bad_lines": workspace.bad_lines.count(),
        "rules": dict(Counter(workspace.rules.values_list("status", flat=True))),
        "enforced": [
            asdict(one)
            | {"last_caught": one.last_caught and one.last_caught.astimezone().isoformat(timespec="minutes")}
            for one in enforced_in(workspace)
        ],
        "proposals": open_proposals(workspace).count(),
        "vetoes": workspace.vetoes.filter(lifted_at=None).count(),
        "watch": watched(workspace).count(),
        "rounds": workspace.round_count,
        "last_round": last.astimezone().isoformat(timespec="minutes") if last else None,
        "render_error": workspace.render_error or None,
    }
