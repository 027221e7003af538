"""What reading and rendering share: the lock on a workspace's files, and the memory of their last render."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.db import connection
from filelock import FileLock, Timeout

from learning.models import Workspace
from learning.models.prepared import prepared
from learning.selectors.layout import layout_of
from learning.workspace.marker import read_marker
from learning.workspace.safe_files import file_name, inside, remove_temporaries, write_atomic
from smlearn_base.errors import Refused
from smlearn_base.home import data_home

BACKUPS = ".learning/backup"
EDITION = ".learning/edition"  # numbers the last render, so that an older copy of the folder is told from an edit
LOCK_SECONDS = 120
_COMING = "|coming"  # ends the path of a render that is about to be written
_PUT = (
    "INSERT INTO learning_renderedfile (workspace_id, path, content) VALUES (%s, %s, %s) "
    "ON CONFLICT (workspace_id, path) DO UPDATE SET content = excluded.content"
)
_DROP = "DELETE FROM learning_renderedfile WHERE workspace_id = %s AND path = %s"


def folder_present(workspace: Workspace) -> bool:
    """Whether there are files to work on. A workspace is paused while its folder is missing, and resumes with it."""
    if not workspace.root or workspace.scratch:
        return False
    if not workspace.paused and read_marker(workspace.root).get("id") == workspace.uid:
        return True
    workspace.refresh_from_db(fields=["root", "uid", "paused"])  # another process may have relinked it
    missing = not workspace.root or read_marker(workspace.root).get("id") != workspace.uid
    if missing != workspace.paused:
        if not missing:
            _erasures_catch_up(workspace)
        Workspace.objects.filter(pk=workspace.pk, root=workspace.root).update(paused=missing)
        workspace.paused = missing
    return workspace.has_files


def _erasures_catch_up(workspace: Workspace) -> None:
    """Before its files are read, since what was forgotten meanwhile would come back from them."""
    for erasure in workspace.erasures.order_by("pk"):
        from learning.capture.erasing import Order, order_carry_out

        keep = list(workspace.rules.values_list("text", flat=True))
        order_carry_out(Path(workspace.root), Order.model_validate(erasure.order), keep=keep)
        erasure.delete()


@contextmanager
def files_locked(workspace: Workspace) -> Iterator[None]:
    """No other process reads or renders these files meanwhile. Take it before a transaction, never inside one."""
    folder = data_home() / "locks"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(folder / f"{workspace.uid}.files", is_singleton=True)
    try:
        lock.acquire(timeout=LOCK_SECONDS)
    except Timeout as error:
        raise Refused("another process is holding this workspace's files") from error
    try:
        yield
    finally:
        lock.release()


class Renders:
    """What each file held when we last wrote or read it. Use it under `files_locked`.

    A render is recorded as coming before it is written. After a crash the file holds either that or the one
    before, and only what differs from both is someone else's doing.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.layout = layout_of(workspace)
        self._contents = dict(prepared(lambda its: its.rendered_files.values_list("path", "content"), workspace))

    @property
    def paths(self) -> list[str]:
        return sorted({path.removesuffix(_COMING) for path in self._contents})

    def possible(self, path: str) -> list[str]:
        return [self._contents[name] for name in (path, path + _COMING) if name in self._contents]

    def last(self, path: str) -> str:
        return self._contents.get(path, "")

    def settle(self, path: str, content: str) -> None:
        """The file holds this, and every edit in it has been taken in."""
        if path + _COMING in self._contents:
            with suppress(OSError):
                remove_temporaries(self.layout.file(path))
        self._put(path, content)
        self._drop(path + _COMING)

    def forget(self, path: str) -> None:
        self._drop(path)
        self._drop(path + _COMING)

    def write(self, path: str, content: str, *, found: str | None) -> bool:
        """False when the file no longer holds `found`, because someone wrote to it since. None overwrites anything."""
        file = self.layout.file(path)
        if content != found:
            if path not in self._contents:
                back_up(self.workspace, path)
                self._put(path, found or "")
            self._put(path + _COMING, content)
            if not write_atomic(file, content, expected=found) and found is not None:
                self._drop(path + _COMING)
                return False
        self.settle(path, content)
        return True

    def _put(self, path: str, content: str) -> None:
        content = content.replace("\0", "")
        if self._contents.get(path) != content:
            with connection.cursor() as cursor:
                cursor.execute(_PUT, [self.workspace.pk, path, content])
            self._contents[path] = content

    def _drop(self, path: str) -> None:
        if self._contents.pop(path, None) is not None:
            with connection.cursor() as cursor:
                cursor.execute(_DROP, [self.workspace.pk, path])


def back_up(workspace: Workspace, path: str) -> None:
    """Keep a copy of a file that is about to be rewritten, named by its content so that none is ever replaced."""
    source = layout_of(workspace).file(path)
    if not source.is_file() or not source.stat().st_size:
        return
    with source.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:8]
    name = Path(file_name(source.parent.name).lstrip("-")) if source.name == "questions.md" else Path()
    copy = inside(workspace.root, BACKUPS / name / f"{source.stem}.{digest}{source.suffix}")
    if not copy.exists() or copy.stat().st_size != source.stat().st_size:
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
