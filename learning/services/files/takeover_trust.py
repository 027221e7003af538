"""What git tracks may have come with a clone, and is not trusted until the person says so."""

from pathlib import Path

from learning.engine.constraints import violated
from learning.engine.facts import Candidate
from learning.models import Workspace
from learning.services.storing.writes import proposal_open
from learning.workspace.git_files import is_tracked
from smlearn_base.words import Words

TRUSTED = "trust_tracked"  # the option that `init --trust` sets


def came_with_clone(workspace: Workspace, path: str) -> bool:
    return not workspace.options.get(TRUSTED) and is_tracked(Path(workspace.root), path)


def untrusted_propose(workspace: Workspace, code: str, candidate: Candidate, path: str) -> list[Words]:
    """A rule in a file that git tracks may be a stranger's, so the person decides."""
    if violated(workspace.profile, candidate.text):
        return [Words("{path}: {code} opposes a hard constraint and is left out", path=path, code=code)]
    if workspace.proposals.filter(imported__id=code, text=candidate.text).exists():
        return []
    reason = Words("It came as {code} in {path}, which git tracks, so it may be someone else's.", code=code, path=path)
    proposal = proposal_open(workspace, "suggestion", candidate=candidate, reason=reason)
    proposal.imported = {"id": code}
    proposal.save(update_fields=["imported"])
    return [
        Words(
            "{path} is tracked by git, so {code} awaits your decision as {proposal_code}",
            path=path,
            code=code,
            proposal_code=proposal.code,
        )
    ]
