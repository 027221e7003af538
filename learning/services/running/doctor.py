"""The links of the chain that need the database: reading, rounds, the judge and rendering."""

from pathlib import Path

from learning.agents.connected import HOOK_FILES, connected_agents
from learning.agents.connecting.probes import Probe
from learning.agents.local.local_files import read_briefing
from learning.models import Workspace
from learning.selectors.settings import judge_state
from learning.services.rendering.delivery import rules_deliver
from learning.services.running.intake import workspace_read
from learning.services.running.workspaces import workspace_find
from learning.services.storing.changes import locked


def database_probes(root: Path) -> list[Probe]:
    workspace = workspace_find(root)
    with locked(workspace):
        probes = [Probe("ok", "the database can be written")]
    probes += [Probe("warn", str(warning)) for warning in workspace_read(workspace)]
    workspace.refresh_from_db()
    if workspace.render_error:
        probes.append(Probe("fail", f"the rule files could not be written: {workspace.render_error}"))
    else:
        probes += [Probe("warn", str(problem)) for problem in rules_deliver(workspace).problems]
    if (last := workspace.rounds.order_by("pk").last()) and last.status == "failed":
        probes.append(Probe("fail", f"the last round failed: {last.error}"))
    if not read_briefing(str(root)).get("harness"):
        probes += [_heard_from(workspace, agent) for agent in connected_agents(root) if agent in HOOK_FILES]
    return [*probes, _judge()]


def _heard_from(workspace: Workspace, agent: str) -> Probe:
    if last := workspace.sessions.filter(agent=agent).order_by("started_at").last():
        return Probe("ok", f"{agent}: its last session began {last.started_at.astimezone():%Y-%m-%d %H:%M}")
    return Probe("warn", f"{agent}: no session has been seen yet. If you have had one, the hooks await your trust")


def _judge() -> Probe:
    judge = judge_state()
    if judge.paused:
        return Probe("fail", f"the judge is paused after repeated failures: {judge.error}")
    if judge.error and not judge.configured:
        return Probe("fail", f"the judge's settings cannot be used: {judge.error}")
    if not judge.configured:
        return Probe("warn", "no judge is set up, so typed messages can only become suggestions; see `smlearn config`")
    if judge.error:
        return Probe("warn", f"the judge's last call failed: {judge.error}")
    return Probe("ok", f"the judge is {judge.name}" + ("" if judge.calls else "; it has not been asked yet"))
