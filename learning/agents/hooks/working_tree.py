"""What the agent changed through the shell or an MCP tool: files that git shows, modified during one of its calls."""

# A tool hook has no time to import pathlib.
# ruff: noqa: PTH118, PTH120, PTH123
import os
import subprocess
from io import BytesIO

from learning.agents.limits import MOST_TESTED_BYTES
from learning.guards.actions import Action
from learning.guards.edits import added_lines
from learning.guards.evaluator import concerns, reads_text
from learning.guards.paths import path_matches
from learning.guards.steps import Step
from learning.guards.watch import Watch, digest

GIT_SECONDS = 2
MOST_FILES = 2_000
MOST_READ_FILES = 200
MOST_READ_BYTES = 10_000_000


def edits_found(watch: Watch, top: str, spans: list[list[float]]) -> list[Step]:
    """The agent's changes that stand in this checkout. `spans` are the times of its calls since git was last asked."""
    guards = [entry["guard"] for entry in watch.entries]
    tree = watch.state["trees"][top]
    ours_before, theirs_before = tree.get("ours", {}), set(tree.get("theirs", ()))
    ours: dict[str, float] = {}
    edits: list[tuple[Action, bool]] = []
    for status, path in [one for one in _changed(top) if _matters(one[1], guards)][:MOST_FILES]:
        key, gone = str(digest(path)), "D" in status
        was_theirs = key in theirs_before
        edit = Action("edit", path=path, checkout=top, found=True, created=status[0] in "?A" and not was_theirs)
        modified = _modified(os.path.join(top, path))
        # Of a deleted file only its folder's time is left, which other changes move too.
        during = [] if gone and (was_theirs or key in ours_before) else [b for a, b in spans if a <= modified <= b]
        if during:
            edit.at = during[-1]
            watch.after(edit)
        if during or key in ours_before:
            ours[key] = modified
        edits.append((edit, key in ours))
    theirs = [str(digest(edit.path)) for edit, is_ours in edits if not is_ours]
    tree.update(ours=ours, theirs=[*theirs, *(theirs_before & ours.keys())])
    reading = [guard for guard in guards if reads_text(guard)]
    _read_added(top, [edit for edit, _ in edits if any(concerns(edit.path, guard) for guard in reading)])
    for edit, is_ours in edits:
        if edit.text and not is_ours:
            watch.settle(edit)
    return [Step(edit, top, edit.path) for edit, is_ours in edits if is_ours]


def _matters(path: str, guards: list[dict]) -> bool:
    return not path.startswith(".learning/") and any(
        concerns(path, guard) or path_matches(guard.get("unless_edited", []), path) for guard in guards
    )


def _git(top: str, *words: str, stdin: bytes = b"") -> bytes:
    """Empty if git fails or is slow, so that the call itself is still tested."""
    own = {
        name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    }
    try:
        command = ["git", "--no-optional-locks", "-C", top, *words]
        return subprocess.run(
            command, input=stdin, capture_output=True, timeout=GIT_SECONDS, env=own, check=False
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return b""


def _changed(top: str) -> list[tuple[str, str]]:
    listed = _git(top, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules")
    return [(line[:2], line[3:]) for line in os.fsdecode(listed).split("\0") if line and not line.endswith("/")]


def _modified(path: str) -> float:
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    return os.lstat(path).st_mtime


def _read_added(top: str, edits: list[Action]) -> None:
    room, texts = MOST_READ_BYTES, []
    for edit in edits[:MOST_READ_FILES]:
        whole = os.path.join(top, edit.path)
        if "\n" not in edit.path and os.path.isfile(whole) and os.path.getsize(whole) <= min(room, MOST_TESTED_BYTES):  # noqa: PTH113, PTH202
            with open(whole, "rb") as file:
                texts.append((edit, content := file.read()))
            room -= len(content)
    asked = b"".join(b"HEAD:%s\n" % os.fsencode(edit.path) for edit, _ in texts)
    committed = BytesIO(_git(top, "cat-file", "--batch", stdin=asked) if texts else b"")
    for edit, content in texts:
        if not (heading := committed.readline().split()):
            return  # without the old text, every line would seem to be added
        old = committed.read(int(heading[-1]) + 1) if heading[-1].isdigit() else b""
        if b"\0" not in content:
            edit.whole = content.decode("utf-8-sig", "replace")
            edit.text = added_lines(old.decode("utf-8-sig", "replace"), edit.whole)
