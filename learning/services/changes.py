"""The frame in which a service changes a workspace."""

from collections.abc import Iterator
from contextlib import contextmanager

from learning.models import Workspace
from learning.models.undoing import journal_open
from learning.services.files.hand_edits import hand_edits_read
from learning.services.files.personal import personal_spread
from learning.services.files.projection import files_render
from learning.services.storing.sharing import kept_private
from learning.services.storing.transactions import files_are_held, locked


@contextmanager
def changing(workspace: Workspace) -> Iterator[None]:
    """`locked`, with the person's hand edits taken in before and the files rendered after the commit."""
    outermost = not files_are_held()
    if outermost:
        hand_edits_read(workspace)
    with locked(workspace), journal_open(workspace), kept_private(workspace):
        yield
    if outermost:
        files_render(workspace)
        personal_spread()
