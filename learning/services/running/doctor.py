"""The links of the chain that need the database: reading, rounds, the judge and rendering."""

from pathlib import Path

from learning.agents.checks import Check
from learning.agents.connected import HOOK_FILES, connected_agents
from learning.agents.local_files import read_briefing
from learning.models import Workspace
from learning.selectors.settings import judge_state
from learning.services.rendering.delivery import rules_deliver
from learning.services.running.intake import workspace_read
from learning.services.running.workspaces import workspace_find
from learning.services.storing.changes import locked


def database_probes(root: Path) -> list[Check]:
    workspace = workspace_find(root)
    with locked(workspace):
        checks = [Check("ok", "the database can be written")]
    checks += [Check("warn", str(warning)) for warning in workspace_read(workspace)]
    workspace.refresh_from_db()
    if workspace.render_error:
        checks.append(Check("fail", f"the rule files could not be written: {workspace.render_error}"))
    else:
        checks += [Check("warn", str(problem)) for problem in rules_deliver(workspace).problems]
    if (last := workspace.rounds.order_by("pk").last()) and last.status == "failed":
        checks.append(Check("fail", f"the last round failed: {last.error}"))
    if not read_briefing(str(root)).get("harness"):
        checks += [_heard_from(workspace, agent) for agent in connected_agents(root) if agent in HOOK_FILES]
    return [*checks, _judge()]


def _heard_from(workspace: Workspace, agent: str) -> Check:
    if last := workspace.sessions.filter(agent=agent).order_by("started_at").last():
        return Check("ok", f"{agent}: its last session began {last.started_at.astimezone():%Y-%m-%d %H:%M}")
    return Check("warn", f"{agent}: no session has been seen yet. If you have had one, the hooks await your trust")


def _judge() -> Check:
    judge = judge_state()
    if judge.paused:
        return Check("fail", f"the judge is paused after repeated failures: {judge.error}")
    if judge.error and not judge.configured:
        return Check("fail", f"the judge's settings cannot be used: {judge.error}")
    if not judge.configured:
        return Check("warn", "no judge is set up, so typed messages can only become suggestions; see `smlearn config`")
    if judge.error:
        return Check("warn", f"the judge's last call failed: {judge.error}")
    return Check("ok", f"the judge is {judge.name}" + ("" if judge.calls else "; it has not been asked yet"))
