"""The links of the chain that files alone can show: settings, the program, the spool and what each agent loads."""

import json
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from learning.agents import settings_files as files
from learning.agents.connected import HOOK_FILES, connected_agents
from learning.agents.faults import LOG, recent_faults
from learning.agents.hook import registered_root
from learning.agents.launch import is_workstation, server_runs
from learning.agents.listing import without_room
from learning.agents.loading import loaded_text
from learning.agents.local_files import read_briefing
from learning.agents.program import hook_words, program_words, shell_line
from learning.agents.spool import spooled_files
from learning.agents.user_files import read_exactly
from learning.errors import Refused

MOST_FAULTS = 5
PROBE_SECONDS = 20


class Check(NamedTuple):
    level: Literal["ok", "warn", "fail"]
    text: str


def folder_checks(folder: Path, home: Path) -> Iterator[Check]:
    if root := registered_root(str(folder), str(home)):
        yield Check("ok", f"the workspace is {root}")
        for place in (Path(root, ".learning"), home):
            try:
                with tempfile.TemporaryFile(dir=place, buffering=0) as probe:
                    probe.write(bytes(4096))
            except OSError as error:
                yield Check("fail", f"hooks cannot write in {place}: {error.strerror}")
        yield _spool(root, home)
    else:
        yield Check("fail", f"{folder} is in no registered workspace, so hooks do nothing; run `smlearn connect AGENT`")
    faults = recent_faults(home)
    for fault in faults[-MOST_FAULTS:]:
        yield Check("warn", fault)
    if len(faults) > MOST_FAULTS:
        yield Check("warn", f"this week had {len(faults)} such faults; all are in {home / LOG}")


def _spool(root: str, home: Path) -> Check:
    try:
        waiting = len(spooled_files(root))
    except OSError as error:
        return Check("fail", f"the spool cannot be read: {error}")
    if waiting:
        return Check("warn", f"{waiting} of the hooks' records wait to be {'sent' if is_workstation(root) else 'read'}")
    if is_workstation(root):
        return Check("ok", "everything spooled has reached the team's server")
    return Check(
        "ok", "the server runs the rounds" if server_runs(str(home)) else "hooks start rounds as they fall due"
    )


def agent_checks(root: Path, home: Path) -> Iterator[Check]:
    if not (agents := connected_agents(root)):
        yield Check("warn", "no agent is connected; run `smlearn connect AGENT`")
    for agent in agents:
        if agent == "harness":
            found = shutil.which("smlearn")
            yield Check("ok" if found else "warn", f"harness: its block runs `smlearn`, {found or 'not on this PATH'}")
            continue
        for name, check in ((HOOK_FILES[agent], _hooks), (files.MCP_FILES[agent], _server)):
            try:
                level, text = check(files.parse_settings(name, read_exactly(root, name)), agent, home)
            except (Refused, OSError, ValueError, subprocess.TimeoutExpired) as error:
                yield Check("fail", f"{agent}: {name}: {error}")
            else:
                yield Check(level, f"{agent}: {text}")
        yield _rules(root, agent)


def _stale(what: str, program: str, agent: str) -> Check:
    mend = f"run `smlearn connect {agent}` again"
    if not shutil.which(program):
        return Check("fail", f"{what} starts {program}, which is no longer there; {mend}")
    return Check("warn", f"{what} starts {program}, with another installation or data folder than this; {mend}")


def _hooks(settings: files.Settings, agent: str, home: Path) -> Check:
    installed = files.installed_hooks(settings)
    if missing := [event for event in files.hook_timeouts(agent) if event not in installed]:
        return Check("fail", f"there is no hook for {', '.join(missing)}; run `smlearn connect {agent}` again")
    if settings.get("disableAllHooks"):
        return Check("fail", "disableAllHooks is set, so no hook runs")
    words = hook_words(agent, home)
    if others := set(installed.values()) - {shell_line(words)}:
        return _stale("the hook", shlex.split(min(others))[0], agent)  # never run: it came from the workspace
    probe = json.dumps({"hook_event_name": "Doctor"}).encode()
    done = subprocess.run(words, input=probe, capture_output=True, timeout=PROBE_SECONDS, check=False)
    if done.returncode:
        return Check("fail", f"the hook does not start: {done.stderr.decode(errors='replace').strip()[-200:]}")
    return Check("ok", "the hooks are installed, and start")


def _server(settings: files.Settings, agent: str, home: Path) -> Check:
    if not (entry := files.installed_server(settings, agent)):
        return Check("warn", f"the MCP server is not in {files.MCP_FILES[agent]}; run `smlearn connect {agent}` again")
    environment = entry.get("env")
    same_home = isinstance(environment, dict) and environment.get("SMLEARN_HOME") == str(home)
    if entry.get("command") != program_words()[0] or not same_home:
        return _stale("the MCP server", str(entry.get("command")), agent)
    return Check("ok", "the MCP server is installed")


def _rules(root: Path, agent: str) -> Check:
    if not (briefing := read_briefing(str(root))):
        return Check("fail", f"{agent}: no rules have been delivered; run `smlearn connect {agent}` again")
    if briefing["harness"]:
        return Check("ok", f"{agent}: the harness's preamble loads the rules")
    items, loaded = briefing["rules"], loaded_text(agent, root)
    if twice := [item["id"] for item in items if loaded.count(item["line"]) > 1]:
        return Check("warn", f"{agent}: loads {', '.join(twice)} twice; take the copy out of your own files")
    if left_out := without_room(items, agent=agent, loaded=loaded, language=briefing["language"]):
        return Check("fail", f"{agent}: has no room for {', '.join(sorted(left_out))}; see `smlearn proposals`")
    in_files = sum(item["line"] in loaded for item in items)
    return Check("ok", f"{agent}: rules in its files: {in_files}; through the start hook: {len(items) - in_files}")
