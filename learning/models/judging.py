from django.db import models

from learning import clock
from learning.models.workspaces import Workspace


class JudgeQuestion(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="questions")
    code = models.CharField(max_length=20)  # from its content, so the same question is never paid for twice
    kind = models.CharField(max_length=10)  # capture, label, draft, check or scan
    payload = models.JSONField()
    subject = models.JSONField(default=dict, blank=True)  # what the answer applies to; never sent
    status = models.CharField(max_length=10, default="pending")  # pending, outdated or answered
    answer = models.JSONField(null=True, blank=True)
    answered_by = models.TextField(blank=True)
    error = models.TextField(blank=True)
    round = models.ForeignKey("Round", models.SET_NULL, null=True, blank=True, related_name="questions")
    asked_at = models.DateTimeField(default=clock.now)
    answered_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "code"], name="one_question_per_content")]
        indexes = [models.Index(fields=["workspace", "status"])]

    def __str__(self) -> str:
        return self.code


class JudgeCall(models.Model):
    """One call of the configured judge, dated in real time even in a replay."""

    at = models.DateTimeField(auto_now_add=True, db_index=True)
    kind = models.CharField(max_length=10)
    automatic = models.BooleanField()
    error = models.TextField(blank=True)
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    estimated = models.BooleanField(default=False)  # the judge reported no tokens, so they come from the characters

    def __str__(self) -> str:
        return f"{self.kind} at {self.at}"


class Setting(models.Model):
    """The user's settings. They can run or contact something, so none is ever read from a workspace's files."""

    key = models.CharField(max_length=100, unique=True)
    value = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.key
