"""The edits that mend an instruction file. They are only planned here: the person accepts the diff first."""

import posixpath
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from learning.agents.adapters import HOOKED
from learning.agents.user_files import Edit, edit_of

_IMPORTABLE = re.compile(r"[\w./-]{1,200}")


def import_edit(root: Path, agent_name: str, file: str, folder: str) -> Edit | None:
    """The line that imports the file, in the agent's own file of its folder. None for an agent that has no imports."""
    agent = HOOKED[agent_name]
    if not agent.follows_imports:
        return None
    names = [posixpath.join(folder, name) for name in agent.loads(root / folder) if name != agent.project.rules]
    importers = [name for name in names if name != file and ".local." not in name]
    importer = next((name for name in importers if (root / name).is_file()), importers[0])
    if not _IMPORTABLE.fullmatch(path := posixpath.relpath(file, posixpath.dirname(importer) or ".")):
        return None

    def with_import(_name: str, text: str | None) -> str:
        newline = "\r\n" if text and "\r\n" in text else "\n"
        gap = "" if not text else newline if text.endswith("\n") else 2 * newline
        return f"{text or ''}{gap}@{path}{newline}"

    return edit_of(root, importer, with_import)


def with_names(text: str, names: Mapping[str, str]) -> str:
    olds = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"(?:(?<![\w./-])|(?<=[^\w.]\./))(?:{olds})(?![\w-]|[.:]\w)", lambda old: names[old[0]], text)


def guard_with_names(part: Any, names: Mapping[str, str]) -> Any:
    """A guard that kept the old name would watch, or ask for, something that is gone."""
    if isinstance(part, dict):
        return {key: value if key == "on" else guard_with_names(value, names) for key, value in part.items()}
    if isinstance(part, list):
        return [guard_with_names(one, names) for one in part]
    if not isinstance(part, str):
        return part
    start = next((start for start in ("./", "/") if part.startswith(start)), "")
    return start + with_names(part.removeprefix(start), names)


def rename_edit(root: Path, file: str, lines: Collection[int], names: Mapping[str, str]) -> Edit:
    """Each old name becomes its new one, in these lines alone."""

    def renamed(_name: str, text: str | None) -> str:
        parts = re.split(r"(?<=\n)|(?<=\r)(?!\n)", text or "")
        return "".join(with_names(line, names) if number in lines else line for number, line in enumerate(parts, 1))

    return edit_of(root, file, renamed)
