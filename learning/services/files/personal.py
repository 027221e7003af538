"""Carrying a change of the personal rules to every workspace, and to the agents' user-level files."""

from contextlib import suppress

from learning.agents.connecting.user_level import personal_deliver
from learning.agents.delivering.delivery import item_of
from learning.models import Workspace
from learning.selectors.personal import given_everywhere, own_workspaces, personal_rules, personal_workspace
from learning.services.files.projection import files_catch_up
from smlearn_base.digests import digest_of
from smlearn_base.errors import Refused
from smlearn_base.home import data_home

_SPREAD = "spread"  # an option of the personal workspace: the digest of what every workspace has been handed


def personal_spread() -> None:
    """Call it with no lock held. It costs a few queries unless the personal rules changed since it last finished."""
    if not (personal := personal_workspace()):
        return
    rules = personal.rules.order_by("pk", "guards").values_list(
        "code", "text", "status", "guards__key", "guards__level"
    )
    state = digest_of(list(rules))
    if personal.options.get(_SPREAD) != state:
        for workspace in own_workspaces():
            with suppress(Refused):  # its files are busy, and whoever holds them catches up
                files_catch_up(workspace)
        Workspace.objects.filter(pk=personal.pk).update(options=personal.options | {_SPREAD: state})
    items = [item_of(rule, "en") for rule in personal_rules()]
    faults = personal_deliver(data_home(), items, {rule.id for rule in given_everywhere()})
    if (error := "; ".join(fault.en for fault in faults)) != personal.render_error:
        Workspace.objects.filter(pk=personal.pk).update(render_error=error)
