"""Taking a folder out of SM Learn."""

from contextlib import suppress
from pathlib import Path

from learning.agents.connected import connected_agents
from learning.models import Workspace
from learning.services.files.workspace_files import folder_present
from learning.services.rounds.lock import round_lock
from learning.services.running.connecting import agent_disconnect
from learning.services.storing.personal_evidence import evidence_gather
from learning.workspace import marker
from learning.workspace.safe_files import inside
from smlearn_base.home import data_home
from smlearn_base.words import Words


def workspace_remove(workspace: Workspace) -> list[Words]:
    """Its agents are disconnected and its records deleted. Its rule files and ledger stay, for `init` to take over."""
    notes: list[Words] = []
    root = Path(workspace.root)
    with round_lock(workspace):
        if folder_present(workspace):
            for agent in connected_agents(root):
                notes += agent_disconnect(workspace, agent)
            # While this file is there, hooks take the folder for a workspace, and overlook the one above it.
            inside(root, marker.MARKER).unlink()
        with suppress(FileNotFoundError):
            (data_home() / "workspaces" / workspace.uid).unlink()
        Workspace.objects.filter(pk=workspace.pk).delete()
    evidence_gather()
    return notes
