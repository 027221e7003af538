"""The skill that the person adopted. It is written once, and is then theirs to edit."""

import re
from contextlib import suppress
from pathlib import Path

from learning.agents.adapters import HOOKED
from learning.agents.connected import agents_at_work
from learning.engine.gates import PLAIN_OUTLINE
from learning.models import Proposal, Workspace
from learning.models.undoing import on_undo
from learning.workspace.markdown import as_text
from learning.workspace.safe_files import inside, write_atomic
from smlearn_base.home import data_home
from smlearn_base.words import Words

NAME_CHARACTERS = 40
QUOTATIONS = 6


def skeleton_write(proposal: Proposal) -> Words:
    """Notes the files in the proposal's findings, which the caller saves."""
    workspace = proposal.workspace
    if not (workspace.has_files and workspace.path):
        return Words("Its outline is kept with the proposal.")
    phrase = proposal.intent.phrase if proposal.intent and not proposal.intent.provisional else ""
    is_harness = workspace.profile.layout == "harness"
    letters = r"[\W_]+" if is_harness else r"[^a-z\d]+"  # other agents take only these in a skill's name
    name = re.sub(letters, "-", phrase.casefold())[:NAME_CHARACTERS].strip("-") or proposal.code.casefold()
    folders = ["user-skills"] if is_harness else _skill_folders(workspace.path)
    if any(inside(workspace.path, f"{folder}/{name}").exists() for folder in folders):
        name = f"{name}-{proposal.code.casefold()}"
    proposal.findings["files"] = files = [f"{folder}/{name}/SKILL.md" for folder in folders]
    _write_missing(proposal)
    on_undo("skill", workspace.root, files)
    if is_harness:
        return Words("A skeleton is in {files}.", files=files[0])
    return Words("The skill is in {files}.", files=Words.listed(files))


def skeletons_rebuild(workspace: Workspace) -> None:
    for proposal in workspace.proposals.filter(kind="new-skill", status="adopted") if workspace.has_files else ():
        if "files" in proposal.findings:
            _write_missing(proposal)


def skill_take_back(root: str, files: list[str]) -> None:
    for file in files:
        for path in (inside(root, file), inside(root, file).with_name(".gitignore")):
            path.unlink(missing_ok=True)
        with suppress(OSError):  # they have added files of their own
            inside(root, file).parent.rmdir()


def _skill_folders(root: Path) -> list[str]:
    """Agents that borrow others' hooks also read their skills, and would find a second copy."""
    agents = agents_at_work(root, data_home()) or list(HOOKED.values())
    particular = [agent for agent in agents if not agent.runs_others_hooks]
    return sorted({agent.project.skills for agent in particular or agents})


def _write_missing(proposal: Proposal) -> None:
    root, is_harness = proposal.workspace.root, proposal.workspace.profile.layout == "harness"
    text, outline = as_text(proposal.text), [as_text(step) for step in proposal.findings.get("outline", ())]
    body = "".join(f"\n## {section}\n" for section in outline) if is_harness else _steps(proposal, outline)
    description = text.replace("'", "''")
    for file in proposal.findings["files"]:
        if not (path := inside(root, file)).exists():
            name = path.parent.name
            write_atomic(path, f"---\nname: {name}\ndescription: '{description}'\n---\n\n# {name}\n\n{text}\n{body}")
            if not is_harness:
                write_atomic(path.with_name(".gitignore"), "*\n")  # private, until the person deletes this


def _steps(proposal: Proposal, outline: list[str]) -> str:
    filler = {section.en for section in PLAIN_OUTLINE}
    steps = [f"{number}. {step}" for number, step in enumerate((one for one in outline if one not in filler), start=1)]
    said = proposal.evidence.filter(forgotten=False).order_by("at", "pk").values_list("raw", flat=True)
    asked = [f"- {as_text(raw)}" for raw in list(dict.fromkeys(said))[:QUOTATIONS]]
    return "\n".join(["", "## Steps", "", *steps, "", "## How the user has asked for it", "", *asked, ""])
