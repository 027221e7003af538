from django.db import models

from learning import clock
from learning.models.workspaces import Workspace


class Round(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="rounds")
    number = models.PositiveIntegerField(null=True, blank=True)  # given when it commits
    trigger = models.CharField(max_length=10)  # manual, due, replay or mentor
    actor = models.TextField(blank=True)
    status = models.CharField(max_length=10, default="queued")  # queued, running, done or failed
    attempts = models.PositiveIntegerField(default=0)
    progress = models.JSONField(default=dict, blank=True)  # Words
    error = models.TextField(blank=True)
    started_at = models.DateTimeField(default=clock.now)
    finished_at = models.DateTimeField(null=True, blank=True)
    changed = models.BooleanField(default=False)  # something that the next session should be told
    audit = models.JSONField(default=dict, blank=True)
    summary = models.JSONField(default=dict, blank=True)  # Words

    def __str__(self) -> str:
        return f"round {self.number or self.status}"
