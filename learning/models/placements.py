from django.db import models

from learning.models.rules import Rule
from learning.models.undoing import Undoable
from learning.models.workspaces import Workspace


class Placement(Undoable):
    """Whether one workspace is given one personal rule, and if not, why."""

    rule = models.ForeignKey(Rule, models.CASCADE, related_name="placements")
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="placements")
    withheld = models.CharField(max_length=10, blank=True)  # off, revoked, rule, norm, said or unchecked
    reason = models.JSONField(default=dict, blank=True)  # Words
    basis = models.CharField(max_length=64, blank=True)  # digest of all that this was decided from
    insisted = models.BooleanField(default=False)  # the person wants it here, whatever the norms seem to say

    checked = models.CharField(max_length=64, blank=True)  # digest of the wording and norms that a judge compared
    findings = models.JSONField(default=dict, blank=True)  # the judge's: contradicts (ids), norm_conflict, covered

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rule", "workspace"], name="one_placement_per_workspace")]

    def __str__(self) -> str:
        return f"{self.rule} in {self.workspace}"
