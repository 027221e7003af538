"""Which of a workspace's files git tracks: those may have come with a clone, and may be committed again."""

import os
import subprocess
from pathlib import Path

_SECONDS = 20


def may_be_committed(root: Path, relative: str) -> bool:
    """Whether a file under .learning/ is tracked, or might be because the folder's .gitignore makes exceptions."""
    ignore = root / ".learning/.gitignore"
    patterns = ignore.read_bytes().split() if ignore.is_file() else []
    return any(pattern.startswith(b"!") for pattern in patterns) or is_tracked(root, relative)


def is_tracked(root: Path, relative: str) -> bool:
    """A folder is tracked when a file in it is. In a repository that git cannot read, everything is."""
    return tracked_files(root, relative) != []


def tracked_files(root: Path, relative: str) -> list[Path] | None:
    """The file, or those in the folder, that git tracks; None when git cannot tell."""
    path = Path(os.path.realpath(root / relative))
    if not path.exists() or not any((folder / ".git").exists() for folder in path.parents):
        return []
    # A repository's own configuration can name a program for core.fsmonitor, which listing files would run.
    git = ["git", "-c", "core.fsmonitor=false", "-C", str(path.parent)]
    command = [*git, "ls-files", "-z", "--", f":(literal){path.name}"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | {"LC_ALL": "C"}
    try:
        done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return None
    if done.returncode:
        return [] if b"not a git repository" in done.stderr else None
    return [path.parent / os.fsdecode(name) for name in done.stdout.split(b"\0") if name]
