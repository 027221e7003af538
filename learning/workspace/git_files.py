"""Which of a workspace's files git tracks: those may have come with a clone, and may be committed again."""

import os
import subprocess
from collections.abc import Collection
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
    if not (done := run_git(path.parent, "ls-files", "-z", "--", f":(literal){path.name}")):
        return None
    if done.returncode:
        return [] if b"not a git repository" in done.stderr else None
    return [path.parent / os.fsdecode(name) for name in done.stdout.split(b"\0") if name]


def ignored_files(root: Path, names: Collection[str]) -> set[str]:
    """Those of the paths, which start at the repository's top, that git ignores. All, if git cannot tell."""
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), None)
    if top is None:
        return set()
    asked = [name for name in names if "\0" not in name]
    done = run_git(top, "check-ignore", "-z", "--stdin", stdin="\0".join(asked).encode(errors="replace"))
    if done and done.returncode in (0, 1):
        return set(done.stdout.decode(errors="replace").split("\0"))
    if len(asked) < 2:
        return set(names)
    half = len(asked) // 2  # one path in a submodule or beyond a link fails the whole call
    return ignored_files(root, asked[:half]) | ignored_files(root, asked[half:]) if done else set(names)


def first_commit(root: Path) -> str:
    """It names a project in every full clone. Empty where there is none, or the clone is shallow."""
    if not (root / ".git").is_dir() or (root / ".git/shallow").exists():
        return ""
    done = run_git(root, "rev-list", "--max-parents=0", "--first-parent", "HEAD")
    return done.stdout.decode().strip() if done and not done.returncode else ""


def git_output(root: Path, *words: str) -> str:
    """Empty when git fails."""
    done = run_git(root, "-c", "core.quotePath=false", "-c", "log.showSignature=false", *words)
    return done.stdout.decode(errors="replace") if done and not done.returncode else ""


def run_git(folder: Path, *words: str, stdin: bytes = b"") -> "subprocess.CompletedProcess[bytes] | None":
    # A repository's own configuration can name a program for core.fsmonitor, which listing files would run.
    command = ["git", "-c", "core.fsmonitor=false", "-C", str(folder), *words]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | {"LC_ALL": "C"}
    try:
        return subprocess.run(command, env=environment, input=stdin, capture_output=True, timeout=_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return None
