"""A workspace's instruction files, read once, and which of them an agent loads."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from learning.agents.adapters import HOOKED
from learning.agents.checkout import checkout_top
from learning.agents.delivering.loading import IMPORT_HOPS, imports_in, user_level_files
from learning.instructions.parsing import Unit, globs_of, units_of
from learning.workspace.faults import cause_of
from learning.workspace.norm_files import MOST_NORM_FILE_BYTES
from learning.workspace.safe_files import read_text
from smlearn_base.errors import Refused
from smlearn_base.words import Words

Import = tuple[str, str]  # the file that imports, and the one that it brings in


@dataclass(frozen=True)
class InstructionFile:
    name: str  # from the workspace's root, with links followed; absolute for one outside it
    path: Path
    text: str = ""
    folder: str = ""  # that it holds for, if it is a nested file or is imported by one
    scope: tuple[str, ...] = ()
    named: bool = False  # by a setting or by the harness, so that which agent loads it is not known
    fault: Words | None = None

    @property
    def units(self) -> tuple[Unit, ...]:
        return units_of(self.text)

    @property
    def is_the_projects(self) -> bool:
        return not Path(self.name).is_absolute()


@dataclass(frozen=True)
class Load:
    """How an agent comes to load a file."""

    imports: tuple[Import, ...] = ()
    last_line: int | None = None  # where it stops reading early

    def reaches(self, line: int) -> bool:
        return self.last_line is None or line <= self.last_line


def name_of(root: Path, path: Path) -> str:
    real, top = Path(os.path.realpath(path)), os.path.realpath(root)
    return real.relative_to(top).as_posix() if real.is_relative_to(top) else real.as_posix()


def files_at(root: Path, folders: Mapping[Path, str], named: Iterable[Path] = ()) -> list[InstructionFile]:
    """`folders` gives each file the folder that it holds for. One file under two names is one file."""
    files: dict[str, InstructionFile] = {}
    for path, folder in (dict.fromkeys(named, "") | dict(folders)).items():
        if (name := name_of(root, path)) in files or not os.path.isfile(path):  # noqa: PTH113 - it never raises
            continue
        try:
            text, fault = read_text(path, most=MOST_NORM_FILE_BYTES), None
        except (Refused, OSError) as error:
            text, fault = "", cause_of(name, error)
        scope = _scope(root, folder, globs_of(text))
        files[name] = InstructionFile(name, path, text, folder, scope, path not in folders, fault)
    return list(files.values())


def from_the_top(root: Path, folder: str) -> str:
    """Guards' paths start at the top of the repository, which may lie above the workspace."""
    return (root / folder).relative_to(checkout_top(str(root)) or root).as_posix()


def _scope(root: Path, folder: str, globs: tuple[str, ...]) -> tuple[str, ...]:
    return (f"/{from_the_top(root, folder)}/",) if folder else globs


def loaded_by(agent_name: str, start: str, root: Path, files: Iterable[InstructionFile]) -> dict[str, Load]:
    """By the file's name, for a session that starts in this folder of the workspace."""
    agent, by_name = HOOKED[agent_name], {file.name: file for file in files}
    loads = {name: Load() for name, file in by_name.items() if file.named}
    loads |= {name_of(root, path): Load() for path in user_level_files([agent_name])}
    spent: dict[str, int] = {}
    for folder in sorted({"", *(file.folder for file in by_name.values())}):
        above = (spent.get(str(parent).removeprefix("."), 0) for parent in PurePosixPath(folder).parents)
        room = agent.most_loaded_bytes - sum(above)
        for pattern in agent.instruction_files(root / folder, root / start):
            for path in sorted((root / folder).glob(pattern)):
                if not (file := by_name.get(name_of(root, path))):
                    continue
                content = file.text.encode()
                spent[folder] = spent.get(folder, 0) + len(content)
                is_cut = agent.most_loaded_bytes and len(content) > room
                links = ((path.relative_to(root).as_posix(), file.name),) if path.is_symlink() else ()
                if file.name not in loads or not links:
                    loads[file.name] = Load(links, content[: max(room, 0)].count(b"\n") if is_cut else None)
    newest = dict(loads) if agent.follows_imports else {}
    for _ in range(IMPORT_HOPS):
        newest = {
            imported: Load((*load.imports, (name, imported)))
            for name, load in newest.items()
            if name in by_name
            for imported, _spelling in imports_of(root, by_name[name])
            if imported not in loads
        }
        loads |= newest
    return loads


def imports_of(root: Path, file: InstructionFile) -> Iterator[tuple[str, str]]:
    """Each file that it imports, and how it spells that."""
    for spelling in imports_in(file.text):
        yield name_of(root, file.path.parent / os.path.expanduser(spelling)), f"@{spelling}"  # noqa: PTH111


def all_imports(root: Path, files: Iterable[InstructionFile]) -> dict[Import, str]:
    """Each with its spelling. Git holds a link as one line, which names its target."""
    by_name = {file.name: file for file in files}
    lines = {(name, other): line for name, file in by_name.items() for other, line in imports_of(root, file)}
    names = {name for agent in HOOKED.values() for name in agent.loads(root)}
    for folder in {"", *(file.folder for file in by_name.values())}:
        for link in (path for name in names if (path := root / folder / name).is_symlink()):
            lines[link.relative_to(root).as_posix(), name_of(root, link)] = str(link.readlink())
    return {pair: line for pair, line in lines.items() if pair[1] in by_name}


def other_checkouts(root: Path) -> dict[str, Path]:
    """The top of each linked worktree, with the workspace's folder in it."""
    if not (top := checkout_top(str(root))):
        return {}
    notes = sorted(Path(top).glob(".git/worktrees/*/gitdir"))
    tops = [Path(os.path.realpath(note.parent / os.fsdecode(note.read_bytes()).strip())).parent for note in notes]
    return {str(one): one / root.relative_to(top) for one in tops if (one / ".git").exists()}
