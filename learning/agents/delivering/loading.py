"""Which files each agent loads by itself when a session starts."""

import re
from pathlib import Path

from learning.agents.limits import AGENTS_MD_BYTES
from learning.workspace.safe_files import MOST_TEXT_BYTES

RULE_FILES = {"claude-code": ".claude/rules/smlearn.md", "cursor": ".cursor/rules/smlearn.mdc"}
ENTRY_FILES = ("CLAUDE.md", "AGENTS.md", "AGENTS.override.md")
IMPORT_HOPS = 4
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_IMPORT = re.compile(r"(?<!\S)@([\w./-]{0,200}\w)")


def codex_file(folder: Path) -> str:
    return "AGENTS.override.md" if (folder / "AGENTS.override.md").is_file() else "AGENTS.md"


def loaded_files(agent: str, folder: Path) -> set[Path]:
    """With links followed, so that one file under two names is one file."""
    if agent == "codex":
        return {(folder / codex_file(folder)).resolve()}
    own = (folder / RULE_FILES[agent]).resolve()
    if agent == "cursor":
        return {own, (folder / "AGENTS.md").resolve()}
    found = {(folder / name).resolve() for name in ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")}
    for _ in range(IMPORT_HOPS):
        found |= {
            (path.parent / name).resolve()
            for path in found
            if path.is_relative_to(folder.resolve())
            for name in _IMPORT.findall(_CODE.sub("", glance(path)))
        }
    return found | {own}


def glance(path: Path, most: int = MOST_TEXT_BYTES) -> str:
    """A file's text for searching, never for writing back. Empty when there is no such file."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return file.read(most).decode("utf-8-sig", errors="replace")


def loaded_text(agent: str, folder: Path) -> str:
    most = AGENTS_MD_BYTES if agent == "codex" else MOST_TEXT_BYTES
    return "\n".join(
        glance(path, most) for path in loaded_files(agent, folder) if path.is_relative_to(folder.resolve())
    )
