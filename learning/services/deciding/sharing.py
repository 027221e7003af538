"""Giving a guard to the whole project, and what one person may change of the project's for themselves."""

from dataclasses import astuple, dataclass
from pathlib import Path

from learning.agents.checkout import GUARD_FILE, checkout_top
from learning.agents.user_files import Edit, apply_edits, edit_of
from learning.models import Guard, Workspace
from learning.models.undoing import on_undo
from learning.project.breaches import diff_shows
from learning.project.commits import CommitFindings, commits_replay
from learning.project.holding import level_choose
from learning.project.writing import with_guards
from learning.selectors.guards import Instruction
from learning.selectors.instructions.project import project_guards
from learning.services.changes import changing
from learning.services.storing.rewording import require_active
from learning.services.storing.transactions import history_add, locked
from learning.workspace.promotion import diff_of
from smlearn_base.digests import digest_of
from smlearn_base.errors import Refused, Stale
from smlearn_base.words import Words

PAST_COMMITS = 200


@dataclass(frozen=True)
class Sharing:
    instruction: Instruction
    workspace: Workspace
    guards: list[Guard]
    edit: Edit  # named from the repository's top

    @property
    def diff(self) -> str:
        return diff_of([self.edit])

    @property
    def digest(self) -> str:
        return digest_of(astuple(self.edit))

    def in_past_commits(self) -> CommitFindings | None:
        """None if a commit cannot show any of its guards."""
        shown = [guard.tested for guard in self.guards if diff_shows(guard.tested)]
        return commits_replay(self.workspace.root, shown, PAST_COMMITS) if shown else None


def sharing_plan(instruction: Instruction, workspace: Workspace) -> Sharing:
    """Changes nothing. `workspace` is where the file goes, also for a personal rule."""
    if instruction.rule:
        require_active(instruction.rule)
    if not (workspace.has_files and (top := checkout_top(workspace.root))):
        raise Refused("Guards are shared through git, and this workspace is not in a repository on this machine.")
    if not (guards := list(instruction.guards.exclude(level="off"))):
        raise Refused("{code} has no guard to share. Write one with `smlearn guard set {code}`.", code=instruction.code)
    return Sharing(
        instruction,
        workspace,
        guards,
        guard_file_edit(top, instruction.text, [(one.level, one.tested) for one in guards]),
    )


def guard_file_edit(top: str, text: str, guards: list[tuple[str, dict]]) -> Edit:
    return edit_of(Path(top), GUARD_FILE, lambda _name, content: with_guards(content, text, guards))


def guard_file_write(workspace: Workspace, edit: Edit) -> None:
    """Called inside a change."""
    on_undo("guard-file", top := checkout_top(workspace.root), edit.before, edit.after)
    apply_edits(Path(top), [edit])


def guard_file_take_back(top: str, before: str | None, after: str | None) -> None:
    if (now := edit_of(Path(top), GUARD_FILE, lambda *_: before)).before not in (before, after):
        raise Stale(".smlearn.toml has been edited since, so take the guard out of it by hand.")
    apply_edits(Path(top), [now])


def guards_share(shown: Sharing, *, seen: str, actor: str) -> Words:
    """`seen` is the digest of the plan that the person agreed to. Nothing is committed."""
    instruction, workspace = shown.instruction, shown.workspace
    with changing(workspace):
        plan = sharing_plan(instruction, workspace)
        if plan.digest != seen:
            raise Stale(".smlearn.toml or the guard has changed since the diff was shown, so nothing was written.")
        if not plan.edit.changes:
            return Words(".smlearn.toml has this guard already.")
        reason, after = Words("You wrote its guard into .smlearn.toml."), {"id": instruction.code}
        history_add(workspace, "guard-shared", actor=actor, reason=reason, rule=instruction.rule, after=after)
        guard_file_write(workspace, plan.edit)
    said = [Words("The guard is in .smlearn.toml. It holds for everybody once you have committed that.")]
    if all(guard.level == "observe" for guard in plan.guards):
        said.append(Words("At observe it refuses nothing: raise its level there, or here and share it again."))
    return Words.joined(said)


def project_level_choose(workspace: Workspace, code: str, level: str, *, actor: str) -> Words:
    held, _ = project_guards(workspace)
    with locked(workspace):
        said = level_choose(workspace.root, held, code, level)
        history_add(workspace, "guard-level", actor=actor, reason=said, after={"id": code})
    return said
