"""A spooled record speaks for the person, so one that came with a pull must not be read."""

from pathlib import Path

from learning.agents.local.spool import spooled_files
from learning.workspace.git_files import tracked_files
from smlearn_base.words import Words


def foreign_records_drop(root: Path) -> list[Words]:
    """They are removed, since hooks look into the spool without asking git. Git still has them."""
    if not (waiting := set(map(Path, spooled_files(str(root))))):
        return []  # without starting git
    foreign = waiting.intersection(tracked_files(root, ".learning/spool") or ())
    for path in foreign:
        path.unlink(missing_ok=True)
    removed = Words(
        "git tracks {count} of the files in .learning/spool, so no hook of yours wrote them; removed unread",
        count=len(foreign),
    )
    return [removed] if foreign else []
