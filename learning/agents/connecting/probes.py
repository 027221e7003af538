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
from learning.errors import Refused

MOST_FAULTS = 5
PROBE_SECONDS = 20


class Probe(NamedTuple):
    level: Literal["ok", "warn", "fail"]
    text: str


def folder_probes(folder: Path, home: Path) -> Iterator[Probe]:
    if root := registered_root(str(folder), str(home)):
        yield Probe("ok", f"the workspace is {root}")
        for place in (Path(root, ".learning"), home):
            try:
                with tempfile.TemporaryFile(dir=place, buffering=0) as file:
                    file.write(bytes(4096))
            except OSError as error:
                yield Probe("fail", f"hooks cannot write in {place}: {error.strerror}")
        yield _spool(root, home)
    else:
        yield Probe("fail", f"{folder} is in no registered workspace, so hooks do nothing; run `smlearn connect AGENT`")
    faults = recent_faults(home)
    for fault in faults[-MOST_FAULTS:]:
        yield Probe("warn", fault)
    if len(faults) > MOST_FAULTS:
        yield Probe("warn", f"this week had {len(faults)} such faults; all are in {home / LOG}")


def _spool(root: str, home: Path) -> Probe:
    try:
        waiting = len(spooled_files(root))
    except OSError as error:
        return Probe("fail", f"the spool cannot be read: {error}")
    if waiting:
        return Probe("warn", f"{waiting} of the hooks' records wait to be {'sent' if is_workstation(root) else 'read'}")
    if is_workstation(root):
        return Probe("ok", "everything spooled has reached the team's server")
    return Probe(
        "ok", "the server runs the rounds" if server_runs(str(home)) else "hooks start rounds as they fall due"
    )


def agent_probes(root: Path, home: Path) -> Iterator[Probe]:
    agents, for_the_user = connected_agents(root), read_user_level(home)["agents"]
    if not agents and not for_the_user:
        yield Probe("warn", "no agent is connected; run `smlearn connect AGENT`")
    for agent in for_the_user:
        path = Path(HOOKED[agent].user_files().hooks)
        try:
            level, text = _hooks(files.parse_settings(path.name, glance(path)), agent, home, user=True)
        except (Refused, OSError, ValueError, subprocess.TimeoutExpired) as error:
            level, text = "fail", f"{path}: {error}"
        yield Probe(level, f"{agent} --user: {text}")
    for agent in agents:
        if agent not in HOOK_FILES:
            found = shutil.which("smlearn")
            yield Probe("ok" if found else "warn", f"{agent}: its block runs `smlearn`, {found or 'not on this PATH'}")
            continue
        for name, probe in ((HOOK_FILES[agent], _hooks), (files.MCP_FILES[agent], _server)):
            try:
                level, text = probe(files.parse_settings(name, read_exactly(root, name)), agent, home)
            except (Refused, OSError, ValueError, subprocess.TimeoutExpired) as error:
                yield Probe("fail", f"{agent}: {name}: {error}")
            else:
                yield Probe(level, f"{agent}: {text}")
        yield _rules(root, agent)


def _stale(what: str, program: str, agent: str) -> Probe:
    mend = f"run `smlearn connect {agent}` again"
    if not shutil.which(program):
        return Probe("fail", f"{what} starts {program}, which is no longer there; {mend}")
    return Probe("warn", f"{what} starts {program}, with another installation or data folder than this; {mend}")


def _hooks(settings: files.Settings, agent: str, home: Path, *, user: bool = False) -> Probe:
    installed = files.installed_hooks(settings)
    missing = {event: kind for event, kind in HOOKED[agent].events.items() if event not in installed}
    mend = f"there is no hook for {', '.join(missing)}; run `smlearn connect {agent}{' --user' * user}` again"
    if set(missing.values()) & {"start", "message", "end"}:
        return Probe("fail", mend)
    if settings.get("disableAllHooks"):
        return Probe("fail", "disableAllHooks is set, so no hook runs")
    words = hook_words(agent, home)
    if others := set(installed.values()) - set(files.hook_commands(agent, home, user=user).values()):
        return _stale("the hook", shlex.split(min(others))[0], agent)  # never run: it came from the workspace
    probe = json.dumps({"hook_event_name": "Doctor"}).encode()
    done = subprocess.run(words, input=probe, capture_output=True, timeout=PROBE_SECONDS, check=False)
    if done.returncode:
        return Probe("fail", f"the hook does not start: {done.stderr.decode(errors='replace').strip()[-200:]}")
    if missing:
        return Probe("warn", f"rules are learned and delivered, but guards cannot act: {mend}")
    return Probe("ok", "the hooks are installed, and start")


def _server(settings: files.Settings, agent: str, home: Path) -> Probe:
    if not (entry := files.installed_server(settings, agent)):
        return Probe("warn", f"the MCP server is not in {files.MCP_FILES[agent]}; run `smlearn connect {agent}` again")
    environment = entry.get("env")
    same_home = isinstance(environment, dict) and environment.get("SMLEARN_HOME") == str(home)
    if entry.get("command") != program_words()[0] or not same_home:
        return _stale("the MCP server", str(entry.get("command")), agent)
    return Probe("ok", "the MCP server is installed")


def _rules(root: Path, agent: str) -> Probe:
    if not (briefing := read_briefing(str(root))):
        return Probe("fail", f"{agent}: no rules have been delivered; run `smlearn connect {agent}` again")
    if briefing["harness"]:
        return Probe("ok", f"{agent}: the harness's preamble loads the rules")
    items, loaded = briefing["rules"], loaded_text(agent, root) + user_level_text(agent)
    if twice := [item["id"] for item in items if loaded.count(item["line"]) > 1]:
        return Probe("warn", f"{agent}: loads {', '.join(twice)} twice; take the copy out of your own files")
    if left_out := without_room(items, agent=agent, loaded=loaded, language=briefing["language"]):
        return Probe("fail", f"{agent}: has no room for {', '.join(sorted(left_out))}; see `smlearn proposals`")
    in_files = sum(item["line"] in loaded for item in items)
    return Probe("ok", f"{agent}: rules in its files: {in_files}; through the start hook: {len(items) - in_files}")
