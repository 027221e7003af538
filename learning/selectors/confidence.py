"""How sure the judge must be for a thinly backed draft to start unasked."""

from learning.models import Workspace
from learning.models.prepared import prepared
from monitor.models import Domain

DOMAIN = "smlearn"  # the monitor's, for the confidence of drafts


def learner_scope(workspace: Workspace) -> str:
    """A team's figures and a demo's stay apart from the user's own."""
    return workspace.uid if workspace.demo or workspace.is_team else ""


def least_confidence(workspace: Workspace) -> float:
    if not (least := workspace.profile.least_confidence):
        return 0
    domains = prepared(lambda scope: Domain.objects.filter(scope=scope, key=DOMAIN), learner_scope(workspace))
    certified = domains[0].threshold_in_force if domains else None
    return least if certified is None else certified
