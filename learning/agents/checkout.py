"""The git checkout around a folder, read from its files: starting git would take longer than the whole hook."""

# The prompt hook has no time to import pathlib.
# ruff: noqa: PTH100, PTH110, PTH113, PTH118, PTH120, PTH123
import os

GUARD_FILE = ".smlearn.toml"  # at the top


def checkout_top(folder: str) -> str:
    """The top of the checkout or worktree; empty outside git."""
    return top_above(os.path.abspath(folder))


def top_above(folder: str) -> str:
    """The same for a path as it stands, which may be another machine's."""
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return ""
        folder = os.path.dirname(folder)
    return folder


def branch_of(folder: str) -> str:
    """Empty outside git and on a detached head."""
    if not (top := checkout_top(folder)):
        return ""
    head = _first_line(os.path.join(_git_folder(top), "HEAD"))
    # A repository that keeps its refs in a table names this dummy branch in HEAD.
    return "" if head.endswith("/.invalid") else head.partition("ref: refs/heads/")[2]


def head_mark(top: str) -> str:
    """It changes whenever the checkout comes to stand on another commit."""
    git = _git_folder(top)
    common, head = (
        os.path.join(git, _first_line(os.path.join(git, "commondir"))),
        _first_line(os.path.join(git, "HEAD")),
    )
    if commit := _first_line(os.path.join(common, head[5:])) if head.startswith("ref: ") else head:
        return commit
    packed = (f"{common}/packed-refs", f"{common}/reftable/tables.list", f"{git}/reftable/tables.list")
    return f"{head} {[os.stat(path).st_mtime_ns for path in packed if os.path.exists(path)]}"  # noqa: PTH116


def _git_folder(top: str) -> str:
    git = os.path.join(top, ".git")
    return os.path.join(top, _first_line(git).removeprefix("gitdir: ")) if os.path.isfile(git) else git


def _first_line(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.readline().strip()
