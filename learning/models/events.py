from django.db import models

from learning import clock
from learning.models.undoing import Undoable
from learning.models.workspaces import Workspace

SECOND_DEMAND = "+2"  # ends the id of the event that stands for a sentence's second demand


class Intent(Undoable):
    """A phrase of the workspace's vocabulary, with its group's stored draft and place in the watch pool."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="intents")
    phrase = models.TextField()
    provisional = models.BooleanField(default=False)  # made up by the offline judge
    aliases = models.JSONField(default=list, blank=True)  # phrases that were merged into it
    announced = models.BooleanField(default=False)  # listed in a round's audit
    scanned = models.BooleanField(default=False)  # a judge has looked for its synonyms

    draft = models.JSONField(null=True, blank=True)  # a judge's answer
    draft_events = models.JSONField(default=list, blank=True)  # the evidence that it saw
    draft_basis = models.CharField(max_length=64, blank=True)  # digest of the rules and norms that it saw
    draft_question = models.ForeignKey("JudgeQuestion", models.SET_NULL, null=True, blank=True, related_name="+")
    opposes = models.JSONField(default=list, blank=True)  # phrases that a judge found it to contradict

    waiting_for = models.CharField(max_length=20, blank=True)  # empty outside the watch pool
    lack = models.JSONField(default=dict, blank=True)  # Words
    fingerprint = models.TextField(blank=True)
    watched_events = models.JSONField(default=list, blank=True)  # ids
    target_count = models.PositiveIntegerField(default=0)
    rank = models.FloatField(default=0)  # orders as strength does, but does not change as days pass

    rewritten_by_rounds = True

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "phrase"], name="one_intent_per_phrase")]
        indexes = [models.Index(fields=["workspace", "-rank"])]

    def __str__(self) -> str:
        return self.phrase


class Event(Undoable):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="events")
    key = models.TextField()  # the ledger's id
    digest = models.CharField(max_length=64)  # of the content as first read; it outlives `forget`
    ts = models.TextField()  # as an ISO text, with an offset only if it came with one
    at = models.DateTimeField()
    day = models.DateField()
    session = models.TextField()
    skill = models.TextField()
    home = models.TextField()
    target = models.TextField(blank=True)
    scene = models.TextField(blank=True)
    section = models.TextField(blank=True)
    task = models.TextField(blank=True)
    note = models.TextField(blank=True)
    type = models.CharField(max_length=20)
    sub = models.CharField(max_length=20, blank=True)
    apr = models.CharField(max_length=20, blank=True)
    src = models.CharField(max_length=20, default="live")
    raw = models.TextField(blank=True)
    norm = models.TextField(blank=True)
    disp = models.CharField(max_length=20, blank=True)
    mrule = models.TextField(blank=True)
    given_intent = models.TextField(blank=True)

    person = models.TextField(blank=True)  # a team member's user name
    message = models.ForeignKey("Message", models.SET_NULL, null=True, blank=True, related_name="events")
    # The personal workspace's events are copies of those that several workspaces have in common.
    origin = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="copies")
    screened = models.BooleanField(default=False)  # classified by the offline screen alone
    standing = models.BooleanField(default=False)  # says "from now on"
    historical = models.BooleanField(default=False)  # imported or replayed, so never a trial's signal
    forgotten = models.BooleanField(default=False)

    intent = models.ForeignKey(Intent, models.SET_NULL, null=True, blank=True, related_name="events")
    labelled_by = models.CharField(max_length=10, blank=True)  # offline, judge or person
    label_passed = models.BooleanField(default=False)  # the judge was asked and passed
    left_out = models.BooleanField(default=False)  # an answer to its label question did not mention it
    processed = models.BooleanField(default=False)
    round = models.ForeignKey("Round", models.SET_NULL, null=True, blank=True, related_name="events")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "key"], name="one_event_per_id")]
        indexes = [
            models.Index(fields=["workspace", "at"]),
            models.Index(fields=["workspace", "session"]),
            models.Index(fields=["workspace"], condition=models.Q(processed=False), name="events_unprocessed"),
        ]

    def __str__(self) -> str:
        return self.key


class BadLine(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="bad_lines")
    source = models.TextField()
    number = models.PositiveIntegerField()
    cause = models.JSONField(default=dict)  # Words
    text = models.TextField(blank=True)  # its redacted beginning
    digest = models.CharField(max_length=64)
    read_at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "digest"], name="one_row_per_bad_line")]

    def __str__(self) -> str:
        return f"{self.source}:{self.number}"
