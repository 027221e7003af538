"""The part of forgetting that is done in the workspace's own files."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from learning.capture.blanking import blank_bad_lines, blank_events, blank_quotations
from learning.capture.lines import Record
from learning.capture.quotations import Quotations, letters_of
from learning.capture.redact import redact
from learning.models import Event, Workspace
from learning.services.forgetting.places import COPIES_OF_WORDS, QUOTING_FILES
from learning.workspace.faults import cause_of
from learning.workspace.ledger import ledger_files
from learning.workspace.safe_files import inside
from smlearn_base.errors import Refused


def ledgers_blank(workspace: Workspace, events: Sequence[Event], *, everything: bool) -> list[str]:
    """Returns what the lines said."""
    # An id that was taken got a suffix, so the words tell which of its lines is meant.
    wanted = {(event.key.partition("~")[0], letters_of(event.raw)) for event in events}
    keys = {key for key, _ in wanted}

    def is_forgotten(fields: Record) -> bool:
        key = str(fields.get("id")).strip().partition("~")[0]
        return everything or (key in keys and (key, letters_of(redact(str(fields.get("raw"))))) in wanted)

    said: list[str] = []
    _in_each(workspace, _ledgers(workspace), lambda path: said.extend(blank_events(path, is_forgotten)))
    return said


def copies_blank(workspace: Workspace, quotations: Quotations, *, everything: bool) -> None:
    """Reports, mentor imports, backups and the like. Rule files are rendered afresh instead."""
    ledgers = _ledgers(workspace)
    _in_each(
        workspace, ledgers, lambda path: blank_bad_lines(path, lambda line: everything or quotations.occur_in(line))
    )
    if everything:
        _in_each(workspace, _files_under(workspace, COPIES_OF_WORDS), Path.unlink)
    skills = [
        file for found in workspace.proposals.values_list("findings", flat=True) for file in found.get("files", ())
    ]
    others = [name for name in _files_under(workspace, [*QUOTING_FILES, *skills]) if name not in ledgers]
    _in_each(workspace, others, lambda path: blank_quotations(path, quotations))


def _ledgers(workspace: Workspace) -> list[str]:
    return ledger_files(Path(workspace.root))


def _files_under(workspace: Workspace, names: Iterable[str]) -> list[str]:
    root = Path(workspace.root)
    paths = (path for name in names for path in (root / name, *(root / name).rglob("*")))
    return [path.relative_to(root).as_posix() for path in paths if path.is_file() and not path.is_symlink()]


def _in_each(workspace: Workspace, names: Iterable[str], erase: Callable[[Path], object]) -> None:
    for name in names:
        try:
            if (path := inside(workspace.root, name)).is_file():
                erase(path)
        except FileNotFoundError:
            continue  # a hook took it meanwhile
        except (OSError, Refused) as error:
            cause = cause_of(name, error)
            raise Refused("not all is erased yet: {cause}. Mend that and run forget again", cause=cause) from error
