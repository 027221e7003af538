"""What a workspace's own files say, for the judge to check a draft against."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from learning.capture.redact import redact
from learning.models import Workspace
from learning.services.workspace_files import layout_of
from learning.workspace.norm_files import must_answer_questions, norm_lines, sector_of


@dataclass(frozen=True)
class Norms:
    lines: tuple[str, ...]
    digest: str


def norms_of(workspace: Workspace) -> Norms:
    """The digest follows the lines, so touching a file or delivering rules into it changes nothing."""
    extra = [name.strip() for name in workspace.options.get("norms", "").split(",") if name.strip()]
    found = norm_lines(Path(workspace.root), workspace.profile, extra) if workspace.root else []
    text = redact("\n".join(found))
    return Norms(tuple(text.splitlines()), hashlib.sha256(text.encode()).hexdigest())


def skill_questions(workspace: Workspace, skill: str) -> list[str]:
    if not workspace.root or workspace.profile.layout != "harness":
        return []
    return must_answer_questions(Path(workspace.root), workspace.profile, skill, pack=workspace.options.get("pack", ""))


def target_sector(workspace: Workspace, target: str) -> str:
    return sector_of(layout_of(workspace), target)


def known_targets(workspace: Workspace) -> list[str]:
    """The companies and themes that have a folder."""
    return [folder.name for folder in layout_of(workspace).target_folders]
