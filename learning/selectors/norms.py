"""What a workspace's own files say, for the judge to check a draft against."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from learning.agents.adapters import HOOKED
from learning.agents.connected import connected_agents
from learning.agents.delivering.loading import user_level_files
from learning.engine.facts import GENERAL_HOME
from learning.instructions.bearing import names_a_situation
from learning.instructions.files import InstructionFile, files_at
from learning.instructions.identity import Found, found_in, shown
from learning.models import Workspace
from learning.selectors.layout import layout_of
from learning.workspace.markdown import as_text, one_line
from learning.workspace.norm_files import must_answer_questions, norm_files, sector_of
from smlearn_base.words import Words

PROMOTED_SKILLS = "promoted_skills"  # an option: skills count as norms once a rule has been written into them


@dataclass(frozen=True)
class Norms:
    lines: tuple[str, ...]
    digest: str
    with_limits: tuple[str, ...] = ()  # each after the files or the situation that it holds for, if it has any


def norms_of(workspace: Workspace) -> Norms:
    """The digest follows the instructions, so touching a file or delivering rules into it changes nothing."""
    found = found_in(instruction_files(workspace))
    lines = tuple(dict.fromkeys(one.text for one in found))
    return Norms(lines, hashlib.sha256("\n".join(lines).encode()).hexdigest(), tuple(map(_with_limits, found)))


def _with_limits(found: Found) -> str:
    file, unit = found.places[0]
    limits = [*file.scope, *filter(names_a_situation, Found.headings(unit))]
    return f"[{'; '.join(limits)}] {found.text}" if limits else found.text


def unreadable_norms(workspace: Workspace) -> list[Words]:
    faults = [file.fault for file in instruction_files(workspace) if file.fault]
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


def instruction_files(workspace: Workspace) -> list[InstructionFile]:
    if workspace.is_team:
        return []
    root, is_plain = workspace.path or Path.home(), workspace.profile.layout == "plain"
    names = [name.strip() for name in workspace.options.get("norms", "").split(",") if name.strip()]
    named = [root / os.path.expanduser(name) for name in (*names, *workspace.options.get(PROMOTED_SKILLS, ()))]  # noqa: PTH111
    found = norm_files(root, workspace.profile) if workspace.path else {}
    if not is_plain:
        return files_at(root, {}, [*named, *found])
    if not workspace.demo:
        agents = [agent for agent in connected_agents(root) if agent in HOOKED] if workspace.path else []
        own = [path for path in user_level_files(agents or HOOKED) if not path.name.startswith("smlearn")]
        found |= {path: "" for path in own if path not in found}
    return files_at(root, found, named)


def skill_known(workspace: Workspace, spelling: str) -> str:
    """The skill's short name; empty when neither the profile nor the user has such a skill."""
    name = workspace.profile.skill_name(spelling)
    if name in (GENERAL_HOME, *workspace.profile.skills):
        return name
    own = workspace.path.glob("user-skills/*/SKILL.md") if workspace.path else ()
    return name if any(path.parent.name.casefold() == name for path in own) else ""


def norm_line(text: str) -> str:
    """How a rule reads among the norms once it has been written into one of their files."""
    return shown(one_line(as_text(text)))
