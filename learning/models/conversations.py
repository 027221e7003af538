from django.db import models

from learning import clock
from learning.models.workspaces import Workspace


class Session(models.Model):
    """One conversation with an agent."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="sessions")
    key = models.TextField()
    started_at = models.DateTimeField()
    ended = models.BooleanField(default=False)
    agent = models.TextField(blank=True)
    person = models.TextField(blank=True)
    historical = models.BooleanField(default=False)  # imported or replayed
    counted = models.BooleanField(default=False)  # a round has run since it began
    given = models.JSONField(null=True, blank=True)  # ids of the rules that it was given; null when not recorded
    output = models.TextField(blank=True)  # redacted ends of the agent's turns, until the judge has checked them
    output_at = models.DateTimeField(null=True, blank=True)
    checked = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "key"], name="one_session_per_id")]
        indexes = [
            models.Index(fields=["workspace", "started_at"]),
            models.Index(fields=["workspace"], condition=models.Q(counted=False), name="sessions_uncounted"),
        ]

    def __str__(self) -> str:
        return self.key


class Message(models.Model):
    """What a person typed, redacted, before capture."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="messages")
    key = models.TextField()
    text = models.TextField(blank=True)
    context = models.TextField(blank=True)  # the end of the agent's preceding turn
    at = models.DateTimeField()
    session = models.TextField()
    target = models.TextField(blank=True)
    person = models.TextField(blank=True)
    historical = models.BooleanField(default=False)
    state = models.CharField(max_length=10, default="new")  # new, excluded, screened, judged, passed, erased
    left_out = models.BooleanField(default=False)  # an answer to its capture question did not mention it
    read_at = models.DateTimeField(default=clock.now)

    # The first reply to a turn of the agent's tells whether the work that it handed back was really done.
    awaits_claim = models.BooleanField(default=False)  # no judge has read it for that yet
    claim = models.ForeignKey("monitor.LoggedDecision", models.SET_NULL, null=True, blank=True, related_name="replies")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "key"], name="one_message_per_id")]
        indexes = [models.Index(fields=["workspace", "state", "at"]), models.Index(fields=["workspace", "session"])]

    def __str__(self) -> str:
        return self.key


class Signal(models.Model):
    """How one rule fared in one session."""

    rule = models.ForeignKey("Rule", models.CASCADE, related_name="signals")
    session = models.TextField()
    at = models.DateTimeField()
    phase = models.PositiveIntegerField()  # the rule's phase that it counts in
    satisfied = models.BooleanField(null=True, blank=True)  # unknown makes it no use
    recurrence = models.BooleanField(default=False)
    ignored = models.BooleanField(default=False)
    source = models.CharField(max_length=20)  # trial-log, event, agent, judge or person
    note = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rule", "session"], name="one_signal_per_rule_and_session")]

    def __str__(self) -> str:
        return f"signal in {self.session}"
