"""Connecting an agent to a folder of this machine's own user."""

from pathlib import Path

from learning.agents.adapters import AGENTS
from learning.agents.connecting.installation import carry_out, plan_connect, require_suits
from learning.home import data_home
from learning.models import Workspace
from learning.services.rendering.projection import files_render
from learning.services.running.workspaces import workspace_register
from learning.words import Words


def agent_connect(folder: Path, agent: str) -> tuple[Workspace, list[Words]]:
    """Registers the folder if need be. Returns what the person should know."""
    adapter, home = AGENTS[agent], data_home()
    require_suits(folder, agent)
    plan_connect(folder, agent, home)  # settings that cannot be merged stop it before any change
    registered = workspace_register(folder, profile_name=adapter.profile or None)
    plan = plan_connect(Path(registered.workspace.root), agent, home)
    carry_out(plan, home)
    files_render(registered.workspace)
    return registered.workspace, [*registered.notes, *plan.warnings]
