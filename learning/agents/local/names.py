"""The texts by which rules and instructions are named in chat. Apart from the briefing, which every hook reads."""

import json
from pathlib import Path

from learning.agents.local.local_files import own_folder, put

GUARDED, UNGUARDED, STOPPED = "guarded", "unguarded", "stopped"
_NAMES = ("agents", "names.json")


def read_names(root: str) -> dict[str, list[str]]:
    """By id: the text, and one of the three states."""
    try:
        return json.loads(Path(own_folder(root, _NAMES[0]), _NAMES[1]).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


def write_names(root: str, names: dict[str, list[str]]) -> None:
    if read_names(root) != names:
        put(root, *_NAMES, json.dumps(names, ensure_ascii=False))
