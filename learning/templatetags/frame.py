"""Tags for what surrounds every page: the menu, icons, and forms that work with and without scripts."""

from dataclasses import dataclass
from typing import Any

from django import template
from django.template import Context
from django.urls import NoReverseMatch, reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _

from learning import access
from learning.models import Workspace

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
    workspaces = list(access.workspaces_for(request.user).order_by("name", "pk"))
    workspace = context.get("workspace")
    if workspace not in workspaces:
        last = request.session.get("workspace")
        workspace = next((one for one in workspaces if one.uid == last), workspaces[0] if workspaces else None)
    if not _link("", "", "learning:home"):
        workspace = None

    sections = (
        _workspace_sections(request.user, workspace) if workspace else [("", [Link(_("Start"), "overview", "/")])]
    )
    installation = [
        *_link(_("Monitor"), "monitor", "monitor:index"),
        *_link(_("Team"), "team", "team:index"),
        *(_link(_("Audit trail"), "admin", "admin:index") if request.user.is_staff else []),
    ]
    sections.append((_("All workspaces"), installation))
    around = [link for _title, links in sections for link in links if request.path.startswith(link.url)]
    return {
        "request": request,
        "workspace": workspace,
        "workspaces": workspaces,
        "sections": sections,
        "current": max(around, key=lambda link: len(link.url), default=None),
    }


def _link(label: str, icon: str, route: str) -> list[Link]:
    """Nothing when this installation does not serve the route."""
    try:
        return [Link(label, icon, reverse(route))]
    except NoReverseMatch:
        return []


def _workspace_sections(user: Any, workspace: Workspace) -> list[tuple[str, list[Link]]]:
    def page(label: str, name: str, count: int = 0) -> Link:
        return Link(label, name, reverse(f"learning:{name}", args=[workspace.uid]), count)

    waiting = access.visible(user, workspace.proposals.filter(status="open"), workspace).count()
    inputs = [page(_("Teach"), "teach"), page(_("Backtest"), "backtest")]
    return [
        (
            "",
            [
                page(_("Overview"), "overview"),
                page(_("Rules"), "rules"),
                page(_("Proposals"), "proposals", waiting),
                page(_("Watch pool"), "watch"),
                page(_("Vetoes"), "vetoes"),
            ],
        ),
        (_("Evidence"), [page(_("Events"), "events"), *(inputs if access.may(user, workspace, "member") else [])]),
        (_("Upkeep"), [page(_("Rounds"), "rounds"), page(_("Health"), "health"), page(_("Settings"), "settings")]),
    ]
