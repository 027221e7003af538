"""The id that names a workspace. Hooks import this on every prompt, so it uses `os` and `json` alone."""

# ruff: noqa: PTH103, PTH110, PTH113, PTH118, PTH120, PTH123
import json
import os

MARKER = os.path.join(".learning", "workspace.json")
_MOST_CHARACTERS = 4096


def find_root(start: str) -> str | None:
    """The workspace around a folder. In a git worktree that is the one in the main checkout."""
    start = os.path.realpath(start)
    for origin in (in_main_checkout(start), start):
        for folder in _upwards(origin):
            if os.path.isfile(os.path.join(folder, MARKER)):
                return folder
    return None


def in_main_checkout(folder: str) -> str:
    """Where a folder of a linked git worktree lies in the main checkout; any other folder is returned as it is."""
    top = next((above for above in _upwards(folder) if os.path.exists(os.path.join(above, ".git"))), None)
    link = _beginning(os.path.join(top, ".git")) if top else ""
    if not top or not link.startswith("gitdir:"):
        return folder
    private = os.path.join(top, link.removeprefix("gitdir:").strip())
    common = _beginning(os.path.join(private, "commondir")).strip()  # a submodule has none
    main, name = os.path.split(os.path.realpath(os.path.join(private, common)))
    if not common or name != ".git":
        return folder
    return os.path.normpath(os.path.join(main, os.path.relpath(folder, top)))


def read_marker(root: "str | os.PathLike[str]") -> dict[str, str]:
    """`id`, `profile` and `language`, or nothing when the marker is missing or damaged."""
    try:
        marker = json.loads(_beginning(os.path.join(root, MARKER)))
    except (ValueError, RecursionError):
        return {}
    if not isinstance(marker, dict) or not _is_id(marker.get("id")):
        return {}
    return {key: value for key, value in marker.items() if isinstance(value, str)}


def is_registered(home: "str | os.PathLike[str]", uid: str) -> bool:
    return _is_id(uid) and os.path.isfile(os.path.join(home, "workspaces", uid))


def register(home: "str | os.PathLike[str]", uid: str, root: "str | os.PathLike[str]") -> None:
    """Let hooks know, without the database, that this user registered the workspace."""
    if not _is_id(uid):
        raise ValueError(f"{uid!r} is not a workspace id")
    os.makedirs(os.path.join(home, "workspaces"), mode=0o700, exist_ok=True)
    with open(os.path.join(home, "workspaces", uid), "wb") as file:
        file.write(os.fsencode(root))


def _is_id(uid: object) -> bool:
    return isinstance(uid, str) and len(uid) <= 32 and uid.isascii() and uid.isalnum()


def _upwards(folder: str) -> list[str]:
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def _beginning(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig") as file:
            return file.read(_MOST_CHARACTERS)
    except (OSError, ValueError):
        return ""
