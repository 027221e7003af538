"""Everything hangs on a Domain, whose `scope` keeps one team workspace's records from another's."""

import secrets

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from monitor.policy import HELP_UNCERTAINTY, Verdict
from monitor.values import MOST_DOMAIN_CHARACTERS


def new_decision_id() -> str:
    return f"D-{secrets.token_hex(8)}"


class Domain(models.Model):
    """A kind of task, with the thresholds that its own alarms and outcomes have set."""

    scope = models.CharField(_("scope"), max_length=64, blank=True)
    name = models.CharField(_("name"), max_length=MOST_DOMAIN_CHARACTERS)
    key = models.TextField()  # the name without letter case
    inferred = models.BooleanField(_("inferred"), default=False)  # its confidences were read from wording, not stated
    help_threshold = models.FloatField(_("help threshold"), default=HELP_UNCERTAINTY)
    alarms_since_step = models.PositiveIntegerField(default=0)
    outcomes = models.PositiveIntegerField(_("outcomes"), default=0)

    recalibration = models.JSONField(default=list)
    recalibrated_at_outcomes = models.PositiveIntegerField(default=0)

    certifying = models.BooleanField(default=False)
    budget = models.FloatField(_("error budget"), null=True)
    certified_threshold = models.FloatField(_("certified threshold"), null=True)
    certified_coverage = models.FloatField(null=True)
    certified_at_outcomes = models.PositiveIntegerField(default=0)

    class Meta:
        verbose_name = _("domain")
        verbose_name_plural = _("domains")
        constraints = [models.UniqueConstraint(fields=["scope", "key"], name="monitor_one_domain_per_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def threshold_in_force(self) -> float | None:
        return self.certified_threshold if self.certifying else None


class OutcomeImport(models.Model):
    """A file of outcomes. Counting one twice would make every interval and certificate too sure."""

    scope = models.CharField(_("scope"), max_length=64, blank=True)
    name = models.CharField(_("name"), max_length=200)
    digest = models.CharField(max_length=64)
    rows = models.PositiveIntegerField(_("outcomes"))  # those that it added
    listed = models.JSONField(default=list)  # the decision of each of its rows in order, also those of earlier files
    at = models.DateTimeField(_("time"), default=timezone.now)
    actor = models.CharField(_("by"), max_length=200, blank=True)

    class Meta:
        verbose_name = _("imported file")
        verbose_name_plural = _("imported files")
        constraints = [models.UniqueConstraint(fields=["scope", "digest"], name="monitor_one_import_per_content")]

    def __str__(self) -> str:
        return self.name


class LoggedDecision(models.Model):
    """A stated confidence and, later, its outcome. Imported rows and the learner's drafts have no verdict."""

    id = models.CharField(primary_key=True, max_length=18, default=new_decision_id)
    domain = models.ForeignKey(Domain, models.CASCADE, related_name="decisions", verbose_name=_("domain"))
    imported = models.ForeignKey(
        OutcomeImport, models.CASCADE, null=True, related_name="decisions", verbose_name=_("imported file")
    )
    row_key = models.CharField(max_length=16, blank=True)  # a digest of the id that an imported row had
    at = models.DateTimeField(_("time"), default=timezone.now)
    actor = models.CharField(_("by"), max_length=200, blank=True)

    # A number that was not stated is null, so that an assumed 0.5 never enters a metric.
    confidence = models.FloatField(_("confidence"), null=True)
    uncertainty = models.FloatField(_("uncertainty"), null=True)
    novelty = models.FloatField(_("novelty"), null=True)
    scope_match = models.FloatField(_("scope match"), null=True)
    necessity = models.FloatField(_("necessity"), null=True)
    requested = models.BooleanField(_("requested"), default=False)

    verdict = models.CharField(_("verdict"), max_length=16, blank=True, choices=[(v.value, v.value) for v in Verdict])
    slowed = models.BooleanField(_("slowed by the record"), default=False)  # PROCEED, but the action was DEGRADE
    reason = models.TextField(_("reason"), blank=True)
    correct = models.BooleanField(_("correct"), null=True)
    outcome_at = models.DateTimeField(_("outcome reported"), null=True)

    class Meta:
        verbose_name = _("decision")
        verbose_name_plural = _("decisions")
        indexes = [models.Index(fields=["domain", "at"], name="monitor_decision_by_time")]

    def __str__(self) -> str:
        return self.id


class ThresholdChange(models.Model):
    class Kind(models.TextChoices):
        LOWERED = "lowered", _("Help threshold lowered after alarms")
        UNDONE = "undone", _("Lowering undone")
        CERTIFYING = "certifying", _("Certification switched on")
        CERTIFIED = "certified", _("Threshold certified")
        UNCERTIFIABLE = "uncertifiable", _("No threshold could be certified")
        WITHDRAWN = "withdrawn", _("Certificate withdrawn with its outcomes")
        STOPPED = "stopped", _("Certification switched off")

    domain = models.ForeignKey(Domain, models.CASCADE, related_name="changes", verbose_name=_("domain"))
    kind = models.CharField(_("change"), max_length=16, choices=Kind)
    before = models.FloatField(_("before"), null=True)
    after = models.FloatField(_("after"), null=True)
    budget = models.FloatField(_("error budget"), null=True)
    undone = models.BooleanField(_("undone"), default=False)
    at = models.DateTimeField(_("time"), default=timezone.now)
    actor = models.CharField(_("by"), max_length=200, blank=True)

    class Meta:
        verbose_name = _("threshold change")
        verbose_name_plural = _("threshold changes")

    def __str__(self) -> str:
        return f"{self.domain}: {self.get_kind_display()}"

    @property
    def can_be_undone(self) -> bool:
        return self.kind == self.Kind.LOWERED and not self.undone
