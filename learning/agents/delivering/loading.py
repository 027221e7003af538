"""Which files each agent loads by itself when a session starts."""

import re
from pathlib import Path

from learning.agents.adapters import HOOKED
from learning.workspace.safe_files import MOST_TEXT_BYTES

RULE_FILES = {name: agent.project.rules for name, agent in HOOKED.items() if agent.project.rules}
ENTRY_FILES = ("CLAUDE.md", "AGENTS.md", "AGENTS.override.md")
IMPORT_HOPS = 4
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_IMPORT = re.compile(r"(?<!\S)@([\w./-]{0,200}\w)")


def loaded_files(agent: str, folder: Path) -> set[Path]:
    """With links followed, so that one file under two names is one file."""
    found = {(folder / name).resolve() for name in HOOKED[agent].loads(folder)}
    for _ in range(IMPORT_HOPS if HOOKED[agent].follows_imports else 0):
        found |= {
            (path.parent / name).resolve()
            for path in found
            if path.is_relative_to(folder.resolve()) and not path.name.startswith("smlearn")
            for name in _IMPORT.findall(_CODE.sub("", glance(path)))
        }
    return found


def glance(path: Path, most: int = MOST_TEXT_BYTES) -> str:
    """A file's text for searching, never for writing back. Empty when there is no such file."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return file.read(most).decode("utf-8-sig", errors="replace")


def loaded_text(agent: str, folder: Path) -> str:
    most = HOOKED[agent].most_loaded_bytes or MOST_TEXT_BYTES
    return "\n".join(
        glance(path, most) for path in loaded_files(agent, folder) if path.is_relative_to(folder.resolve())
    )
