"""Our hooks and MCP server in each agent's settings, beside whatever the user has there."""

import json
import re
from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from learning.agents.adapters import HOOKED
from learning.agents.connected import OUR_HOOK
from learning.agents.connecting.program import hook_words, program_words, shell_line
from smlearn_base.errors import Refused

MCP_FILES = {name: agent.project.mcp for name, agent in HOOKED.items()}
SERVER = "smlearn"
MOST_SETTINGS_CHARACTERS = 1_000_000

Settings = MutableMapping[str, Any]


def hook_timeouts(agent: str) -> dict[str, int]:
    """Seconds for each event. Codex allows 3 at most as a session ends."""
    return {event: 3 if kind == "end" else 10 for event, kind in HOOKED[agent].events.items()}


def parse_settings(name: str, text: str | None) -> Settings:
    content = (text or "").removeprefix("\ufeff")
    if len(content) > MOST_SETTINGS_CHARACTERS:
        raise Refused(
            "it is over {most_settings_characters} characters", most_settings_characters=MOST_SETTINGS_CHARACTERS
        )
    try:
        settings = tomlkit.parse(content) if name.endswith(".toml") else json.loads(content.rstrip() or "{}")
    except (ValueError, TOMLKitError, RecursionError) as error:
        raise Refused("it does not parse ({error})", error=error) from error
    return _of_kind(settings, dict, "its content")


def dump_settings(name: str, settings: Settings, *, like: str | None) -> str:
    """In the indentation and line ends of the text that it was."""
    like = like or ""
    if name.endswith(".toml"):
        text = tomlkit.dumps(settings)
        # Among dotted keys tomlkit opens the new table too early, and the keys that follow would fall into it.
        if tomlkit.parse(text).unwrap() != tomlkit.item(settings).unwrap():
            raise Refused(
                "write its mcp_servers as [mcp_servers.NAME] tables, not dotted keys, so that ours can be added"
            )
    else:
        indent = re.search(r"\n([ \t]+)", like)
        text = json.dumps(settings, ensure_ascii=False, indent=indent[1] if indent else 2) + "\n"
    return re.sub(r"\r?\n", "\r\n", text) if "\r\n" in like else text


def _of_kind(value: Any, kind: type, what: str) -> Any:
    if isinstance(value, kind):
        return value
    if kind is list:
        raise Refused("{what} is not a list", what=what)
    raise Refused("{what} is not an object", what=what)


def _is_ours(handler: object) -> bool:
    return isinstance(handler, dict) and bool(OUR_HOOK.search(str(handler.get("command"))))


def _handlers(entry: object) -> list:
    """Some agents list handlers, and others groups of them."""
    grouped = entry.get("hooks") if isinstance(entry, dict) else None
    return grouped if isinstance(grouped, list) else [entry]


def _events(settings: Settings) -> dict[str, list]:
    hooks = _of_kind(settings.get("hooks", {}), dict, '"hooks"')
    return {event: entries for event, entries in hooks.items() if isinstance(entries, list)}


def installed_hooks(settings: Settings) -> dict[str, str]:
    """Our command for each event that has one."""
    return {
        event: handler["command"]
        for event, entries in _events(settings).items()
        for entry in entries
        for handler in _handlers(entry)
        if _is_ours(handler)
    }


def hook_commands(agent: str, home: Path, *, user: bool = False) -> dict[str, str]:
    """Some agents deny a call whose hook crashes, as ours would once it is uninstalled.

    PowerShell 5 cannot parse `||`, and cmd passes the ending on as arguments, which the hook ignores.
    """
    command = shell_line([*hook_words(agent, home), *(["--level", "user"] if user else [])])
    return {
        event: f"{command} ; exit 0" if kind == "before" else command for event, kind in HOOKED[agent].events.items()
    }


def add_hooks(settings: Settings, agent: str, home: Path, *, user: bool = False) -> None:
    commands = hook_commands(agent, home, user=user)
    if installed_hooks(settings) == commands:
        return
    remove_hooks(settings)
    if version := HOOKED[agent].hooks_version:
        settings.setdefault("version", version)
    for event, timeout in hook_timeouts(agent).items():
        entries = _of_kind(settings.setdefault("hooks", {}).setdefault(event, []), list, f'"hooks.{event}"')
        entries.append(HOOKED[agent].hook_entry(event, commands[event], timeout))


def remove_hooks(settings: Settings) -> None:
    for event in installed_hooks(settings):
        kept = []
        for entry in settings["hooks"][event]:
            theirs = [handler for handler in _handlers(entry) if not _is_ours(handler)]
            if theirs == _handlers(entry):
                kept.append(entry)
            elif theirs:
                kept.append(entry | {"hooks": theirs})
        settings["hooks"][event] = kept
        if not kept:
            del settings["hooks"][event]
        if not settings["hooks"]:
            del settings["hooks"]


def _servers_key(agent: str) -> str:
    return HOOKED[agent].servers_key


def installed_server(settings: Settings, agent: str) -> dict[str, Any]:
    servers = _of_kind(settings.get(_servers_key(agent), {}), dict, f'"{_servers_key(agent)}"')
    return _of_kind(servers.get(SERVER, {}), dict, f'"{_servers_key(agent)}.{SERVER}"')


def add_server(settings: Settings, agent: str, home: Path, root: Path | None = None) -> None:
    """What the user added to our entry, such as more variables, stays."""
    program, *words = [*program_words(), "mcp"]
    present = installed_server(settings, agent)
    environment = dict(_of_kind(present.get("env", {}), dict, '"env"')) | {"SMLEARN_HOME": str(home)}
    entry = HOOKED[agent].server_entry({**present, "command": program}, words, str(root or ""))
    entry["env"] = environment
    if entry != present:
        settings[_servers_key(agent)] = settings.get(_servers_key(agent), {})
        settings[_servers_key(agent)][SERVER] = entry


def remove_server(settings: Settings, agent: str) -> None:
    if installed_server(settings, agent):
        del settings[_servers_key(agent)][SERVER]
        if not settings[_servers_key(agent)]:
            del settings[_servers_key(agent)]
