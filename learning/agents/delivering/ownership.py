"""Whose blocks in a folder are this person's, and which files they have let SM Learn write in."""

import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from learning.agents.checkout import checkout_top
from learning.agents.delivering.blocks import BEGIN, Owner, holds_block
from learning.agents.delivering.loading import RULE_FILES, glance
from learning.workspace.git_files import is_tracked
from learning.workspace.marker import read_marker


def owner_names(root: Path, home: Path) -> str:
    """Random, so that a committed block tells nothing of the person or the machine."""
    file = home / "owner-id"
    if not file.is_file():
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError), file.open("x") as new:
            new.write(os.urandom(6).hex())
    return f"{file.read_text().strip()} {read_marker(root).get('id', '')[:12]}".strip()


@dataclass(frozen=True)
class Ownership:
    root: Path
    names: str
    lines: Collection[str] = ()
    carried_before: Collection[str] = ()
    asked: bool = False  # `connect --tracked`

    def of(self, name: str) -> Owner:
        """In a file that only we write, and that git does not track, any block is ours."""
        owner = Owner(self.names, self.lines, name in self.carried_before)
        text = glance(self.root / name)
        if (
            name in RULE_FILES.values()
            and BEGIN in text
            and not holds_block(text, owner)
            and not is_tracked(self.root, name)
        ):
            return owner._replace(claims_all=True)
        return owner

    def holds_ours(self, name: str) -> bool:
        return holds_block(glance(self.root / name), self.of(name))

    def may_write(self, name: str) -> bool:
        """In a repository, nothing that git would show changes unless the person has asked for that once."""
        if self.asked or self.holds_ours(name) or not checkout_top(str(self.root)):
            return True
        return name in RULE_FILES.values() and not is_tracked(self.root, name)
