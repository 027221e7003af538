"""Notices work within seconds and queues it. While nothing changes it costs one query and a few `stat` calls."""

import logging
import time
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from django.utils import timezone

from learning.models import Workspace
from learning.models.work import UNFINISHED
from learning.tasks import enqueue, heartbeat_record, owed_enqueue, scheduled_workspaces

RECHECK_SECONDS = 10  # how soon work that a dead worker dropped is queued again
REST_AFTER_FAILURE = timedelta(minutes=1)

Stamp = tuple[int, int] | None
logger = logging.getLogger(__name__)


@dataclass
class Seen:
    revision: int = -1
    stamps: dict[Path, Stamp] = field(default_factory=dict)
    owed: bool = False  # a round was due when last asked


class Watcher:
    def __init__(self) -> None:
        self._seen: dict[int, Seen] = {}
        self.recheck_at = 0.0

    def look(self) -> None:
        recheck = time.monotonic() >= self.recheck_at
        if recheck:
            self.recheck_at = time.monotonic() + RECHECK_SECONDS
            heartbeat_record()
            owed_enqueue()
        for workspace_id, revision in scheduled_workspaces().values_list("pk", "revision"):
            seen = self._seen.setdefault(workspace_id, Seen())
            touched = any(_stamp(path) != stamp for path, stamp in seen.stamps.items())
            if touched or revision != seen.revision or (recheck and seen.owed):
                seen.revision = revision
                try:
                    _examine(Workspace.objects.get(pk=workspace_id), seen)
                except Exception:  # one workspace's fault must not stop the others' learning
                    logger.exception("workspace %s could not be examined", workspace_id)


def _examine(workspace: Workspace, seen: Seen) -> None:
    from learning.selectors.backlog import round_due
    from learning.services.running.intake import watched_paths

    # Stamps are taken before the task reads the files, so a line appended in between is noticed next time.
    before, seen.stamps = seen.stamps, {path: _stamp(path) for path in watched_paths(workspace)}
    seen.owed = round_due(workspace)
    if seen.stamps != before or (seen.owed and not _is_busy_or_resting(workspace)):
        enqueue("tend", workspace.pk)


def _is_busy_or_resting(workspace: Workspace) -> bool:
    latest = workspace.rounds.order_by("-pk").values_list("status", "started_at").first()
    if latest is None:
        return False
    status, started_at = latest
    return status in UNFINISHED or (status == "failed" and abs(timezone.now() - started_at) < REST_AFTER_FAILURE)


def _stamp(path: Path) -> Stamp:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_size, found.st_mtime_ns
