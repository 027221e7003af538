"""Taking in what others wrote to a workspace's files. It runs no command and no round."""

from pathlib import Path

from learning.models import Workspace
from learning.models.prepared import prepared, reread
from learning.services.files.hand_edits import edits_take_in
from learning.services.files.learn_state import state_read
from learning.services.files.ledger import ledger_read
from learning.services.files.profile import PROFILE, profile_read
from learning.services.files.projection import files_render
from learning.services.files.reports import report_temporaries_remove
from learning.services.files.takeover_folder import PENDING, folder_take_over
from learning.services.files.trial_log import trial_log_read, trial_signals_rehome
from learning.services.files.workspace_files import Renders, files_locked, folder_present
from learning.workspace.faults import noting
from learning.workspace.learn_state import STATE
from learning.workspace.ledger import ledger_files
from learning.workspace.marker import MARKER
from learning.workspace.trial_log import TRIAL_LOG
from smlearn_base.words import Words


def files_read(workspace: Workspace) -> list[Words]:
    """Returns warnings. One file that cannot be read does not keep the others from being read."""
    if not folder_present(workspace):
        return [_missing(workspace)] if workspace.paused else []
    warnings: list[Words] = []
    with files_locked(workspace):
        reread(workspace)
        with noting(warnings, PROFILE):
            warnings += profile_read(workspace)
        if workspace.options.get(PENDING):
            warnings += folder_take_over(workspace)
        marks = {mark.path: mark for mark in prepared(lambda its: its.read_marks.all(), workspace)}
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
        report_temporaries_remove(workspace)
    if edits.changed:
        files_render(workspace)
    return warnings


def _missing(workspace: Workspace) -> Words:
    return Words(
        "{root} or its {marker} is missing, so the workspace is paused; run `smlearn init` where it is now",
        root=workspace.root,
        marker=MARKER,
    )
