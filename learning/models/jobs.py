from django.db import models

from learning import clock
from learning.models.workspaces import Workspace


class Job(models.Model):
    """Something that a page asked for and the worker does, since it may wait for a judge."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=20)  # teach, adopt, drift, judge-test or history
    actor = models.TextField()
    arguments = models.JSONField(default=dict, blank=True)  # emptied when it ends
    status = models.CharField(max_length=10, default="queued")  # queued, running, done or failed
    told = models.JSONField(default=list, blank=True)  # Words
    undo = models.ForeignKey("Undo", models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return f"{self.kind} for {self.actor}"

    @property
    def is_unfinished(self) -> bool:
        return self.status in ("queued", "running")
