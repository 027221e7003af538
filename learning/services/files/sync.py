"""Keeping the files in step with the database around a change."""

from pathlib import Path

from learning.models import Workspace
from learning.selectors.personal import render_errors
from learning.services.files.personal import personal_spread
from learning.services.files.projection import files_catch_up, files_render
from learning.services.files.skeletons import skeletons_rebuild
from learning.services.files.workspace_files import folder_present
from learning.services.storing.transactions import files_are_held, history_add, locked
from smlearn_base.errors import Refused
from smlearn_base.words import Words


def files_refresh(workspace: Workspace) -> list[Words]:
    """Render if the database is ahead of the files. Returns a warning if they stay behind."""
    files_catch_up(workspace)
    if not files_are_held():
        personal_spread()
    error = workspace.render_error if workspace.has_files else ""
    return [Words("some files are out of date: {error}", error=error)] if error else []


def deliver_everywhere() -> None:
    """The monitor's thresholds are the user's, so a change in them concerns every workspace."""
    for workspace in Workspace.objects.filter(paused=False, scratch=False).exclude(root=""):
        if Path(workspace.root).is_dir():
            files_render(workspace)


def workspace_rebuild(workspace: Workspace, *, actor: str) -> None:
    """Write every file again. One that cannot be read is backed up and replaced."""
    if workspace.root and not workspace.scratch and not folder_present(workspace):
        raise Refused("the folder {root} is missing", root=workspace.root)
    with locked(workspace):
        history_add(workspace, "rebuilt", actor=actor, reason=Words("The files were written again."))
    files_render(workspace, overwrite=True)
    skeletons_rebuild(workspace)
    personal_spread()
    if error := render_errors(workspace):
        raise Refused("some files do not match the records: {error}", error=error)
