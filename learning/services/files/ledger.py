"""Reading what was appended to the ledger and its archives, and archiving it."""

import hashlib
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import BinaryIO

from django.db import transaction

from learning import clock
from learning.capture.redact import redact
from learning.models import ReadMark, Workspace
from learning.services.files.workspace_files import files_locked, folder_present
from learning.services.storing.events import BATCH, bad_lines_store, events_store
from learning.workspace.ledger import (
    ARCHIVE,
    ARCHIVE_FROM_BYTES,
    LEDGER,
    MOST_BAD_ROWS,
    BadRow,
    read_stretch,
    too_many_bad_rows,
)
from learning.workspace.safe_files import inside, stamp
from smlearn_base.words import Words

MOST_WARNINGS = 20


def ledger_read(
    workspace: Workspace, path: str, marks: Mapping[str, ReadMark], *, historical: bool = False
) -> list[Words]:
    """The mark moves only after the events are stored, so a crash costs a second reading and nothing else."""
    mark = marks.get(path) or ReadMark(workspace=workspace, path=path)
    seen, _, digest = mark.fingerprint.partition(" ")
    now = stamp(Path(workspace.root, path))  # before reading, so that what is appended meanwhile shows as a change
    if now in (seen, ""):
        return []
    bad: list[BadRow] = []
    warnings = []
    with _open(workspace, path) as file:
        if _digest_up_to(file, mark.offset) != digest:  # replaced or edited, not only appended to
            mark.offset = mark.lines = 0
            workspace.bad_lines.filter(source=path).delete()
        while len(bad) < MOST_BAD_ROWS:
            file.seek(mark.offset)
            stretch = read_stretch(file, workspace.profile, lines=mark.lines, most=BATCH)
            stored = events_store(workspace, stretch.events, historical=historical)
            warnings += [renamed_words(old, new) for old, new in stored.renamed]
            bad += stretch.bad
            if stretch.offset == mark.offset:
                bad += [stretch.unfinished] if stretch.unfinished and path != LEDGER else []
                break
            mark.offset, mark.lines = stretch.offset, stretch.lines
        else:
            now = "more"  # the next reading goes on from here
            warnings.append(too_many_bad_rows(path).words)
        bad_lines_store(workspace, path, bad)
        mark_save(mark, f"{now} {_digest_up_to(file, mark.offset)}")
    return shortened([*(bad_row_words(path, row) for row in bad), *warnings])


def ledger_pass_over(workspace: Workspace, path: str) -> None:
    """Mark what the file holds now as read, without storing it."""
    with _open(workspace, path) as file:
        lines = sum(block.count(b"\n") for block in iter(lambda: file.read(2**20), b""))
        mark = ReadMark(workspace=workspace, path=path, offset=file.tell(), lines=lines)
        mark_save(mark, f"passed {_digest_up_to(file, mark.offset)}")


def ledger_archive(workspace: Workspace) -> None:
    """Others append without a lock, so the ledger is renamed, never rewritten, and its archive stays watched."""
    if not folder_present(workspace):
        return
    with files_locked(workspace):
        ledger = Path(workspace.root, LEDGER)
        mark = workspace.read_marks.filter(path=LEDGER).first()
        try:
            size = ledger.stat().st_size
            if not mark or size <= ARCHIVE_FROM_BYTES or size != mark.offset or ledger.is_symlink():
                return
            month = clock.now().strftime("%Y%m")
            names = (f"{ARCHIVE}/question-ledger-{month}{f'-{n:03}' if n > 1 else ''}.jsonl" for n in count(1))
            name = next(name for name in names if not Path(workspace.root, name).exists())
            archive = inside(workspace.root, name)
            archive.parent.mkdir(exist_ok=True)
            ledger.rename(archive)
            ledger.touch()
        except OSError:
            return  # read-only, or held open on Windows: a later round tries again
        with transaction.atomic():
            workspace.read_marks.filter(path=name).delete()
            workspace.read_marks.filter(pk=mark.pk).update(path=name)
            workspace.bad_lines.filter(source=LEDGER).update(source=name)


def bad_row_words(source: str, row: BadRow) -> Words:
    cause = Words.by_language(lambda language: redact(row.cause.in_language(language)))
    return Words("{source}, line {number}: skipped, since {cause}", source=source, number=row.number, cause=cause)


def renamed_words(old: str, new: str) -> Words:
    return Words("event {old} came again with other content; kept as {new}", old=old, new=new)


def shortened(warnings: list[Words]) -> list[Words]:
    more = len(warnings) - MOST_WARNINGS
    return warnings[:MOST_WARNINGS] + ([Words("and {more} more", more=more)] if more > 0 else [])


def _open(workspace: Workspace, path: str) -> BinaryIO:
    file = inside(workspace.root, path)
    if not file.is_file():
        raise OSError("it is not a file")
    return file.open("rb")


def mark_save(mark: ReadMark, fingerprint: str) -> None:
    values = {"offset": mark.offset, "lines": mark.lines, "fingerprint": fingerprint}
    row = ReadMark(workspace_id=mark.workspace_id, path=mark.path, **values)
    ReadMark.objects.bulk_create(
        [row], update_conflicts=True, unique_fields=["workspace", "path"], update_fields=list(values)
    )


def _digest_up_to(file: BinaryIO, offset: int) -> str:
    file.seek(0)
    digest = hashlib.sha256()
    while block := file.read(min(2**20, offset - file.tell())):
        digest.update(block)
    return digest.hexdigest()
