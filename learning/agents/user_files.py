"""Changes to files that are the user's: planned first, so that they can be shown, or refused as a whole."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from learning.workspace.safe_files import inside, read_text, write_atomic
from smlearn_base.errors import Refused


@dataclass(frozen=True)
class Edit:
    name: str
    before: str | None  # None for no file
    after: str | None

    @property
    def changes(self) -> bool:
        return self.before != self.after


def read_exactly(root: Path, name: str) -> str | None:
    """With its byte order mark and line ends, so that writing it back changes nothing."""
    path = inside(root, name)
    if path.is_dir():
        raise Refused("it is a folder")
    return read_text(path, encoding="utf-8") if path.exists() else None


def edit_of(root: Path, name: str, change: Callable[[str, str | None], str | None]) -> Edit:
    try:
        before = read_exactly(root, name)
        return Edit(name, before, change(name, before))
    except (Refused, OSError) as error:
        raise Refused("{name} is left untouched: {cause}", name=name, cause=error) from error


def apply_edits(root: Path, edits: Iterable[Edit]) -> None:
    for edit in edits:
        if not edit.changes:
            continue
        path = inside(root, edit.name)  # a link is followed, and stays a link
        if edit.after is None:
            path.unlink(missing_ok=True)
        else:
            write_atomic(path, edit.after)
