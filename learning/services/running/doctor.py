"""The links of the chain that need the database: reading, rounds, the judge and rendering."""

from pathlib import Path

from learning.agents.connected import HOOK_FILES, connected_agents
from learning.agents.connecting.probes import Probe
from learning.agents.local.local_files import read_briefing
from learning.models import Workspace
from learning.selectors.guards import guards_hindered, guards_in_force
from learning.selectors.settings import judge_state
from learning.services.files.delivery import rules_deliver
from learning.services.running.intake import workspace_read
from learning.services.running.workspaces import workspace_find
from learning.services.storing.transactions import locked
from smlearn_base.words import Words


def database_probes(root: Path) -> list[Probe]:
    workspace = workspace_find(root)
    with locked(workspace):
        probes = [Probe("ok", Words("the database can be written"))]
    probes += [Probe("warn", warning) for warning in workspace_read(workspace)]
    workspace.refresh_from_db()
    if error := workspace.render_error:
        probes.append(Probe("fail", Words("the rule files could not be written: {error}", error=error)))
    else:
        probes += [Probe("warn", problem) for problem in rules_deliver(workspace).problems]
    if (last := workspace.rounds.order_by("pk").last()) and last.status == "failed":
        probes.append(Probe("fail", Words("the last round failed: {error}", error=last.error)))
    if not read_briefing(str(root)).get("harness"):
        probes += [_heard_from(workspace, agent) for agent in connected_agents(root) if agent in HOOK_FILES]
    guards = [*guards_in_force(workspace), *workspace.guards.filter(line_gone=True)]
    return [*probes, *(Probe("warn", cause) for cause in guards_hindered(workspace, guards)), _judge()]


def _heard_from(workspace: Workspace, agent: str) -> Probe:
    if last := workspace.sessions.filter(agent=agent).order_by("started_at").last():
        began = f"{last.started_at.astimezone():%Y-%m-%d %H:%M}"
        return Probe("ok", Words("{agent}: its last session began {began}", agent=agent, began=began))
    return Probe(
        "warn",
        Words("{agent}: no session has been seen yet. If you have had one, the hooks await your trust", agent=agent),
    )


def _judge() -> Probe:
    judge = judge_state()
    error = judge.error
    if judge.paused:
        return Probe("fail", Words("the judge is paused after repeated failures: {error}", error=error))
    if error and not judge.configured:
        return Probe("fail", Words("the judge's settings cannot be used: {error}", error=error))
    if not judge.configured:
        return Probe(
            "warn",
            Words(
                "no judge is set up, so only near-repeats are noticed, and you must confirm each; see `smlearn config`"
            ),
        )
    if error:
        return Probe("warn", Words("the judge's last call failed: {error}", error=error))
    if judge.calls:
        return Probe("ok", Words("the judge is {name}", name=judge.name))
    return Probe("ok", Words("the judge is {name}; it has not been asked yet", name=judge.name))
