"""Bearer tokens: random enough that a plain hash protects them."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from learning.access import may
from learning.errors import Refused
from learning.models import Workspace
from learning.workspace.event_fields import storable
from smlearn_site.team.models import Token

PREFIX = "sml_"
USE_RECORDED_EVERY = timedelta(minutes=1)


def token_issue(user: User, workspace: Workspace | None, *, label: str = "") -> tuple[Token, str]:
    if workspace and not may(user, workspace, "viewer"):
        raise Refused(f"{user} has no role in {workspace}", f"{user} 不在 {workspace} 中")
    secret = PREFIX + secrets.token_urlsafe(32)
    label = storable(label).strip()[:100]
    return Token.objects.create(user=user, workspace=workspace, label=label, digest=_digest(secret)), secret


def token_revoke(token: Token) -> None:
    Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now())


def token_use(secret: str) -> Token | None:
    valid = Token.objects.filter(digest=_digest(secret), revoked_at=None, user__is_active=True)
    token = valid.select_related("user", "workspace").first()
    if token and (token.used_at is None or timezone.now() - token.used_at > USE_RECORDED_EVERY):
        valid.update(used_at=timezone.now())
    return token


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
