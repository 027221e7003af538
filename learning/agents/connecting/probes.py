"""The links of the chain that files alone can show: settings, the program, the spool and what each agent loads."""

import json
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from learning.agents.adapters import HOOKED
from learning.agents.connected import HOOK_FILES, connected_agents
from learning.agents.connecting import settings_files as files
from learning.agents.connecting.program import hook_words, program_words
from learning.agents.delivering.listing import without_room
from learning.agents.delivering.loading import glance, loaded_text, user_level_text
from learning.agents.hook import registered_root
from learning.agents.hooks.launch import is_workstation, server_runs
from learning.agents.local.faults import LOG, recent_faults
from learning.agents.local.local_files import read_briefing
from learning.agents.local.spool import spooled_files
from learning.agents.local.user_level import read_user_level
from learning.agents.user_files import read_exactly
from smlearn_base.errors import Refused
from smlearn_base.words import Words

MOST_FAULTS = 5
PROBE_SECONDS = 20


class Probe(NamedTuple):
    level: Literal["ok", "warn", "fail"]
    text: str


class _Text(str):
    """A probe's English text, which carries its Chinese. Programs unpack a probe as a pair, so that has no room."""

    zh = ""


def probe_of(level: Literal["ok", "warn", "fail"], en: str, zh: str) -> Probe:
    text = _Text(en)
    text.zh = zh
    return Probe(level, text)


def probe_text(probe: Probe, language: str) -> str:
    return Words(probe.text, getattr(probe.text, "zh", probe.text)).in_language(language)


def _about(subject: str, probe: Probe) -> Probe:
    return probe_of(probe.level, f"{subject}: {probe.text}", f"{subject}：{probe_text(probe, 'zh')}")


def failure(error: Exception) -> Probe:
    return probe_of("fail", str(error), error.words.zh if isinstance(error, Refused) else str(error))


def folder_probes(folder: Path, home: Path) -> Iterator[Probe]:
    if root := registered_root(str(folder), str(home)):
        yield probe_of("ok", f"the workspace is {root}", f"工作区是 {root}")
        for place in (Path(root, ".learning"), home):
            try:
                with tempfile.TemporaryFile(dir=place, buffering=0) as file:
                    file.write(bytes(4096))
            except OSError as error:
                yield probe_of(
                    "fail",
                    f"hooks cannot write in {place}: {error.strerror}",
                    f"钩子无法写入 {place}：{error.strerror}",
                )
        yield _spool(root, home)
    else:
        yield probe_of(
            "fail",
            f"{folder} is in no registered workspace, so hooks do nothing; run `smlearn connect AGENT`",
            f"{folder} 不在任何已登记的工作区内，钩子不会工作；请运行 `smlearn connect AGENT`",
        )
    faults = recent_faults(home)
    for fault in faults[-MOST_FAULTS:]:
        yield Probe("warn", fault)
    if len(faults) > MOST_FAULTS:
        yield probe_of(
            "warn",
            f"this week had {len(faults)} such faults; all are in {home / LOG}",
            f"本周共有 {len(faults)} 次此类故障，详见 {home / LOG}",
        )


def _spool(root: str, home: Path) -> Probe:
    try:
        waiting = len(spooled_files(root))
    except OSError as error:
        return probe_of("fail", f"the spool cannot be read: {error}", f"无法读取钩子的暂存记录：{error}")
    if waiting:
        en, zh = ("sent", "发送") if is_workstation(root) else ("read", "读取")
        return probe_of("warn", f"{waiting} of the hooks' records wait to be {en}", f"有 {waiting} 条钩子记录等待{zh}")
    if is_workstation(root):
        return probe_of("ok", "everything spooled has reached the team's server", "所有暂存记录都已送达团队服务器")
    if server_runs(str(home)):
        return probe_of("ok", "the server runs the rounds", "学习轮次由服务端运行")
    return probe_of("ok", "hooks start rounds as they fall due", "到期的学习轮次由钩子启动")


def agent_probes(root: Path, home: Path) -> Iterator[Probe]:
    agents, for_the_user = connected_agents(root), read_user_level(home)["agents"]
    if not agents and not for_the_user:
        yield probe_of(
            "warn",
            "no agent is connected; run `smlearn connect AGENT`",
            "尚未连接智能体；请运行 `smlearn connect AGENT`",
        )
    for agent in for_the_user:
        path = Path(HOOKED[agent].user_files().hooks)
        try:
            probe = _hooks(files.parse_settings(path.name, glance(path)), agent, home, user=True)
        except (Refused, OSError, ValueError, subprocess.TimeoutExpired) as error:
            probe = _about(str(path), failure(error))
        yield _about(f"{agent} --user", probe)
    for agent in agents:
        if agent not in HOOK_FILES:
            program = shutil.which("smlearn")
            yield probe_of(
                "ok" if program else "warn",
                f"{agent}: its block runs `smlearn`, {program or 'not on this PATH'}",
                f"{agent}：其指令块会运行 `smlearn`，{program or '但它不在当前 PATH 中'}",
            )
            continue
        for name, examine in ((HOOK_FILES[agent], _hooks), (files.MCP_FILES[agent], _server)):
            try:
                probe = examine(files.parse_settings(name, read_exactly(root, name)), agent, home)
            except (Refused, OSError, ValueError, subprocess.TimeoutExpired) as error:
                probe = _about(name, failure(error))
            yield _about(agent, probe)
        yield _about(agent, _rules(root, agent))


def _mended_by_connecting(level: Literal["warn", "fail"], agent: str, en: str, zh: str) -> Probe:
    return probe_of(level, f"{en}; run `smlearn connect {agent}` again", f"{zh}；请重新运行 `smlearn connect {agent}`")


def _stale(what: Words, program: str, agent: str) -> Probe:
    en, zh = f"{what.en} starts {program}", f"{what.zh}启动的是 {program}"
    if not shutil.which(program):
        return _mended_by_connecting("fail", agent, f"{en}, which is no longer there", f"{zh}，但它已不存在")
    return _mended_by_connecting(
        "warn",
        agent,
        f"{en}, with another installation or data folder than this",
        f"{zh}，其安装位置或数据目录与当前不同",
    )


def _hooks(settings: files.Settings, agent: str, home: Path, *, user: bool = False) -> Probe:
    installed = files.installed_hooks(settings)
    missing = {event: kind for event, kind in HOOKED[agent].events.items() if event not in installed}
    connection = agent + " --user" * user
    en, zh = f"there is no hook for {', '.join(missing)}", f"缺少 {'、'.join(missing)} 的钩子"
    if set(missing.values()) & {"start", "message", "end"}:
        return _mended_by_connecting("fail", connection, en, zh)
    if settings.get("disableAllHooks"):
        return probe_of("fail", "disableAllHooks is set, so no hook runs", "已设置 disableAllHooks，所有钩子都不会运行")
    words = hook_words(agent, home)
    if others := set(installed.values()) - set(files.hook_commands(agent, home, user=user).values()):
        program = shlex.split(min(others))[0]  # never run: it came from the workspace
        return _stale(Words("the hook", "钩子"), program, connection)
    probe = json.dumps({"hook_event_name": "Doctor"}).encode()
    done = subprocess.run(words, input=probe, capture_output=True, timeout=PROBE_SECONDS, check=False)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()[-200:]
        return probe_of("fail", f"the hook does not start: {said}", f"钩子无法启动：{said}")
    if missing:
        return _mended_by_connecting(
            "warn",
            connection,
            f"rules are learned and delivered, but guards cannot act: {en}",
            f"规则可以学习和下发，但守卫无法生效：{zh}",
        )
    return probe_of("ok", "the hooks are installed, and start", "钩子已安装，可以启动")


def _server(settings: files.Settings, agent: str, home: Path) -> Probe:
    if not (entry := files.installed_server(settings, agent)):
        name = files.MCP_FILES[agent]
        return _mended_by_connecting("warn", agent, f"the MCP server is not in {name}", f"{name} 中没有 MCP 服务")
    environment = entry.get("env")
    same_home = isinstance(environment, dict) and environment.get("SMLEARN_HOME") == str(home)
    if entry.get("command") != program_words()[0] or not same_home:
        return _stale(Words("the MCP server", "MCP 服务"), str(entry.get("command")), agent)
    return probe_of("ok", "the MCP server is installed", "MCP 服务已安装")


def _rules(root: Path, agent: str) -> Probe:
    if not (briefing := read_briefing(str(root))):
        return _mended_by_connecting("fail", agent, "no rules have been delivered", "规则尚未下发")
    if briefing["harness"]:
        return probe_of("ok", "the harness's preamble loads the rules", "规则由 Harness 的前置流程加载")
    items, loaded = briefing["rules"], loaded_text(agent, root) + user_level_text(agent)
    if twice := ", ".join(item["id"] for item in items if loaded.count(item["line"]) > 1):
        return probe_of(
            "warn",
            f"loads {twice} twice; take the copy out of your own files",
            f"{twice} 被加载了两次；请从你自己的文件中删去副本",
        )
    if left_out := ", ".join(sorted(without_room(items, agent=agent, loaded=loaded, language=briefing["language"]))):
        return probe_of(
            "fail",
            f"has no room for {left_out}; see `smlearn proposals`",
            f"容纳不下 {left_out}；请查看 `smlearn proposals`",
        )
    in_files = sum(item["line"] in loaded for item in items)
    told = len(items) - in_files
    return probe_of(
        "ok",
        f"rules in its files: {in_files}; through the start hook: {told}",
        f"其文件中有 {in_files} 条规则，另有 {told} 条经启动钩子下发",
    )
