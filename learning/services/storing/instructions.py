"""Keeping the records of the person's instructions in step with the files and with git."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from learning.instructions.files import InstructionFile, all_imports
from learning.instructions.history import Births, state_of
from learning.instructions.stale import names_gone
from learning.models import FileImport, Workspace, WrittenInstruction
from learning.models.instructions import Dated
from learning.models.prepared import prepared
from learning.selectors.instructions.written import FILES_MARK, Present, fingerprint_of, present_in, real_now
from learning.selectors.norms import instruction_files
from learning.services.storing.instruction_guards import checkouts_read, guards_follow_files, guards_mark
from learning.services.storing.transactions import locked
from learning.workspace.norm_files import USUAL_PLACES
from smlearn_base.digests import digest_of
from smlearn_base.errors import Refused
from smlearn_base.words import Words

GUARDS_MARK, HISTORY_MARK = "instructions|guards", "instructions|history"
_COLUMNS = [column.name for column in WrittenInstruction._meta.fields if column.name not in ("id", "workspace", "code")]


def instructions_follow(workspace: Workspace, *, with_history: bool = False) -> list[Words]:
    """Git is asked when the files have changed, and `with_history` also when it has. Returns what was in the way."""
    if not workspace.root or workspace.paused:
        return []
    root, files = Path(workspace.root), instruction_files(workspace)
    marks = dict(prepared(_marks, workspace))
    if not (files or marks) and not prepared(lambda its: its.guards.filter(rule=None).values("pk")[:1], workspace):
        return []
    elsewhere = checkouts_read(workspace, files)
    now = {FILES_MARK: fingerprint_of(files), GUARDS_MARK: guards_mark(workspace, elsewhere)}
    notes = [unreadable(file) for file in files if file.fault]
    if with_history or now[FILES_MARK] != marks.get(FILES_MARK):
        try:
            now[HISTORY_MARK] = digest_of([now[FILES_MARK], state_of(root)])
        except Refused as refusal:
            notes.append(refusal.words)
    if now.items() <= marks.items():
        return notes

    present, imports = present_in(workspace, files), _imports(workspace, files)
    if now.get(HISTORY_MARK) not in (None, marks.get(HISTORY_MARK)):
        try:
            _read_history(root, files, present, imports)
        except Refused as refusal:
            notes.append(refusal.words)
            del now[HISTORY_MARK]
    with locked(workspace):
        former = {row.code: row for row in workspace.instructions.all()}
        _store(workspace, present, [row for row, _ in imports], files)
        guards_follow_files(workspace, present, former, elsewhere, files)
        now[GUARDS_MARK] = guards_mark(workspace, elsewhere)
        for path, fingerprint in now.items():
            workspace.read_marks.update_or_create(path=path, defaults={"fingerprint": fingerprint})
    return notes


def _marks(workspace: Workspace) -> Iterable[tuple[str, str]]:
    return workspace.read_marks.filter(path__startswith="instructions|").values_list("path", "fingerprint")


def unreadable(file: InstructionFile) -> Words:
    return Words("{fault}. Its instructions get no verdict, and their guards stay as they are.", fault=file.fault)


def _imports(workspace: Workspace, files: list[InstructionFile]) -> list[tuple[FileImport, str]]:
    seen = {(row.file, row.imported): row for row in workspace.file_imports.all()}
    return [
        (seen.get(pair) or FileImport(workspace=workspace, file=pair[0], imported=pair[1], first_seen=real_now()), text)
        for pair, text in all_imports(Path(workspace.root), files).items()
    ]


def _read_history(
    root: Path, files: list[InstructionFile], present: Present, imports: list[tuple[FileImport, str]]
) -> None:
    own = {file.name for file in files if file.is_the_projects}
    births = Births(root, {*own, *USUAL_PLACES, *(row.file for row, _ in imports if not Path(row.file).is_absolute())})
    rows = [row for row in present.rows if row.code in present.found and row.file in own]
    for row in rows:
        one = present.found[row.code]
        prose, code = one.prose_and_code()
        _date(row, births.of_unit(prose, code))
        for file, at in births.arrivals([*prose, *code]).items():
            row.arrivals[file] = min(at, row.arrivals.get(file, at))
    for line, spelling in imports:
        _date(line, births.of_import(line.file, spelling))
    gone = names_gone(root, {row.code: (row.file, row.text) for row in rows})
    for row in rows:
        row.names_gone = gone.get(row.code, {})


def _date(row: Dated, committed_at: datetime | None) -> None:
    row.committed_at, row.dated = min(filter(None, (committed_at, row.committed_at)), default=None), True


def _store(workspace: Workspace, present: Present, imports: list[FileImport], files: list[InstructionFile]) -> None:
    workspace.instructions.update(gone=True)
    for row in present.rows:
        row.pk = None  # the id says which row it is, also if another process has just stored it
    WrittenInstruction.objects.bulk_create(
        present.rows, update_conflicts=True, unique_fields=["workspace", "code"], update_fields=_COLUMNS
    )
    workspace.file_imports.exclude(file__in=[file.name for file in files if file.fault]).delete()
    FileImport.objects.bulk_create(imports, ignore_conflicts=True)
