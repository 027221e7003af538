"""Connecting an agent to a registered workspace, for the pages. Each returns what the person should know."""

from collections.abc import Callable
from pathlib import Path

from learning.agents.connecting.installation import Plan, carry_out, plan_connect, plan_disconnect, require_suits
from learning.agents.connecting.worktrees import worktrees_connect, worktrees_disconnect
from learning.models import Workspace
from learning.services.files.projection import files_render
from learning.services.files.workspace_files import folder_present
from smlearn_base.errors import Refused
from smlearn_base.home import data_home
from smlearn_base.words import Words


def agent_connect(workspace: Workspace, agent: str) -> list[Words]:
    require_suits(Path(workspace.root), agent)
    return _carried_out(workspace, plan_connect, agent) + worktrees_connect(Path(workspace.root), data_home())


def agent_disconnect(workspace: Workspace, agent: str) -> list[Words]:
    warnings = _carried_out(workspace, plan_disconnect, agent)
    worktrees_disconnect(Path(workspace.root), agent, data_home())
    return warnings


def _carried_out(workspace: Workspace, planner: Callable[[Path, str, Path], Plan], agent: str) -> list[Words]:
    if not folder_present(workspace):
        raise Refused("the folder {root} is missing", root=workspace.root)
    plan = planner(Path(workspace.root), agent, data_home())
    carry_out(plan, data_home())
    files_render(workspace)
    return plan.warnings
