"""The git checkout around a folder, read from its files: starting git would take longer than the whole hook."""

# The prompt hook has no time to import pathlib.
# ruff: noqa: PTH100, PTH110, PTH113, PTH118, PTH120, PTH123
import os


def checkout_top(folder: str) -> str:
    """The top of the checkout or worktree; empty outside git."""
    folder = os.path.abspath(folder)
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return ""
        folder = os.path.dirname(folder)
    return folder


def branch_of(folder: str) -> str:
    """Empty outside git and on a detached head."""
    if not (top := checkout_top(folder)):
        return ""
    git = os.path.join(top, ".git")
    if os.path.isfile(git):
        git = os.path.join(top, _first_line(git).removeprefix("gitdir: "))
    head = _first_line(os.path.join(git, "HEAD"))
    # A repository that keeps its refs in a table names this dummy branch in HEAD.
    return "" if head.endswith("/.invalid") else head.partition("ref: refs/heads/")[2]


def _first_line(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.readline().strip()
