from typing import Any

from django.db import models

from learning import clock
from learning.models.work import Work
from learning.models.workspaces import Workspace
from smlearn_base.words import Words


class Round(Work):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="rounds")
    number = models.PositiveIntegerField(null=True, blank=True)  # given when it commits
    trigger = models.CharField(max_length=10)  # manual, due, replay or mentor
    actor = models.TextField(blank=True)
    error = models.TextField(blank=True)
    started_at = models.DateTimeField(default=clock.now)
    finished_at = models.DateTimeField(null=True, blank=True)
    changed = models.BooleanField(default=False)  # something that the next session should be told
    audit = models.JSONField(default=dict, blank=True)
    summary = models.JSONField(default=dict, blank=True)  # Words

    def __str__(self) -> str:
        return f"round {self.number or self.status}"

    @property
    def is_resumable(self) -> bool:
        return self.trigger not in ("replay", "mentor")  # these are steps of a job or a command, which starts its own

    def failure_fields(self, cause: Words) -> dict[str, Any]:
        return {"error": str(cause), "finished_at": clock.now()}
