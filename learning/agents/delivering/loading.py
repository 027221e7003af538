"""Which files each agent loads by itself when a session starts."""

import os
import re
from collections.abc import Iterable
from glob import glob
from pathlib import Path

from learning.agents.adapters import HOOKED
from learning.workspace.safe_files import MOST_TEXT_BYTES

RULE_FILES = {name: agent.project.rules for name, agent in HOOKED.items() if agent.project.rules}
ENTRY_FILES = ("CLAUDE.md", "AGENTS.md", "AGENTS.override.md")
IMPORT_HOPS = 4
_CODE = re.compile(r"<!--.*?-->|```.*?```|`[^`\n]*`", re.DOTALL)
_IMPORT = re.compile(r"(?<!\S)@(~?[\w./-]{0,200}\w)")


def loaded_files(agent: str, folder: Path, start: Path | None = None) -> set[Path]:
    """In a session that begins in `start`. With links followed, so that one file under two names is one file."""
    unhidden = [HOOKED[agent].project.rules, *HOOKED[agent].instruction_files(folder, start or folder)]
    names = [name for name in HOOKED[agent].loads(folder) if name in unhidden]
    found = [(folder / name).resolve() for name in names]
    return set(with_imports(found, within=folder) if HOOKED[agent].follows_imports else found)


def with_imports(files: Iterable[Path], *, within: Path | None = None) -> list[Path]:
    """The files, then those that they bring in with @path. One that lies outside `within` is not opened."""
    found = dict.fromkeys(files)
    newest = list(found)
    for _ in range(IMPORT_HOPS):
        imported = (
            Path(os.path.realpath(path.parent / os.path.expanduser(name)))  # noqa: PTH111
            for path in newest
            if not (within and not path.resolve().is_relative_to(within.resolve()))
            and not path.name.startswith("smlearn")
            for name in imports_in(_readable(path))
        )
        newest = [path for path in imported if path not in found]
        found |= dict.fromkeys(newest)
    return list(found)


def imports_in(text: str) -> list[str]:
    return _IMPORT.findall(_CODE.sub("", text)) if "@" in text else []


def _readable(path: Path) -> str:
    try:
        return glance(path)
    except OSError:
        return ""


def user_level_files(agents: Iterable[str]) -> list[Path]:
    """The user's own instructions to these agents, which load in every project."""
    patterns = (pattern for agent in agents for pattern in HOOKED[agent].user_loads())
    return with_imports(Path(name) for pattern in patterns for name in sorted(glob(pattern, recursive=True)))  # noqa: PTH207


def glance(path: Path, most: int = MOST_TEXT_BYTES) -> str:
    """A file's text for searching, never for writing back. Empty when it is missing or past the size limit."""
    if not path.is_file() or path.stat().st_size > MOST_TEXT_BYTES:
        return ""
    with path.open("rb") as file:
        return file.read(most).decode("utf-8-sig", errors="replace")


def loaded_text(agent: str, folder: Path, start: Path | None = None) -> str:
    """An agent that stops reading early has read the user's own file first."""
    limit = HOOKED[agent].most_loaded_bytes
    most = max(0, limit - len(user_level_text(agent).encode())) if limit else MOST_TEXT_BYTES
    return "\n".join(
        glance(path, most) for path in loaded_files(agent, folder, start) if path.is_relative_to(folder.resolve())
    )


def user_level_file(agent: str) -> str:
    """The one that holds the personal rules; empty for an agent that has none."""
    files = HOOKED[agent].user_files()
    return files.rules or files.instructions


def user_level_text(agent: str) -> str:
    return glance(Path(file)) if (file := user_level_file(agent)) else ""
