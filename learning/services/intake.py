"""Everything that others wrote to a workspace's files, taken in before a command acts."""

from pathlib import Path

from learning.models import Workspace
from learning.services.hand_edits import edits_take_in
from learning.services.intake_ledger import ledger_archive, ledger_read
from learning.services.intake_trials import trial_log_read, trial_signals_rehome
from learning.services.projection import files_render
from learning.services.projection_state import state_read
from learning.services.reports import report_drafts_remove
from learning.services.takeover_folder import PENDING, folder_take_over
from learning.services.workspace_files import Renders, files_locked, folder_present, noting
from learning.services.workspace_profile import PROFILE, profile_read
from learning.words import Words
from learning.workspace.entries import ADOPTED, REJECTED
from learning.workspace.learn_state import STATE
from learning.workspace.ledger import ARCHIVE, LEDGER, ledger_files
from learning.workspace.marker import MARKER
from learning.workspace.trial_log import TRIAL_LOG

__all__ = ["ledger_archive", "watched_paths", "workspace_read"]


def workspace_read(workspace: Workspace) -> list[Words]:
    """Returns warnings. One file that cannot be read does not keep the others from being read."""
    from learning.services.spool import spool_read

    if not folder_present(workspace):
        return [_missing(workspace)] if workspace.paused else []
    warnings: list[Words] = []
    with files_locked(workspace):
        workspace.refresh_from_db()
        with noting(warnings, PROFILE):
            warnings += profile_read(workspace)
        if workspace.options.get(PENDING):
            warnings += folder_take_over(workspace)
        marks = {mark.path: mark for mark in workspace.read_marks.all()}
        for path in ledger_files(Path(workspace.root)):
            with noting(warnings, path):
                warnings += ledger_read(workspace, path, marks)
        edits = edits_take_in(workspace, Renders(workspace))
        warnings += edits.warnings
        with noting(warnings, TRIAL_LOG):
            trial_signals_rehome(workspace)
            warnings += trial_log_read(workspace, marks)
        with noting(warnings, STATE):
            state_read(workspace)
        report_drafts_remove(workspace)
    with noting(warnings, ".learning/spool"):
        warnings += spool_read(workspace)  # outside the lock: a typed command may run a whole round

    workspace.refresh_from_db()
    if edits.changed or workspace.render_error or workspace.rendered_revision < workspace.revision:
        files_render(workspace)
    if workspace.render_error:
        error = workspace.render_error
        warnings.append(Words(f"some files are out of date: {error}", f"部分文件未能更新：{error}"))
    return warnings


def watched_paths(workspace: Workspace) -> list[Path]:
    """Files and folders whose change makes `workspace_read` worth calling. They need not exist."""
    if not workspace.root or workspace.scratch:
        return []
    fixed = [MARKER, LEDGER, ARCHIVE, TRIAL_LOG, ADOPTED, REJECTED, PROFILE, ".learning/spool"]
    rendered = workspace.rendered_files.exclude(path__contains="|").values_list("path", flat=True)
    latest_archive = ledger_files(Path(workspace.root))[-2:]
    return [Path(workspace.root, name) for name in dict.fromkeys([*fixed, *latest_archive, *rendered])]


def _missing(workspace: Workspace) -> Words:
    return Words(
        f"{workspace.root} or its {MARKER} is missing, so the workspace is paused; run `smlearn init` where it is now"
        " (if .learning/ was deleted, then `smlearn rebuild`)",
        f"找不到 {workspace.root} 或其中的 {MARKER}，工作区已暂停；请在其当前位置运行 `smlearn init`"
        "（若 .learning/ 被删除，再运行 `smlearn rebuild`）",
    )
