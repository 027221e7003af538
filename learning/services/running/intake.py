"""Everything that others wrote to a workspace's files, taken in before a command acts."""

from pathlib import Path

from learning.models import Workspace
from learning.services.deciding.lost_promotions import promotions_follow
from learning.services.files.profile import PROFILE
from learning.services.files.reading import files_read
from learning.services.files.sync import files_refresh
from learning.services.listening.spool import spool_read
from learning.services.storing.instructions import instructions_follow
from learning.workspace.entries import ADOPTED, REJECTED
from learning.workspace.faults import noting
from learning.workspace.layout import ENTRY_FILES
from learning.workspace.ledger import ARCHIVE, LEDGER, ledger_files
from learning.workspace.marker import MARKER
from learning.workspace.trial_log import TRIAL_LOG
from smlearn_base.words import Words


def workspace_read(workspace: Workspace) -> list[Words]:
    """The files, then what hooks spooled, among which typed commands are carried out. Returns warnings."""
    warnings = files_read(workspace)
    if workspace.has_files:
        with noting(warnings, ".learning/spool"):
            warnings += spool_read(workspace)
        instructions_follow(workspace)
        warnings += promotions_follow(workspace)
    return warnings + files_refresh(workspace)


def watched_paths(workspace: Workspace) -> list[Path]:
    """Files and folders whose change makes `workspace_read` worth calling. They need not exist."""
    if not workspace.root or workspace.scratch:
        return []
    fixed = [MARKER, LEDGER, ARCHIVE, TRIAL_LOG, ADOPTED, REJECTED, PROFILE, ".learning/spool"]
    rendered = workspace.rendered_files.exclude(path__contains="|").values_list("path", flat=True)
    latest_archive = ledger_files(Path(workspace.root))[-2:]
    written = workspace.instructions.filter(gone=False).values_list("file", flat=True).distinct()
    names = dict.fromkeys([*fixed, *latest_archive, *rendered, *ENTRY_FILES, *written])
    return [Path(workspace.root, name) for name in names]
