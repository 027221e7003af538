from django.db import models

from learning import clock
from learning.models.rounds import Round
from learning.models.rules import Proposal, Rule
from learning.models.workspaces import Workspace


class History(models.Model):
    """Who changed what, when and why. Written in the transaction of the change."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="history")
    at = models.DateTimeField(default=clock.now)
    actor = models.TextField()
    action = models.CharField(max_length=30)
    reason = models.JSONField(default=dict, blank=True)  # Words
    before = models.JSONField(default=dict, blank=True)
    after = models.JSONField(default=dict, blank=True)
    rule = models.ForeignKey(Rule, models.CASCADE, null=True, blank=True, related_name="history")
    proposal = models.ForeignKey(Proposal, models.CASCADE, null=True, blank=True, related_name="history")
    round = models.ForeignKey(Round, models.SET_NULL, null=True, blank=True, related_name="history")

    class Meta:
        verbose_name_plural = "history"

    def __str__(self) -> str:
        return f"{self.action} by {self.actor}"
