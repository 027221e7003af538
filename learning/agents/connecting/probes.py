"""The links of the chain that files alone can show: settings, the program, the spool and what each agent loads."""

import json
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from learning.agents.adapters import HOOKED
from learning.agents.connected import HOOK_FILES, agents_at_work, connected_agents
from learning.agents.connecting import settings_files as files
from learning.agents.connecting.hindrances import switched_off_in
from learning.agents.connecting.installation import left_alone
from learning.agents.connecting.program import hook_words, program_words, shell_line
from learning.agents.connecting.worktrees import linked_worktrees
from learning.agents.delivering.listing import without_room
from learning.agents.delivering.loading import glance, loaded_text, user_level_text
from learning.agents.hook import registered_root
from learning.agents.hooks.launch import is_workstation, server_runs
from learning.agents.local.faults import LOG, recent_faults
from learning.agents.local.local_files import read_briefing
from learning.agents.local.spool import spooled_files
from learning.agents.local.user_level import read_user_level
from learning.agents.user_files import read_exactly
from learning.workspace.git_files import is_tracked
from smlearn_base.errors import Refused
from smlearn_base.words import Words, about

MOST_FAULTS = 5
PROBE_SECONDS = 20


class Probe(NamedTuple):
    level: Literal["ok", "warn", "fail"]
    words: Words


def _about(subject: str, probe: Probe) -> Probe:
    return Probe(probe.level, about(subject, probe.words))


def failure(error: Exception) -> Probe:
    return Probe("fail", Words.verbatim(error))


def folder_probes(folder: Path, home: Path) -> Iterator[Probe]:
    if root := registered_root(str(folder), str(home)):
        yield Probe("ok", Words("the workspace is {root}", root=root))
        for place in (Path(root, ".learning"), home):
            try:
                with tempfile.TemporaryFile(dir=place, buffering=0) as file:
                    file.write(bytes(4096))
            except OSError as error:
                yield Probe(
                    "fail", Words("hooks cannot write in {place}: {strerror}", place=place, strerror=error.strerror)
                )
        yield _spool(root, home)
    else:
        yield Probe(
            "fail",
            Words(
                "{folder} is in no registered workspace, so hooks do nothing; run `smlearn connect AGENT`",
                folder=folder,
            ),
        )
    faults = recent_faults(home)
    for fault in faults[-MOST_FAULTS:]:
        yield Probe("warn", Words.verbatim(fault))
    if len(faults) > MOST_FAULTS:
        yield Probe(
            "warn", Words("this week had {count} such faults; all are in {home}", count=len(faults), home=home / LOG)
        )


def _spool(root: str, home: Path) -> Probe:
    try:
        waiting = len(spooled_files(root))
    except OSError as error:
        return Probe("fail", Words("the spool cannot be read: {error}", error=error))
    if waiting and is_workstation(root):
        return Probe("warn", Words("{count} of the hooks' records wait to be sent", count=waiting))
    if waiting:
        return Probe("warn", Words("{count} of the hooks' records wait to be read", count=waiting))
    if is_workstation(root):
        return Probe("ok", Words("everything spooled has reached the team's server"))
    if server_runs(str(home)):
        return Probe("ok", Words("the server runs the rounds"))
    return Probe("ok", Words("hooks start rounds as they fall due"))


def agent_probes(root: Path, home: Path) -> Iterator[Probe]:
    agents, for_the_user = connected_agents(root), read_user_level(home)["agents"]
    if not agents and not for_the_user:
        yield Probe("warn", Words("no agent is connected; run `smlearn connect AGENT`"))
    for adapter in agents_at_work(root, home):
        if name := switched_off_in(root, adapter):
            yield Probe("fail", about(f"{adapter.name}, {name}", Words("disableAllHooks is set, so no hook runs")))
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
            found = program or Words("not on this PATH")
            runs = Words("its block runs `smlearn`, {found}", found=found)
            yield Probe("ok" if program else "warn", about(agent, runs))
            continue
        for name, examine in ((HOOK_FILES[agent], _hooks), (files.MCP_FILES[agent], partial(_server, root))):
            try:
                probe = examine(files.parse_settings(name, read_exactly(root, name)), agent, home)
            except (Refused, OSError, ValueError, subprocess.TimeoutExpired) as error:
                probe = _about(name, failure(error))
            yield _about(agent, probe)
        yield _about(agent, _rules(root, agent))
        for top in () if HOOKED[agent].hooks_reach_worktrees or agent in for_the_user else linked_worktrees(root):
            if agent not in connected_agents(top):
                unhooked = Words(
                    "no hook runs in the worktree {top}; run `smlearn connect {agent}` there", top=top, agent=agent
                )
                yield Probe("warn", about(agent, unhooked))


def _mended_by_connecting(level: Literal["warn", "fail"], agent: str, fault: Words) -> Probe:
    return Probe(level, Words("{fault}; run `smlearn connect {agent}` again", fault=fault, agent=agent))


def _stale(what: Words, program: str, agent: str) -> Probe:
    starts = Words("{what} starts {program}", what=what, program=program)
    if not shutil.which(program):
        return _mended_by_connecting("fail", agent, Words("{starts}, which is no longer there", starts=starts))
    other = Words("{starts}, with another installation or data folder than this", starts=starts)
    return _mended_by_connecting("warn", agent, other)


def _hooks(settings: files.Settings, agent: str, home: Path, *, user: bool = False) -> Probe:
    installed = files.installed_hooks(settings)
    missing = {event: kind for event, kind in HOOKED[agent].events.items() if event not in installed}
    connection = agent + " --user" * user
    lacking = Words("there is no hook for {events}", events=Words.listed(missing))
    if set(missing.values()) & {"start", "message", "end"}:
        return _mended_by_connecting("fail", connection, lacking)
    words = hook_words(agent, home)
    others = set(installed.values()) - set(files.hook_commands(agent, home, user=user).values())
    if others and any(shlex.split(line)[: len(words)] != shlex.split(shell_line(words)) for line in others):
        program = shlex.split(min(others))[0]  # never run: it came from the workspace
        return _stale(Words("the hook"), program, connection)
    probe = json.dumps({"hook_event_name": "Doctor"}).encode()
    done = subprocess.run(words, input=probe, capture_output=True, timeout=PROBE_SECONDS, check=False)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()[-200:]
        return Probe("fail", Words("the hook does not start: {said}", said=said))
    if set(missing.values()) == {"subagent"} or (others and not missing):
        fault = Words("the hooks are those of an earlier release, which gave subagents no rules")
        return _mended_by_connecting("warn", connection, fault)
    if missing:
        fault = Words("rules are learned and delivered, but guards cannot act: {lacking}", lacking=lacking)
        return _mended_by_connecting("warn", connection, fault)
    return Probe("ok", Words("the hooks are installed, and start"))


def _server(root: Path, settings: files.Settings, agent: str, home: Path) -> Probe:
    if not (entry := files.installed_server(settings, agent)):
        name, for_the_user = files.MCP_FILES[agent], Path(HOOKED[agent].user_files().mcp)
        if agent in read_user_level(home)["agents"] and files.SERVER in glance(for_the_user):
            return Probe("ok", Words("the MCP server is installed"))
        if is_tracked(root, name):
            return Probe("warn", left_alone(name, agent, Words("MCP server")))
        return _mended_by_connecting("warn", agent, Words("the MCP server is not in {name}", name=name))
    environment = entry.get("env")
    same_home = isinstance(environment, dict) and environment.get("SMLEARN_HOME") == str(home)
    if entry.get("command") != program_words()[0] or not same_home:
        return _stale(Words("the MCP server"), str(entry.get("command")), agent)
    return Probe("ok", Words("the MCP server is installed"))


def _rules(root: Path, agent: str) -> Probe:
    if not (briefing := read_briefing(str(root))):
        return _mended_by_connecting("fail", agent, Words("no rules have been delivered"))
    if briefing["harness"]:
        return Probe("ok", Words("the harness's preamble loads the rules"))
    items, loaded = briefing["rules"], loaded_text(agent, root) + user_level_text(agent)
    if twice := ", ".join(item["id"] for item in items if loaded.count(item["line"]) > 1):
        return Probe("warn", Words("loads {twice} twice; take the copy out of your own files", twice=twice))
    if left_out := ", ".join(sorted(without_room(items, agent=agent, loaded=loaded, language=briefing["language"]))):
        return Probe("fail", Words("has no room for {left_out}; see `smlearn proposals`", left_out=left_out))
    in_files = sum(item["line"] in loaded for item in items)
    told = len(items) - in_files
    return Probe(
        "ok", Words("rules in its files: {in_files}; through the start hook: {told}", in_files=in_files, told=told)
    )
