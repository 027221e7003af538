"""The part of forgetting that is done in files: those of every workspace, and SM Learn's logs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from learning import clock
from learning.capture import erasing
from learning.capture.blanking import blank_quotations
from learning.capture.lines import Record
from learning.capture.quotations import Quotations, letters_of, mark_of
from learning.capture.redact import alike_but_for_redaction, redact
from learning.models import Event, Workspace
from learning.selectors.norms import norms_of
from learning.services.files.workspace_files import files_locked
from learning.services.forgetting.words import Forgetting, Sought
from smlearn_base.home import data_home


def ledgers_blank(workspace: Workspace, events: Sequence[Event], *, everything: bool) -> list[str]:
    """Returns what the lines said."""
    # An id that was taken got a suffix, so the words tell which of its lines is meant.
    wanted: dict[str, list[str]] = {}
    for event in events:
        wanted.setdefault(event.key.partition("~")[0], []).append(event.raw)

    def is_forgotten(fields: Record) -> bool:
        if everything:
            return True
        stored = wanted.get(str(fields.get("id")).strip().partition("~")[0], ())
        said = redact(str(fields.get("raw")), broad_trades=workspace.profile.broad_trades) if stored else ""
        return any(letters_of(raw) == letters_of(said) or alike_but_for_redaction(raw, said) for raw in stored)

    with files_locked(workspace):
        return erasing.ledgers_blank(Path(workspace.root), is_forgotten)


def copies_blank(forgetting: Forgetting, sought: Sought) -> None:
    """All but the rendered files, in which a blank would pass for the person's edit."""
    workspace = sought.workspace
    if workspace and workspace.has_files:
        root = Path(workspace.root)
        with files_locked(workspace):
            if forgetting.everything and workspace == forgetting.workspace:
                erasing.copies_delete(root)
            rendered = _rendered(workspace)
            names = [name for name in _own_files(workspace) if name not in rendered]
            erasing.files_blank(root, names, sought.all)
            if workspace == forgetting.workspace:
                copies = [name for name in erasing.own_files(root, erasing.COPIES) if not name.endswith(".json")]
                erasing.files_blank(root, copies, forgetting.names)


def renders_blank(sought: Sought) -> None:
    """After they are written again, for what a render leaves as it finds it."""
    if workspace := sought.workspace:
        with files_locked(workspace):
            if workspace.has_files:
                erasing.files_blank(Path(workspace.root), _rendered(workspace), sought.distinct)
            for pk, content in workspace.rendered_files.values_list("pk", "content"):
                if (erased := sought.distinct.erased(content)) != content:
                    workspace.rendered_files.filter(pk=pk).update(content=erased)


def logs_blank(quotations: Quotations) -> None:
    home = data_home()
    erasing.in_each(home, [path.name for path in home.glob("*.log*")], lambda path: blank_quotations(path, quotations))


def orders_leave(forgetting: Forgetting, sought: Sought, events: Sequence[Event], wordings: Sequence[str]) -> None:
    """For folders that are out of reach. A colleague's workstation hears only of the `wordings` that it was given."""
    workspace = sought.workspace
    if not workspace or workspace.has_files or workspace.is_personal or workspace.scratch:
        return
    is_home = workspace == forgetting.workspace
    if is_home and forgetting.everything:
        orders = {"": erasing.Order(marks=list(map(mark_of, wordings)), everything_before=clock.now().timestamp())}
    elif not workspace.is_team:
        orders = {"": erasing.Order(marks=list(map(mark_of, sought.sentences)))}
    elif is_home:
        marks = list(map(mark_of, sought.sentences))
        orders = {"": erasing.Order(marks=list(map(mark_of, wordings)))}
        orders |= {person: erasing.Order(marks=marks) for person in forgetting.people if person}
    else:
        return
    for event in events if is_home and not forgetting.everything else ():
        key = event.key.removeprefix(f"{event.person}/").partition("~")[0]
        orders.get(event.person, orders[""]).events.append((key, event.at.timestamp()))
    for person, order in orders.items():
        if order != erasing.Order():
            workspace.erasures.create(person=person, order=order.model_dump())


def files_holding(sought: Sought) -> Iterator[str]:
    """The search afterwards."""
    if (workspace := sought.workspace) and workspace.has_files and sought.distinct:
        root = Path(workspace.root)
        for name in dict.fromkeys([*_own_files(workspace), *_rendered(workspace)]):
            try:
                if sought.distinct.occur_in(erasing.text_of(root / name)):
                    yield str(root / name)
            except OSError:
                continue  # a hook took it meanwhile


def instructions_hold(sought: Sought) -> bool:
    workspace = sought.workspace
    return bool(workspace and workspace.has_files and sought.distinct.occur_in(list(norms_of(workspace).lines)))


def _rendered(workspace: Workspace) -> list[str]:
    return list(workspace.rendered_files.exclude(path__contains="|").values_list("path", flat=True))


def _own_files(workspace: Workspace) -> list[str]:
    findings = workspace.proposals.filter(kind="new-skill").values_list("findings", flat=True)
    return [*erasing.own_files(Path(workspace.root)), *(file for one in findings for file in one.get("files", ()))]
