"""The paths, scripts and tasks that instructions name, which git once held and no longer does."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from learning.agents.delivering.loading import glance
from learning.instructions.history import commits_of, git_text, patches_of, renames_in
from learning.workspace.git_files import ignored_files

Gone = dict[str, str]  # each name that is gone, with its new one where git shows a rename

_NAMED = re.compile(r"`([^`]+)`|\]\(([^)#\s]+)")
_PATH = re.compile(r"(?<![^\s(\"'=])(?:\./)?((?:[\w.-]+/)+[\w.-]*|[\w-][\w.-]*\.[A-Za-z]\w{0,5})(?![^\s),:\"'])")
_NAME = r"(?P<name>\w[\w:.-]*\w)"
# For each kind of task: how it is run, the files that define it, and a line that does.
_TASKS = [
    (re.compile(run), files, re.compile(rf"(?m)^{defines}"))
    for run, files, defines in (
        (rf"\b(?:npm|pnpm|yarn|bun) run {_NAME}", ("package.json",), rf'\s*"{_NAME}"\s*:(?P<body>.*?),?\s*$'),
        (rf"\bmake {_NAME}", ("Makefile", "makefile", "GNUmakefile"), rf"{_NAME}[\w .-]*:(?!=)(?P<body>.*)"),
        (rf"\bjust {_NAME}", ("justfile", "Justfile"), rf"@?{_NAME}[^:\n]*:(?!=)(?P<body>.*)"),
        (rf"\bmise run {_NAME}", ("mise.toml", ".mise.toml"), rf'\[tasks\."?{_NAME}"?\](?P<body>)'),
    )
]


def names_gone(root: Path, instructions: Mapping[str, tuple[str, str]]) -> dict[str, Gone]:
    """`instructions` gives the file and the text of each id. Only the checked-out branch's own past counts."""
    tracked = git_text(root, "ls-files", "-z").split("\0")
    quoted = {code: [a or b for a, b in _NAMED.findall(text)] for code, (_, text) in instructions.items()}
    folders = {code: posixpath.dirname(file) for code, (file, _) in instructions.items()}
    found: dict[str, Gone] = {}
    for code, name, new in (*_paths_gone(root, tracked, quoted, folders), *_tasks_gone(root, tracked, quoted)):
        found.setdefault(code, {})[name] = new
    return found


def _with_folders(paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each path and each folder above it, with that path."""
    for path in paths:
        parts = path.split("/")
        yield from (("/".join(parts[:depth]), path) for depth in range(1, len(parts) + 1))


def _endings(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _paths_gone(
    root: Path, tracked: list[str], quoted: dict[str, list[str]], folders: dict[str, str]
) -> Iterator[tuple[str, str, str]]:
    """A name may be the end of a path, as people leave out the folders that a heading has named."""
    held = {ending for path in dict(_with_folders(tracked)) for ending in _endings(path)}
    missing = [
        (code, name, places)
        for code, spans in quoted.items()
        for name in dict.fromkeys(one.rstrip("/.") for span in spans for one in _PATH.findall(span))
        if name and name not in held
        if (places := [posixpath.normpath(posixpath.join(folder, name)) for folder in (folders[code], "")])
        if not any(len(place) > 255 or (root / place).exists() for place in places)
    ]
    if not missing:
        return
    deleting = commits_of(root, "--diff-filter=D", "--name-only", "HEAD", "--")
    deleted_by = {path: one.id for one in reversed(deleting) for path in one.output.split("\n")[1:] if path}
    once = dict(_with_folders(deleted_by))
    by_ending = {ending: path for path in once for ending in _endings(path) if "/" in ending}
    gone = [
        (code, name, path)
        for code, name, places in missing
        if (path := next((place for place in places if place in once), by_ending.get(name)))
    ]
    made_locally = (
        ignored_files(root, [spelling for *_, path in gone for spelling in (path, f"{path}/")]) if gone else ()
    )
    for code, name, path in gone:
        if path not in made_locally and f"{path}/" not in made_locally:
            new = _renamed(root, path, deleted_by, held)
            yield code, name, new.removeprefix(path.removesuffix(name))


def _renamed(root: Path, path: str, deleted_by: dict[str, str], held: set[str]) -> str:
    """A folder has a new name when most of its files went to one place."""
    seen = set()
    while path and path not in held and path not in seen:
        seen.add(path)
        files = {file: commit for file, commit in deleted_by.items() if f"{file}/".startswith(f"{path}/")}
        places = Counter(
            new.removesuffix(old[len(path) :])
            for old, new in renames_in(root, set(files.values()))
            if old in files and new.endswith(old[len(path) :])
        )
        path = next((place for place, count in places.most_common(1) if 2 * count > len(files)), "")
    return path if path in held else ""


def _tasks_gone(root: Path, tracked: list[str], quoted: dict[str, list[str]]) -> Iterator[tuple[str, str, str]]:
    for run, names, defines in _TASKS:
        named = [(code, found) for code, spans in quoted.items() for span in spans for found in run.finditer(span)]
        if not named:
            continue
        files = [path for path in tracked if posixpath.basename(path) in names]
        defined = {found["name"] for path in files for found in defines.finditer(glance(root / path))}
        # A task may have become a script of that name, or have moved into an included file.
        defined |= {
            end.replace("/", ":") for path in dict(_with_folders(tracked)) if "task" in path for end in _endings(path)
        }
        defined |= {
            one["name"] for path in tracked if path.endswith(".mk") for one in defines.finditer(glance(root / path))
        }
        if not (missing := [(code, found) for code, found in named if found["name"] not in defined]):
            continue
        successors: dict[str, str] = {}
        for commit in reversed(patches_of(root, ["HEAD"], [*files, *names])):
            added = {one["body"].strip(): one["name"] for _, line in commit.changes[0] if (one := defines.match(line))}
            for old in filter(None, map(defines.match, commit.changes[1])):
                successors[old["name"]] = added.get(old["body"].strip(), "") if old["body"].strip() else ""
        for code, found in missing:
            if (new := successors.get(found["name"])) is not None:
                yield code, found[0], found[0].removesuffix(found["name"]) + new if new in defined else ""
