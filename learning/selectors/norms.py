"""What a workspace's own files say, for the judge to check a draft against."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from learning.agents.adapters import HOOKED
from learning.agents.connected import connected_agents
from learning.agents.delivering.loading import user_level_files
from learning.capture.redact import redact
from learning.engine.facts import GENERAL_HOME
from learning.models import Workspace
from learning.selectors.layout import layout_of
from learning.workspace.faults import noting
from learning.workspace.markdown import as_text, one_line
from learning.workspace.norm_files import MOST_NORM_FILE_BYTES, must_answer_questions, norm_files, norm_lines, sector_of
from learning.workspace.safe_files import read_text
from smlearn_base.words import Words

PROMOTED_SKILLS = "promoted_skills"  # an option: skills count as norms once a rule has been written into them


@dataclass(frozen=True)
class Norms:
    lines: tuple[str, ...]
    digest: str


def norms_of(workspace: Workspace) -> Norms:
    """The digest follows the lines, so touching a file or delivering rules into it changes nothing."""
    found = norm_lines(_norm_files(workspace))
    text = redact("\n".join(found))
    return Norms(tuple(text.splitlines()), hashlib.sha256(text.encode()).hexdigest())


def unreadable_norms(workspace: Workspace) -> list[Words]:
    faults: list[Words] = []
    for file in _norm_files(workspace):
        with noting(faults, file.name):
            read_text(file, most=MOST_NORM_FILE_BYTES)
    return [Words("{fault}. No rule is checked against it.", fault=fault) for fault in faults]


def skill_questions(workspace: Workspace, skill: str) -> list[str]:
    if not workspace.root or workspace.profile.layout != "harness":
        return []
    return must_answer_questions(Path(workspace.root), workspace.profile, skill, pack=workspace.options.get("pack", ""))


def target_sector(workspace: Workspace, target: str) -> str:
    return sector_of(layout_of(workspace), target)


def known_targets(workspace: Workspace) -> list[str]:
    """The companies and themes that have a folder."""
    return [folder.name for folder in layout_of(workspace).target_folders]


def _norm_files(workspace: Workspace) -> list[Path]:
    extra = [name.strip() for name in workspace.options.get("norms", "").split(",") if name.strip()]
    extra += workspace.options.get(PROMOTED_SKILLS, ())
    if workspace.is_team:
        return []
    files = norm_files(workspace.path, workspace.profile, extra) if workspace.path else []
    if workspace.demo or workspace.profile.layout != "plain":
        return files
    agents = [agent for agent in connected_agents(workspace.path) if agent in HOOKED] if workspace.path else []
    return files + [path for path in user_level_files(agents or HOOKED) if not path.name.startswith("smlearn")]


def skill_known(workspace: Workspace, spelling: str) -> str:
    """The skill's short name; empty when neither the profile nor the user has such a skill."""
    name = workspace.profile.skill_name(spelling)
    if name in (GENERAL_HOME, *workspace.profile.skills):
        return name
    own = workspace.path.glob("user-skills/*/SKILL.md") if workspace.path else ()
    return name if any(path.parent.name.casefold() == name for path in own) else ""


def norm_line(text: str) -> str:
    """How a rule reads among the norms once it has been written into one of their files."""
    return redact(one_line(as_text(text)))
