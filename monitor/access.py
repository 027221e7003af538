"""Which scopes a user may use. The site answers, through the functions that its settings name."""

from typing import Any, Literal

from django.conf import settings
from django.utils.module_loading import import_string

Role = Literal["viewer", "member", "owner"]


def scopes_of(user: Any, role: Role) -> list[str] | None:
    """None stands for every scope."""
    return import_string(settings.MONITOR_SCOPES)(user, role=role)


def may(user: Any, scope: str, role: Role) -> bool:
    scopes = scopes_of(user, role)
    return scopes is None or scope in scopes


def scope_names(scopes: list[str] | None) -> dict[str, str]:
    return import_string(settings.MONITOR_SCOPE_NAMES)(scopes)


def current_scope(request: Any) -> str:
    """That of the workspace which the user is in. It may be none that the monitor knows."""
    return import_string(settings.MONITOR_CURRENT_SCOPE)(request)
