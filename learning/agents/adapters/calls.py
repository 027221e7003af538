"""A tool call as the actions that it stands for. Hooks and transcript readers share this, so that they agree."""

# A tool hook has no time to import pathlib.
# ruff: noqa: PTH118

import os

from learning.guards.actions import Action

_PATCH_HEADS = {"*** Add File: ": True, "*** Update File: ": False, "*** Delete File: ": False}


def added_lines(old: str, new: str) -> str:
    if not old:
        return new
    before = set(old.splitlines())
    return "\n".join(line for line in new.splitlines() if line not in before)


def added_in_diff(lines: list[str]) -> str:
    return "\n".join(line[1:] for line in lines if line.startswith("+") and not line.startswith("+++ "))


def patch_actions(patch: str) -> list[Action]:
    """An edit for each file of a patch in the form that OpenAI's models write."""
    files: list[tuple[str, bool, list[str]]] = []
    for line in patch.splitlines():
        if head := next((head for head in _PATCH_HEADS if line.startswith(head)), ""):
            files.append((line.removeprefix(head).strip(), _PATCH_HEADS[head], []))
        elif files:
            files[-1][2].append(line)
    return [Action("edit", path=path, created=created, text=added_in_diff(lines)) for path, created, lines in files]


def from_top(path: str, folder: str, top: str) -> str:
    """The path from the repository's `top`, or whole if it lies elsewhere. `folder` is where the agent stood."""
    path, top = path.replace("\\", "/"), top.replace("\\", "/").rstrip("/")
    if not (path.startswith("/") or path[1:3] == ":/"):
        path = os.path.join(folder, path)
    path = os.path.normpath(path).replace("\\", "/")
    return path.removeprefix(f"{top}/") if top else path


def is_patch_command(action: Action) -> bool:
    return action.kind == "command" and "apply_patch <<" in action.text and "*** Begin Patch" in action.text


def outcome_of_status(status: object) -> str:
    return "unknown" if not isinstance(status, int) else "failed" if status else "ok"
