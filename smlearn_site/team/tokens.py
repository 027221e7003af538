"""Bearer tokens: random enough that a plain hash protects them."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import QuerySet
from django.utils import timezone

from learning.models import Workspace
from learning.selectors.access import may
from learning.workspace.safe_files import append_lines, read_text
from smlearn_base.errors import Refused
from smlearn_base.home import data_home
from smlearn_base.text import storable
from smlearn_site.team.models import Token

PREFIX = "sml_"
ENDED = "ended-tokens"  # their digests, beside the database, where a restore does not reach
USE_RECORDED_EVERY = timedelta(minutes=1)


def token_issue(user: User, workspace: Workspace | None, *, label: str = "") -> tuple[Token, str]:
    if workspace and not may(user, workspace, "viewer"):
        raise Refused("{user} has no role in {workspace}", user=user, workspace=workspace)
    secret = PREFIX + secrets.token_urlsafe(32)
    label = storable(label).strip()[:100]
    return Token.objects.create(user=user, workspace=workspace, label=label, digest=_digest(secret)), secret


def token_revoke(token: Token) -> None:
    tokens_revoke(Token.objects.filter(pk=token.pk))


def tokens_revoke(tokens: QuerySet[Token]) -> None:
    working = tokens.filter(revoked_at=None)
    append_lines(data_home() / ENDED, list(working.values_list("digest", flat=True)))
    working.update(revoked_at=timezone.now())


def ended_access_keep(restored: BaseDatabaseWrapper, *, replaced: BaseDatabaseWrapper | None) -> None:
    """End in a backup what was ended since it was made. `replaced` is None when that database cannot be read."""
    if replaced and Token._meta.db_table in replaced.introspection.table_names():
        ended = Token.objects.using(replaced.alias).exclude(revoked_at=None).values_list("digest", flat=True)
        append_lines(data_home() / ENDED, sorted(set(ended) - _ended_digests()))
        disabled = User.objects.using(replaced.alias).filter(is_active=False).values_list("username", flat=True)
        User.objects.using(restored.alias).filter(username__in=list(disabled)).update(is_active=False)
    working = Token.objects.using(restored.alias).filter(revoked_at=None)
    working.filter(digest__in=_ended_digests()).update(revoked_at=timezone.now())


def _ended_digests() -> set[str]:
    return set(read_text(data_home() / ENDED).split())


def token_use(secret: str) -> Token | None:
    valid = Token.objects.filter(digest=_digest(secret), revoked_at=None, user__is_active=True)
    token = valid.select_related("user", "workspace").first()
    if token and (token.used_at is None or timezone.now() - token.used_at > USE_RECORDED_EVERY):
        valid.update(used_at=timezone.now())
    return token


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
