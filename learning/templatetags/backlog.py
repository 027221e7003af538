"""What the monitor's pages cannot know by themselves."""

from typing import Any

from django import template

from learning.selectors import access
from learning.selectors.backlog import capture_waiting
from learning.selectors.claims import monitor_scope
from learning.selectors.settings import judge_state

register = template.Library()


@register.inclusion_tag("learning/parts/claims_waiting.html", takes_context=True)
def claims_waiting(context: template.RequestContext, scope: str) -> dict[str, Any]:
    """Why no claim is counted yet, and the way on."""
    owned = [one for one in access.workspaces_for(context.request.user, "owner") if monitor_scope(one) == scope]
    waiting = [(workspace, count) for workspace in owned if (count := capture_waiting(workspace))]
    return {"waiting": waiting, "has_judge": judge_state().configured, "workspace": owned[0] if owned else None}
