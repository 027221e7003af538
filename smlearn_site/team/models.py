from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from learning.models import Workspace
from learning.selectors.access import ROLES


class Membership(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=[(role, role) for role in ROLES])
    shares_sentences = models.BooleanField(default=False)  # colleagues may read them behind the team's rules

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "workspace"], name="one_role_per_workspace")]

    def __str__(self) -> str:
        return f"{self.user} is {self.role} of {self.workspace}"


class Token(models.Model):
    """A program's way in as its user, to one workspace; without a workspace, to this machine's monitor alone."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    workspace = models.ForeignKey(Workspace, models.CASCADE, null=True, blank=True, related_name="tokens")
    label = models.CharField(max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True)  # the secret itself is shown once and never stored
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"token {self.pk} of {self.user}"


class SignInAttempt(models.Model):
    """A recent attempt that has not succeeded. In the database, so that every web process counts the same."""

    name = models.CharField(max_length=150)
    address = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"{self.name} from {self.address}"


class Receipt(models.Model):
    """A workstation's command that was carried out, so that sending it again changes nothing."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="receipts")
    key = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "key"], name="one_receipt_per_request")]

    def __str__(self) -> str:
        return self.key
