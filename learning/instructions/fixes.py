"""The edits that mend an instruction file. They are only planned here: the person accepts the diff first."""

import posixpath
import re
from collections.abc import Collection, Mapping
from pathlib import Path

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


def rename_edit(root: Path, file: str, lines: Collection[int], names: Mapping[str, str]) -> Edit:
    """Each old name becomes its new one, in these lines alone."""
    olds = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    named = re.compile(rf"(?:(?<![\w./-])|(?<=[^\w.]\./))(?:{olds})(?![\w-]|[.:]\w)")

    def renamed(_name: str, text: str | None) -> str:
        parts = re.split(r"(?<=\n)|(?<=\r)(?!\n)", text or "")
        return "".join(
            named.sub(lambda old: names[old[0]], line) if number in lines else line
            for number, line in enumerate(parts, 1)
        )

    return edit_of(root, file, renamed)
