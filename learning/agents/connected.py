"""Which agents a folder is connected to. Its own files say so, which stays true when it is moved or copied."""

import re
from pathlib import Path

from learning.agents.adapters import HARNESS, HOOKED
from learning.agents.adapters.base import Agent
from learning.agents.delivering.instructions import HARNESS_MARK
from learning.agents.delivering.loading import ENTRY_FILES, glance
from learning.agents.local.user_level import read_user_level

HOOK_FILES = {name: agent.project.hooks for name, agent in HOOKED.items()}
OUR_HOOK = re.compile(r"smlearn\S* hook --agent ")
_PACK_MENTION = re.compile(r"investor[-_]harness|core/_boot\.md|harness_path", re.IGNORECASE)


def connected_agents(root: Path) -> list[str]:
    found = [HARNESS.name] if any(HARNESS_MARK in glance(root / name) for name in ENTRY_FILES) else []
    return found + [agent for agent, name in HOOK_FILES.items() if OUR_HOOK.search(glance(root / name))]


def uses_harness_pack(root: Path) -> bool:
    return any(_PACK_MENTION.search(glance(root / name)) for name in ENTRY_FILES)


def agents_at_work(root: Path, home: Path) -> list[Agent]:
    """Those with hooks, connected here or at user level."""
    names = {*connected_agents(root), *read_user_level(home)["agents"]}
    return [agent for name, agent in HOOKED.items() if name in names]
