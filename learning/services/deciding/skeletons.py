"""The first draft of a skill that the person adopted."""

import re

from learning.models import Proposal
from learning.words import Words
from learning.workspace.render import as_text
from learning.workspace.safe_files import inside, write_atomic

NAME_CHARACTERS = 40


def skeleton_write(proposal: Proposal) -> Words:
    workspace = proposal.workspace
    if not (workspace.has_files and workspace.path):
        return Words("Its outline is kept with the proposal.", "大纲保存在提案中。")
    phrase = proposal.intent.phrase if proposal.intent and not proposal.intent.provisional else ""
    name = re.sub(r"[\W_]+", "-", phrase.casefold())[:NAME_CHARACTERS].strip("-") or proposal.code.casefold()
    skills = "user-skills" if workspace.profile.layout == "harness" else ".learning/skills"
    if inside(workspace.path, f"{skills}/{name}/SKILL.md").exists():
        name = f"{name}-{proposal.code.casefold()}"
    relative = f"{skills}/{name}/SKILL.md"
    sections = "".join(f"\n## {as_text(section)}\n" for section in proposal.findings.get("outline", ()))
    description = as_text(proposal.text).replace("'", "''")
    write_atomic(
        inside(workspace.path, relative),
        f"---\nname: {name}\ndescription: '{description}'\n---\n\n# {name}\n\n{as_text(proposal.text)}\n{sections}",
    )
    return Words(f"A skeleton is in {relative}.", f"骨架已写入 {relative}。")
