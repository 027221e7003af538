from django.db import models

from learning import clock
from learning.capture.quotations import FORGOTTEN
from learning.engine.facts import ACTIVE, GENERAL_HOME, ON_TRIAL, Place
from learning.models.events import Event, Intent
from learning.models.judging import JudgeQuestion
from learning.models.rounds import Round
from learning.models.undoing import Undoable
from learning.models.workspaces import Workspace


class Learned(Undoable):
    """What rules, proposals and vetoes share: an id, a text and the events behind it."""

    workspace = models.ForeignKey(Workspace, models.CASCADE)
    code = models.TextField()
    text = models.TextField(blank=True)  # with its conditions, as an agent would load it
    intent = models.ForeignKey(Intent, models.SET_NULL, null=True, blank=True)
    evidence = models.ManyToManyField(Event, blank=True)
    person = models.TextField(blank=True)  # in a team, the one person behind it; empty when it is everyone's
    round = models.ForeignKey(Round, models.SET_NULL, null=True, blank=True)
    question = models.ForeignKey(JudgeQuestion, models.SET_NULL, null=True, blank=True)
    gates = models.JSONField(default=list, blank=True)  # [{gate, passed, reason: Words}]
    created_at = models.DateTimeField(default=clock.now)
    imported = models.JSONField(default=dict, blank=True)  # what a taken-over entry held beyond these fields

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.code


class Worded(Learned):
    """A rule, or one that is proposed."""

    rule_kind = models.CharField(max_length=20, default="preference")  # question, preference or de-emphasis
    layer = models.CharField(max_length=10, default="global")
    place_name = models.TextField(blank=True)  # the overlay's skill, or the target
    homes = models.JSONField(default=list, blank=True)
    section = models.TextField(blank=True)
    norm = models.TextField(blank=True)
    conditions = models.JSONField(default=dict, blank=True)  # trigger, sector, scenes, skills, quick_look
    contradicts = models.JSONField(default=list, blank=True)  # ids of rules that cannot stand beside it
    confidence = models.FloatField(null=True, blank=True)
    monitor_decision = models.TextField(blank=True)  # where the draft's confidence is logged

    class Meta:
        abstract = True

    @property
    def place(self) -> Place:
        return Place(self.layer, self.place_name)

    @property
    def home(self) -> str:
        return self.homes[0] if len(self.homes) == 1 else GENERAL_HOME


class Rule(Worded):
    status = models.CharField(max_length=10, default="trial")
    retire_reason = models.CharField(max_length=20, blank=True)
    auto = models.BooleanField(default=True)
    mentor = models.BooleanField(default=False)
    support = models.PositiveIntegerField(default=0)  # events behind it when it started
    checked_norms = models.CharField(max_length=64, blank=True)  # digest of the norms that it was checked against
    absorbed = models.BooleanField(default=False)  # the skill or the norms now say it

    # Each trial, extension and adoption is a phase, whose signals are counted on their own.
    phase = models.PositiveIntegerField(default=1)
    phase_started_at = models.DateTimeField(default=clock.now)
    in_force_at = models.DateTimeField(default=clock.now)  # since it started, or was last restored
    delivered_at = models.DateTimeField(null=True, blank=True)  # when the replay that learned it ended
    decided_at = models.DateTimeField(null=True, blank=True)  # the latest verdict, or when it stopped
    last_used_at = models.DateTimeField(null=True, blank=True)
    slot_freed = models.BooleanField(default=False)  # its trial lay idle
    timed_out = models.BooleanField(default=False)  # adopted for lack of uses, and still short of them
    failed_once = models.BooleanField(default=False)  # extended or rewritten
    rewritten = models.BooleanField(default=False)
    low_confidence = models.BooleanField(default=False)
    spot_check_due = models.BooleanField(default=False)
    spot_checked_uses = models.PositiveIntegerField(default=0)
    restore_offered = models.BooleanField(default=False)

    class Meta:
        default_related_name = "rules"
        constraints = [models.UniqueConstraint(fields=["workspace", "code"], name="one_rule_per_id")]

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    @property
    def is_forgotten(self) -> bool:
        return self.text == FORGOTTEN

    @property
    def on_trial(self) -> bool:
        return self.status in ON_TRIAL

    @property
    def untested(self) -> bool:
        lay_idle = self.on_trial and self.slot_freed and self.last_used_at is None
        return lay_idle or (self.status == "adopted" and self.timed_out)


class Proposal(Worded):
    # amendment, new-skill, norm-conflict, de-emphasis, reinforce, cap, suspension, restore, mentor, suggestion,
    # or returned (a vetoed idea that came back)
    kind = models.CharField(max_length=20)
    # open, queued (adopted, awaiting a trial slot), adopted, rejected, dismissed, deferred or closed
    status = models.CharField(max_length=10, default="open")
    reason = models.JSONField(default=dict, blank=True)  # Words: why a person must decide
    # covered, norm_conflict, outline, veto {id, kind, at, text}, retire [{id, reason: Words}], retire_reason
    findings = models.JSONField(default=dict, blank=True)
    rule = models.ForeignKey(Rule, models.SET_NULL, null=True, blank=True)  # the existing rule that it is about
    result = models.ForeignKey(Rule, models.SET_NULL, null=True, blank=True, related_name="born_of")
    strength = models.FloatField(default=0)
    version = models.PositiveIntegerField(default=1)  # rises when what it asks changes
    decided_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        default_related_name = "proposals"
        constraints = [models.UniqueConstraint(fields=["workspace", "code"], name="one_proposal_per_id")]


class Veto(Learned):
    """Its code is that of the rule or proposal vetoed; a block has its own."""

    kind = models.CharField(max_length=10)  # rejected, revoked or blocked
    reason = models.JSONField(default=dict, blank=True)  # Words
    rule = models.ForeignKey(Rule, models.SET_NULL, null=True, blank=True)
    proposal = models.ForeignKey(Proposal, models.SET_NULL, null=True, blank=True)
    lifted_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        default_related_name = "vetoes"
        verbose_name_plural = "vetoes"
