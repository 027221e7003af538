"""The monitor as a folder sees it: the team's on a workstation, and otherwise this machine's own."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import quote

from learning.agents.hooks.launch import is_workstation
from learning.workspace.marker import find_root
from monitor.errors import UnknownDecision
from smlearn_base.errors import Refused


def decision_for(folder: Path, state: object, locally: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """An agent must get an answer, so when the server gives none, this machine decides and says so."""
    if not (root := _workstation(folder)):
        return locally()
    from smlearn_site.team.workstation import client_of

    try:
        with closing(client_of(root)) as client:
            return client.monitor("", state)
    except Refused as refusal:
        return locally() | {"warning": f"decided without the team's thresholds, and not logged there: {refusal}"}


def outcome_for(folder: Path, decision_id: str, correct: bool, locally: Callable[[], None]) -> None:
    try:
        locally()
    except UnknownDecision:
        if not (root := _workstation(folder)):
            raise
        from smlearn_site.team.workstation import client_of

        with closing(client_of(root)) as client:
            client.monitor(f"{quote(decision_id, safe='')}/outcome/", {"correct": correct})


def require_local_log(folder: Path) -> None:
    """A workstation's decisions are logged on the server, so this machine's log would give a wrong answer."""
    if root := _workstation(folder):
        from smlearn_site.team.workstation import client_of

        with closing(client_of(root)) as client:
            raise Refused(
                "this folder's decisions and thresholds are on the team's server, at {server}/monitor/; for this "
                "machine's own, run the command in another folder",
                server=client.server,
            )


def _workstation(folder: Path) -> Path | None:
    root = find_root(str(folder))
    return Path(root) if root and is_workstation(root) else None
