"""The instructions that the files hold now, under the ids that the records know them by."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from django.utils import timezone

from learning import clock
from learning.instructions.files import InstructionFile
from learning.instructions.identity import Found, Known, by_line_ids, found_in, give_ids
from learning.instructions.wordings import Wordings
from learning.models import Workspace, WrittenInstruction
from learning.selectors.instructions.heirs import ids_hand_down
from learning.selectors.norms import instruction_files
from smlearn_base.digests import digest_of

FILES_MARK = "instructions|files"  # the `path` of the mark that says which files the rows were made from
NEWS = "instruction-changed"  # the action of the history rows that the next session is told of


@dataclass
class Present:
    """Rows as they would be stored. Those of a file that cannot be read stay as they were."""

    rows: list[WrittenInstruction] = field(default_factory=list)
    found: dict[str, Found] = field(default_factory=dict)
    merged: dict[str, str] = field(default_factory=dict)  # ids that guards have, and the instruction that each is now


def written_instructions(workspace: Workspace, files: list[InstructionFile] | None = None) -> list[WrittenInstruction]:
    """In the order of the files. The personal workspace has none: each workspace counts them on its own actions."""
    if workspace.is_personal:
        return []
    files = instruction_files(workspace) if files is None else files
    if workspace.read_marks.filter(path=FILES_MARK, fingerprint=fingerprint_of(files)).exists():
        return list(workspace.instructions.filter(gone=False).order_by("position"))
    return present_in(workspace, files).rows


def fingerprint_of(files: list[InstructionFile]) -> str:
    return digest_of([[file.name, file.text, file.scope, bool(file.fault)] for file in files])


def real_now() -> datetime:
    """A replay pins the clock in the past, but the files are today's."""
    return timezone.now() if clock.is_replaying() else clock.now()


def present_in(workspace: Workspace, files: list[InstructionFile]) -> Present:
    stored = {row.code: row for row in workspace.instructions.order_by("gone", "position")}
    unread = {file.name for file in files if file.fault}
    kept = [row for row in stored.values() if row.file in unread and not row.gone]
    found = found_in(files)
    known = [Known(row.code, row.text, row.file, tuple(row.scope)) for row in stored.values() if row not in kept]
    give_ids(found, known, taken=stored)
    guarded = list(workspace.guards.filter(rule=None).order_by("pk").values_list("code", "text", "created_at"))
    raised = set(workspace.guards.filter(rule=None).exclude(level="observe").values_list("code", flat=True))
    before = [row for row in stored.values() if not row.gone and row.file not in unread]
    ids_hand_down(found, before, raised, taken={*stored, *(code for code, _, _ in guarded)})
    merged = _adopt({code: text for code, text, _ in guarded if code not in stored}, found, stored)
    guarded_from = {merged.get(code, code): at for code, _, at in reversed(guarded)}

    rows = []
    for position, one in enumerate(found):
        first_seen = min(real_now(), guarded_from.get(one.code, real_now()))
        row = stored.get(one.code) or WrittenInstruction(workspace=workspace, code=one.code, first_seen=first_seen)
        file, unit = one.places[0]
        row.text, row.file, row.line, row.position, row.gone = one.text, file.name, unit.line, position, False
        row.folder, row.scope, row.block = file.folder, list(file.scope), one.block
        row.places = [
            {"file": file.name, "line": unit.line, "last_line": unit.last_line, "headings": Found.headings(unit)}
            for file, unit in one.places
        ]
        seen = real_now() if row.pk else row.first_seen
        row.arrivals = {place["file"]: seen.timestamp() for place in row.places} | row.arrivals
        rows.append(row)
    return Present(rows + kept, {one.code: one for one in found}, merged)


def _adopt(orphans: dict[str, str], found: list[Found], stored: dict[str, WrittenInstruction]) -> dict[str, str]:
    """Guards whose id has no row, from an earlier release or a promotion. A new instruction takes the first such id."""
    for one in found:
        orphans.pop(one.code, None)
    if not orphans:
        return {}
    by_line, by_words = by_line_ids(found), Wordings((one, one.text) for one in found)
    merged, named = {}, {*stored}
    for code, text in orphans.items():
        if heir := by_line.get(code) or next((one for _, one in by_words.like(text)), None):
            if heir.code in named:
                merged[code] = heir.code
            else:
                merged[heir.code], heir.code = code, code
                named.add(code)
    return merged


def written_get(workspace: Workspace, code: str) -> WrittenInstruction | None:
    """By its id, or by the one that an earlier release gave one of its lines."""
    code = code.upper()
    if row := next((row for row in written_instructions(workspace) if row.code == code), None):
        return row
    present = present_in(workspace, instruction_files(workspace))
    one = by_line_ids(present.found.values()).get(code)
    return next((row for row in present.rows if one and row.code == one.code), None)


def shown_name(name: str) -> str:
    """A user-level file, without the home folder."""
    path = Path(name)
    return f"~/{path.relative_to(Path.home()).as_posix()}" if path.is_relative_to(Path.home()) else name
