"""Who and what is on a server."""

from datetime import datetime
from typing import Any

from learning.models import Workspace
from smlearn_site.team.accounts import accounts, hosted_workspaces
from smlearn_site.team.models import Token


def roster() -> dict[str, list[dict[str, Any]]]:
    return {
        "workspaces": [
            {"workspace": one.name, "id": one.uid, "profile": one.profile_name, "folder": one.root}
            for one in Workspace.objects.filter(scratch=False, demo=False).order_by("name", "pk")
        ],
        "accounts": [
            {
                "account": user.username,
                "admin": user.is_superuser,
                "enabled": user.is_active,
                "roles": {held.workspace.name: held.role for held in user.memberships.all()},
            }
            for user in accounts().prefetch_related("memberships__workspace")
        ],
        "tokens": [
            {
                "token": token.pk,
                "account": token.user.username,
                "workspace": token.workspace.name if token.workspace else None,
                "label": token.label,
                "used": _minute(token.used_at),
                "revoked": _minute(token.revoked_at),
            }
            for token in Token.objects.select_related("user", "workspace").order_by("pk")
        ],
    }


def scope_names(scopes: list[str] | None) -> dict[str, str]:
    """The monitor's scopes are the ids of team workspaces."""
    hosted = hosted_workspaces() if scopes is None else hosted_workspaces().filter(uid__in=scopes)
    return dict(hosted.values_list("uid", "name"))


def _minute(moment: datetime | None) -> str | None:
    return moment.astimezone().isoformat(timespec="minutes") if moment else None
