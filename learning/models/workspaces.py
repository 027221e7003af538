import uuid
from datetime import datetime, timedelta
from pathlib import Path

from django.db import models

from learning import clock
from learning.profiles import load_profile
from learning.profiles.schema import Profile

PERSONAL_UID = "personal-rules"  # no folder can claim it, since a folder's id has no hyphen


def new_uid() -> str:
    return uuid.uuid4().hex


class Workspace(models.Model):
    uid = models.CharField(max_length=32, unique=True, default=new_uid)
    name = models.TextField()
    root = models.TextField(blank=True)  # empty for the personal workspace, and for a team's
    profile_name = models.CharField(max_length=40, default="coding")
    profile_changes = models.TextField(blank=True)  # the workspace's own TOML, once it is trusted
    options = models.JSONField(default=dict, blank=True)  # the user's settings for this workspace
    paused = models.BooleanField(default=False)  # its folder is missing
    demo = models.BooleanField(default=False)
    scratch = models.BooleanField(default=False)  # a dry run's copy: never listed, scheduled or rendered
    created_at = models.DateTimeField(default=clock.now)

    revision = models.PositiveBigIntegerField(default=0)  # rises with every change
    rendered_revision = models.PositiveBigIntegerField(default=0)  # the files lag while this is behind
    render_error = models.TextField(blank=True)

    round_count = models.PositiveIntegerField(default=0)
    last_round_at = models.DateTimeField(null=True, blank=True)
    cursor = models.TextField(blank=True)  # id of the last event processed; only exported
    round_wanted = models.BooleanField(default=False)  # a judge's answer or a person's change awaits a round
    scan_wanted = models.BooleanField(default=False)
    skipped = models.PositiveIntegerField(default=0)  # since the last round
    dropped = models.PositiveIntegerField(default=0)
    drift = models.JSONField(default=dict, blank=True)  # the last check: at, checked, agreed

    def __str__(self) -> str:
        return self.name

    def believed_now(self) -> datetime:
        """The time for deadlines. After a gap of half a year it stands still, until the clock has gone on for a day."""
        now = clock.now()
        if clock.is_replaying() or now - self.created_at <= clock.FURTHEST_AHEAD:
            return now
        rounds = self.rounds.filter(started_at__range=(self.created_at, now - timedelta(days=1)))
        earlier: datetime = rounds.aggregate(last=models.Max("started_at"))["last"] or self.created_at
        return earlier if now - earlier > clock.FURTHEST_AHEAD else now

    @property
    def profile(self) -> Profile:
        return load_profile(self.profile_name, self.profile_changes)

    @property
    def path(self) -> Path | None:
        return Path(self.root) if self.root else None

    @property
    def is_personal(self) -> bool:
        """The one workspace that holds the rules which follow the person into all their coding workspaces."""
        return self.uid == PERSONAL_UID

    @property
    def is_team(self) -> bool:
        """Its files are on the workstations."""
        return not self.root and not self.is_personal

    @property
    def has_files(self) -> bool:
        return bool(self.root) and not self.paused and not self.scratch


class ReadMark(models.Model):
    """How far a file that others append to has been read."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="read_marks")
    path = models.TextField()
    offset = models.PositiveBigIntegerField(default=0)
    lines = models.PositiveIntegerField(default=0)
    fingerprint = models.TextField(blank=True)  # tells a replaced file from one that grew

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "path"], name="one_mark_per_file")]

    def __str__(self) -> str:
        return self.path


class RenderedFile(models.Model):
    """The last render of a file, against which hand edits are found."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="rendered_files")
    path = models.TextField()
    content = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "path"], name="one_render_per_file")]

    def __str__(self) -> str:
        return self.path


class Erasure(models.Model):
    """What a folder that was out of reach must still forget: a workstation's, or one that is missing at present."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="erasures")
    person = models.TextField(blank=True)  # whose workstations; empty for everyone's
    order = models.JSONField()  # ids and digests, never words

    def __str__(self) -> str:
        return f"erasure {self.pk}"
