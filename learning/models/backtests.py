from django.db import models

from learning import clock
from learning.models.workspaces import Workspace


class Backtest(models.Model):
    """Uploaded history, from its preview until it is applied or discarded."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="backtests")
    name = models.TextField()  # of the files
    person = models.TextField(blank=True)
    status = models.CharField(max_length=10, default="previewing")  # previewing, previewed, applying, applied, failed
    events = models.JSONField(default=list, blank=True)  # redacted, and emptied once applied
    messages = models.JSONField(default=list, blank=True)  # likewise
    warnings = models.JSONField(default=list, blank=True)  # Words
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    result = models.JSONField(default=dict, blank=True)  # what the replay returned
    error = models.JSONField(default=dict, blank=True)  # Words
    created_at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return self.name
