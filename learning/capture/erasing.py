"""Erases forgotten words from a workspace's folder, on the machine with the database or on a workstation.

Every file under `.learning/` is swept, so a new kind of file needs no mention here.
"""

from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from learning.capture.blanking import blank_bad_lines, blank_events, blank_quotations
from learning.capture.lines import Record
from learning.capture.quotations import Mark, Quotations, clauses_of, is_distinct, marked_in
from learning.workspace.faults import cause_of
from learning.workspace.layout import HARNESS_OVERLAYS
from learning.workspace.ledger import ledger_files
from learning.workspace.marker import MARKER
from learning.workspace.safe_files import inside
from smlearn_base.errors import Refused

# They hold nothing but copies of what was said, so forgetting everything deletes them.
COPIES = tuple(f".learning/{name}" for name in ("spool", "agents/notices", "proposals", "mentor-imports", "backup"))
_SETTINGS = (MARKER, ".learning/profile.toml", ".learning/team.json", ".learning/sync.json")


class Order(BaseModel):
    """What a folder that was out of reach is to erase. It holds no words."""

    events: list[tuple[str, float]] = []  # the id and time of each ledger line
    marks: list[Mark] = []
    everything_before: float = 0


def own_files(root: Path, folders: Iterable[str] = (".learning", HARNESS_OVERLAYS)) -> list[str]:
    paths = (path for name in folders for path in (root / name, *(root / name).rglob("*")))
    names = (path.relative_to(root).as_posix() for path in paths if path.is_file() and not path.is_symlink())
    return [name for name in dict.fromkeys(names) if name not in _SETTINGS]


def ledgers_blank(root: Path, is_forgotten: Callable[[Record], bool]) -> list[str]:
    """Returns what the lines said."""
    said: list[str] = []
    in_each(root, ledger_files(root), lambda path: said.extend(blank_events(path, is_forgotten)))
    return said


def copies_delete(root: Path, before: float = float("inf")) -> None:
    in_each(root, ledger_files(root), lambda path: blank_bad_lines(path, lambda _: True))
    in_each(root, own_files(root, COPIES), lambda path: path.unlink() if path.stat().st_mtime < before else None)


def files_blank(root: Path, names: Iterable[str], quotations: Quotations) -> None:
    ledgers = ledger_files(root)

    def blank(path: Path) -> None:
        if path.relative_to(root.resolve()).as_posix() in ledgers:
            blank_bad_lines(path, quotations.occur_in)
            blank_events(path, lambda _: False, quotations)
        else:
            blank_quotations(path, quotations)

    if quotations:
        in_each(root, names, blank)


def order_carry_out(root: Path, order: Order, *, keep: Collection[str]) -> None:
    """`keep` has the texts of the rules in force. The rule files are to be written again afterwards."""
    wanted = set(order.events)

    def is_forgotten(fields: Record) -> bool:
        try:
            at = datetime.fromisoformat(str(fields.get("ts"))).timestamp()
        except ValueError:
            return bool(order.everything_before) or any(key == str(fields.get("id")) for key, _ in wanted)
        return at <= order.everything_before or (str(fields.get("id")).strip(), at) in wanted

    said = ledgers_blank(root, is_forgotten)
    if order.everything_before:
        copies_delete(root, order.everything_before)
    names, ledgers = own_files(root), ledger_files(root)
    if order.marks:
        searched = [name for name in names if name not in ledgers]
        in_each(root, searched, lambda path: said.extend(marked_in(text_of(path), order.marks)))
    said += clauses_of(said)
    copies = own_files(root, COPIES)
    files_blank(root, copies, Quotations(said, keep=keep))
    files_blank(root, sorted(set(names) - set(copies)), Quotations(filter(is_distinct, said), keep=keep))


def text_of(path: Path) -> str:
    return path.read_bytes().decode(errors="replace")


def in_each(root: Path, names: Iterable[str], erase: Callable[[Path], object]) -> None:
    for name in names:
        try:
            if (path := inside(root, name)).is_file():
                erase(path)
        except FileNotFoundError:
            continue  # a hook took it meanwhile
        except (OSError, Refused) as error:
            cause = cause_of(name, error)
            raise Refused("not all is erased yet: {cause}. Mend that and run forget again", cause=cause) from error
