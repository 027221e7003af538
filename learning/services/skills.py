"""Which names are skills here. Any other would make an overlay that no skill loads, headed by unchecked text."""

from learning.engine.facts import GENERAL_HOME
from learning.models import Workspace


def skill_known(workspace: Workspace, spelling: str) -> str:
    """The skill's short name; empty when neither the profile nor the user has such a skill."""
    name = workspace.profile.skill_name(spelling)
    if name in (GENERAL_HOME, *workspace.profile.skills):
        return name
    own = workspace.path.glob("user-skills/*/SKILL.md") if workspace.path else ()
    return name if any(path.parent.name.casefold() == name for path in own) else ""
