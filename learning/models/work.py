from typing import Any

from django.db import models

from smlearn_base.words import Words

UNFINISHED = ("queued", "running")


class Work(models.Model):
    """Background work. It is running only while a process holds its lock: see `services/rounds/work.py`."""

    status = models.CharField(max_length=10, default="queued")  # queued, running, done or failed
    attempts = models.PositiveIntegerField(default=0)
    progress = models.JSONField(default=dict, blank=True)  # Words

    class Meta:
        abstract = True

    @property
    def is_unfinished(self) -> bool:
        return self.status in UNFINISHED

    @property
    def is_resumable(self) -> bool:
        return True

    @property
    def row(self) -> models.QuerySet[Any]:
        """For updates, which do nothing once the work is discarded."""
        return type(self)._default_manager.filter(pk=self.pk)

    def failure_fields(self, cause: Words) -> dict[str, Any]:
        raise NotImplementedError
