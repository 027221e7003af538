"""The links of the chain that need the database: reading, rounds, the judge and rendering."""

from pathlib import Path

from learning.agents.connected import HOOK_FILES, connected_agents
from learning.agents.connecting.probes import Probe, probe_of
from learning.agents.local.local_files import read_briefing
from learning.models import Workspace
from learning.selectors.settings import judge_state
from learning.services.files.delivery import rules_deliver
from learning.services.running.intake import workspace_read
from learning.services.running.workspaces import workspace_find
from learning.services.storing.transactions import locked


def database_probes(root: Path) -> list[Probe]:
    workspace = workspace_find(root)
    with locked(workspace):
        probes = [probe_of("ok", "the database can be written", "数据库可以写入")]
    probes += [probe_of("warn", warning.en, warning.zh) for warning in workspace_read(workspace)]
    workspace.refresh_from_db()
    if error := workspace.render_error:
        probes.append(probe_of("fail", f"the rule files could not be written: {error}", f"规则文件未能写入：{error}"))
    else:
        probes += [probe_of("warn", problem.en, problem.zh) for problem in rules_deliver(workspace).problems]
    if (last := workspace.rounds.order_by("pk").last()) and last.status == "failed":
        probes.append(probe_of("fail", f"the last round failed: {last.error}", f"上一轮学习失败：{last.error}"))
    if not read_briefing(str(root)).get("harness"):
        probes += [_heard_from(workspace, agent) for agent in connected_agents(root) if agent in HOOK_FILES]
    return [*probes, _judge()]


def _heard_from(workspace: Workspace, agent: str) -> Probe:
    if last := workspace.sessions.filter(agent=agent).order_by("started_at").last():
        began = f"{last.started_at.astimezone():%Y-%m-%d %H:%M}"
        return probe_of("ok", f"{agent}: its last session began {began}", f"{agent}：最近一次会话开始于 {began}")
    return probe_of(
        "warn",
        f"{agent}: no session has been seen yet. If you have had one, the hooks await your trust",
        f"{agent}：尚未见到会话。如果已经用过，说明钩子还在等待你的信任确认",
    )


def _judge() -> Probe:
    judge = judge_state()
    error = judge.error
    if judge.paused:
        return probe_of(
            "fail", f"the judge is paused after repeated failures: {error}", f"评审连续失败，已暂停：{error}"
        )
    if error and not judge.configured:
        return probe_of("fail", f"the judge's settings cannot be used: {error}", f"评审的设置不可用：{error}")
    if not judge.configured:
        return probe_of(
            "warn",
            "no judge is set up, so only near-repeats are noticed, and you must confirm each; see `smlearn config`",
            "尚未配置评审，只能发现几乎相同的重复，且每条都需你确认；参见 `smlearn config`",
        )
    if error:
        return probe_of("warn", f"the judge's last call failed: {error}", f"评审上次调用失败：{error}")
    en, zh = ("", "") if judge.calls else ("; it has not been asked yet", "，尚未调用过")
    return probe_of("ok", f"the judge is {judge.name}{en}", f"评审是 {judge.name}{zh}")
