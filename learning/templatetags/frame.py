"""Tags for what surrounds every page: the menu, icons, and forms that work with and without scripts."""

from dataclasses import dataclass
from typing import Any

from django import template
from django.template import Context
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _

from learning.models import Workspace
from learning.models.prepared import prepared
from learning.selectors import access
from learning.views.common import current_uid

register = template.Library()


@dataclass(frozen=True)
class Link:
    label: str
    icon: str
    url: str
    count: int = 0


@register.simple_tag
def icon(name: str) -> str:
    return format_html('<svg class="icon" aria-hidden="true"><use href="#icon-{}"/></svg>', name)


@register.simple_tag
def posts_to(address: str, *arguments: object) -> str:
    """Attributes of a form that posts to a path or a named route. With htmx, the page is redrawn where it stands."""
    return format_html(
        'method="post" action="{0}" hx-post="{0}" hx-target="#app" hx-select="#app" hx-swap="outerHTML" '
        'hx-select-oob="#toasts:innerHTML" hx-sync="this:drop"',
        address if address.startswith("/") else reverse(address, args=arguments),
    )


@register.simple_tag(takes_context=True)
def form_fields(context: Context) -> str:
    """The CSRF token, and the page to come back to."""
    return format_html(
        '<input type="hidden" name="csrfmiddlewaretoken" value="{}"><input type="hidden" name="next" value="{}">',
        context["csrf_token"],
        context["request"].get_full_path(),
    )


@register.inclusion_tag("learning/parts/navigation.html", takes_context=True)
def navigation(context: Context) -> dict[str, Any]:
    request = context["request"]
    workspaces = access.workspaces_listed(request.user)
    workspace = context.get("workspace")
    if workspace not in workspaces:
        last = current_uid(request)
        workspace = next((one for one in workspaces if one.uid == last), workspaces[0] if workspaces else None)

    start = [("", [Link(_("Start"), "overview", reverse("learning:home"))])]
    sections = _workspace_sections(request.user, workspace) if workspace else start
    shared = [Link(_("Monitor"), "monitor", reverse("monitor:index")), Link(_("Team"), "team", reverse("team:index"))]
    if request.user.is_staff:
        shared.append(Link(_("Audit trail"), "admin", reverse("admin:index")))
    sections.append((_("All workspaces"), shared))
    around = [link for _title, links in sections for link in links if request.path.startswith(link.url)]
    return {
        "request": request,
        "workspace": workspace,
        "workspaces": workspaces,
        "sections": sections,
        "current": max(around, key=lambda link: len(link.url), default=None),
    }


def _workspace_sections(user: access.Visitor, workspace: Workspace) -> list[tuple[str, list[Link]]]:
    waiting = len(prepared(lambda its: its.proposals.filter(status="open").values("pk"), workspace))
    if waiting and not access.may(user, workspace, "owner"):
        waiting = access.visible(user, workspace.proposals.filter(status="open"), workspace).count()

    absent = ["teach", "backtest"] if workspace.is_personal else []
    absent += [] if workspace.root and user.is_superuser and not workspace.demo else ["checkup", "setup"]

    def links(*pages: tuple[str, str, access.Role]) -> list[Link]:
        return [
            Link(label, name, reverse(f"learning:{name}", args=[workspace.uid]), waiting if name == "proposals" else 0)
            for label, name, role in pages
            if access.may(user, workspace, role) and name not in absent
        ]

    learned = links(
        (_("Overview"), "overview", "viewer"),
        (_("Checkup"), "checkup", "owner"),
        (_("Rules"), "rules", "viewer"),
        (_("Obedience"), "obedience", "viewer"),
        (_("Proposals"), "proposals", "viewer"),
        (_("Watch pool"), "watch", "viewer"),
        (_("Vetoes"), "vetoes", "viewer"),
    )
    evidence = links(
        (_("Events"), "events", "viewer"), (_("Teach"), "teach", "member"), (_("Replay"), "backtest", "owner")
    )
    upkeep = links(
        (_("Rounds"), "rounds", "owner"),
        (_("Health"), "health", "owner"),
        (_("Settings"), "settings", "viewer"),
        (_("Set-up"), "setup", "owner"),
    )
    return [("", learned), (_("Evidence"), evidence), (_("Upkeep"), upkeep)]
