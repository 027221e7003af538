"""Mending one of the person's instructions, once they have accepted the diff. Nothing is committed."""

from dataclasses import astuple, dataclass, field
from pathlib import Path

from learning.agents.user_files import Edit, apply_edits
from learning.instructions.fixes import guard_with_names, import_edit, rename_edit, with_names
from learning.models import Workspace
from learning.selectors.guards import instruction_get
from learning.selectors.instructions.reports import readers_named
from learning.selectors.instructions.standings import Standing, standing_of
from learning.services.changes import changing
from learning.services.storing.instructions import instructions_follow
from learning.services.storing.transactions import history_add
from learning.services.storing.writes import Outcome
from learning.workspace.promotion import diff_of
from smlearn_base.digests import digest_of
from smlearn_base.errors import Refused, Stale
from smlearn_base.words import Words


@dataclass(frozen=True)
class Fix:
    standing: Standing
    edits: list[Edit]
    names: dict[str, str] = field(default_factory=dict)  # old and new, where it renames

    @property
    def diff(self) -> str:
        return diff_of(self.edits)

    @property
    def digest(self) -> str:
        """Of all that the person was shown."""
        return digest_of([astuple(edit) for edit in self.edits])


def fix_plan(standing: Standing) -> Fix:
    """Changes nothing. Refuses, with what the person can do, where no edit would mend it."""
    row, root = standing.written, standing.instruction.workspace.path
    if not (row and root) or standing.verdict not in ("not-loaded", "stale"):
        raise Refused("{code} is loaded and names nothing that is gone, so no edit is offered", code=standing.code)
    if standing.verdict == "stale":
        if not (names := {old: new for old, new in row.names_gone.items() if new}):
            raise Refused(
                "Git shows no new name for it. Edit line {line} of {file} by hand.", line=row.line, file=row.file
            )
        lines: dict[str, list[int]] = {}
        for place in row.places:
            lines.setdefault(place["file"], []).extend(range(place["line"], place["last_line"] + 1))
        return Fix(standing, [rename_edit(root, file, numbers, names) for file, numbers in lines.items()], names)
    # An import loads a file for all the work in its folder, which a file with globs must not be.
    agents = sorted({reader.agent for reader in standing.missed_by}) if row.folder or not row.scope else []
    edits = {edit.name: edit for agent in agents if (edit := import_edit(root, agent, row.file, row.folder))}
    if not edits:
        raise Refused(
            "No import would bring it to {agents}. Move it into a file that is loaded, within the size that is read.",
            agents=readers_named(standing.missed_by),
        )
    return Fix(standing, list(edits.values()))


def _records_rename(workspace: Workspace, fix: Fix) -> None:
    """The next reading then finds the words that it knows, so the id, the guards and their levels stay."""
    if not fix.names:
        return
    workspace.instructions.filter(code=fix.standing.code).update(text=with_names(fix.standing.text, fix.names))
    for guard in fix.standing.guards:
        guard.definition = guard_with_names(guard.definition, fix.names)
        guard.save(update_fields=["definition"])


def fix_apply(workspace: Workspace, code: str, *, seen: str, actor: str) -> Outcome:
    """`seen` is the digest of the plan that the person agreed to."""
    instructions_follow(workspace)
    with changing(workspace):
        fix = fix_plan(standing_of(instruction_get(workspace, code)))
        names = ", ".join(edit.name for edit in fix.edits)
        if fix.digest != seen:
            raise Stale("{names} has changed since the diff was shown, so nothing was written", names=names)
        reason = Words("You accepted a fix to {names}.", names=names)
        history_add(workspace, "instruction-fixed", actor=actor, reason=reason, after={"id": fix.standing.code})
        _records_rename(workspace, fix)
        apply_edits(Path(workspace.root), fix.edits)
    with changing(workspace):
        instructions_follow(workspace)
    return Outcome(Words("{names} is changed. Commit that when you are ready.", names=names))
