"""Why guards cannot act in a folder, whatever their level."""

import json
from pathlib import Path

from learning.agents.adapters.base import Agent
from learning.agents.connected import agents_at_work
from learning.agents.connecting.settings_files import Settings, installed_hooks
from learning.agents.delivering.loading import glance
from smlearn_base.words import Words


def hindrances(root: Path, home: Path) -> list[Words]:
    if not (agents := agents_at_work(root, home)):
        return [Words("No agent's hooks are installed here, so nothing is refused. Run `smlearn connect AGENT`.")]
    return [found for agent in agents if (found := _hindrance(root, agent))]


def switched_off_in(root: Path, agent: Agent) -> str:
    """The settings file that keeps every hook from running, if one does."""
    for name in agent.settings_files():
        if (value := _settings(root / name).get("disableAllHooks")) is not None:
            return name if value else ""
    return ""


def _hindrance(root: Path, agent: Agent) -> Words | None:
    if name := switched_off_in(root, agent):
        return Words("{agent} is refused nothing: disableAllHooks is set in {file}.", agent=agent.title, file=name)
    files = (root / agent.project.hooks, root / agent.user_files().hooks)
    installed = {agent.kind_of(event) for file in files for event in installed_hooks(_settings(file))}
    if "before" not in installed:
        return Words(
            "{agent} is refused nothing: its tool hook is not installed. Run `smlearn connect {name}` again.",
            agent=agent.title,
            name=agent.name,
        )
    return None


def _settings(path: Path) -> Settings:
    try:
        settings = json.loads(glance(path).removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return {}
    return settings if isinstance(settings, dict) else {}
