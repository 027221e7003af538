"""Which checkout of the workspace a path lies in. The disk is asked where it can be; a transcript's may be gone."""

# A tool hook has no time to import pathlib.
# ruff: noqa: PTH110, PTH111, PTH112, PTH118
import os
import posixpath

from learning.agents.checkout import top_above
from learning.guards.actions import Action
from learning.workspace.marker import in_main_checkout

_WORKTREE_FOLDERS = ("/.claude/worktrees/", "/.worktrees/")  # where agents and people nest them


class Checkouts:
    """`start` is a folder of the workspace. Without one, all relative paths lie in one checkout, named ""."""

    def __init__(self, start: str = "", known: tuple[str, ...] = (), branch: str = "") -> None:
        self.on_disk = "\0" not in start and os.path.isdir(start)
        start = self._plain(start) if start else ""
        top = (self.on_disk and top_above(start)) or (start not in known and _nested(start, branch)[1]) or start
        self.main = _slashed(in_main_checkout(top)) if self.on_disk else _nested(top)[0] or top
        self.tops = sorted({top, self.main, *known}, key=len, reverse=True)
        self._tops_of: dict[str, str | None] = {}

    def locate(self, path: str, folder: str = "", *, is_folder: bool = False) -> tuple[str | None, str]:
        """The checkout's top and the path from there; or None and the whole path, if it is none of ours."""
        path = _slashed(path)
        if path[:2] in ("~", "~/"):
            path = self._home() + path[1:]
        if not self.main:
            path = posixpath.normpath(path)
            return None if path.startswith("..") else "", path
        path = self._plain(path if path[:1] == "/" or path[1:3] == ":/" else f"{folder or self.main}/{path}")
        holder = path if is_folder else path.rpartition("/")[0]
        if holder not in self._tops_of:
            self._tops_of[holder] = self._top(holder)
        top = self._tops_of[holder]
        return top, path if top is None else path[len(top) + 1 :]

    def place(self, action: Action, folder: str) -> bool:
        """Fills in where an action acts, from what the agent gave. False for a file that is none of ours."""
        if action.kind == "command":
            given = _slashed(action.folder)
            action.folder = (
                given if given[:1] in ("/", "~") or given[1:2] == ":" else f"{_slashed(folder)}/{given}".rstrip("/")
            )
        if action.path:
            top, action.path = self.locate(action.path, folder)
        else:
            top, _ = self.locate(action.folder or folder, is_folder=True)
        action.checkout = top or ""
        return top is not None or not action.path

    def _top(self, folder: str) -> str | None:
        main, nested = _nested(folder)
        if main in self.tops and main and not (self.on_disk and os.path.isdir(nested)):
            return next((top for top in self.tops if _is_under(top, nested) and _is_under(folder, top)), nested)
        if self.on_disk and (top := top_above(folder)):
            home = _slashed(in_main_checkout(top))
            holds_repositories = not os.path.exists(f"{self.main}/.git") and _is_under(home, self.main)
            if home == self.main or holds_repositories or self._shares_repository(top):
                return top
            return None
        return next((top for top in self.tops if top and _is_under(folder, top)), None)

    def _shares_repository(self, top: str) -> bool:
        """The worktrees of a bare repository have no main checkout."""
        return bool(ours := _repository_of(self.main)) and ours == _repository_of(top)

    def _plain(self, path: str) -> str:
        if self.on_disk and "\0" not in path:
            return _slashed(os.path.realpath(path))
        return posixpath.normpath(_slashed(path))

    def _home(self) -> str:
        if self.on_disk or not self.main.startswith(("/Users/", "/home/")):
            return _slashed(os.path.expanduser("~"))
        return "/".join(self.main.split("/")[:3])


def _slashed(path: str) -> str:
    return path.replace("\\", "/")


def _is_under(path: str, top: str) -> bool:
    return f"{path}/".startswith(f"{top}/")


def _nested(folder: str, branch: str = "") -> tuple[str, str]:
    """The main checkout and the worktree, if the folder's name shows it to lie in a nested one.

    One that is named after a branch such as `fix/cart` lies a folder deeper.
    """
    for holder in _WORKTREE_FOLDERS:
        main, found, rest = folder.partition(holder)
        if found:
            group = branch[: branch.rfind("/") + 1]
            group = group if rest.startswith(group) else ""
            return main, main + holder + group + rest.removeprefix(group).partition("/")[0]
    return "", ""


def _repository_of(top: str) -> str:
    if not os.path.isfile(link := os.path.join(top, ".git")):  # noqa: PTH113
        return ""
    with open(link, encoding="utf-8", errors="replace") as file:  # noqa: PTH123
        return file.readline().rpartition("/worktrees/")[0]
