from typing import Any

from django.db import models

from learning import clock
from learning.models.work import Work
from learning.models.workspaces import Workspace
from smlearn_base.words import Words


class Job(Work):
    """Something that a page asked for and the worker does, since it may take long."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=20)  # a key of `services.running.jobs.KINDS`
    name = models.TextField(blank=True)  # of what it works on, such as uploaded files
    actor = models.TextField()
    arguments = models.JSONField(default=dict, blank=True)  # emptied when it ends, unless a further step needs them
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    told = models.JSONField(default=list, blank=True)  # Words
    result = models.JSONField(default=dict, blank=True)
    undo = models.ForeignKey("Undo", models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return f"{self.kind} for {self.actor}"

    def failure_fields(self, cause: Words) -> dict[str, Any]:
        return {"told": [cause.as_json()], "arguments": {}}

    def report(self, done: int, total: int, step: Words | None = None) -> None:
        """Call it as often as you like: it writes once for each per cent, and for each new step."""
        progress = step.as_json() if step else self.progress
        if (progress, total, done * 100 // max(total, 1)) != (self.progress, self.total, self._per_cent):
            self.done, self.total, self.progress = done, total, progress
            self.row.update(done=done, total=total, progress=progress)

    @property
    def _per_cent(self) -> int:
        return self.done * 100 // max(self.total, 1)
