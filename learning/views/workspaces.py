"""Changing a folder's profile and removing it, which only the server's administrator may do."""

from django.urls import reverse
from django.utils.translation import gettext as _

from learning.services.running.removal import workspace_remove
from learning.services.running.workspaces import workspace_register
from learning.views.common import Visit, action
from learning.views.forms import ProfileChoice
from learning.views.setup import require_own_folder
from smlearn_base.errors import Refused


@action("owner", back="settings")
def profile_save(visit: Visit) -> None:
    require_own_folder(visit)
    if not visit.workspace.has_files:
        raise Refused("the folder {root} is missing", root=visit.workspace.root)
    registered = workspace_register(visit.workspace.root, profile_name=visit.submitted(ProfileChoice)["profile"])
    visit.tell(_("The profile is saved."))
    visit.warn(*registered.notes)


@action("owner", back="settings")
def remove(visit: Visit) -> str:
    require_own_folder(visit)
    workspace = visit.workspace
    if visit.request.POST.get("name", "").strip() != workspace.name.strip():
        raise Refused("That is not the workspace's name, so nothing was removed.")
    notes = workspace_remove(workspace)
    visit.tell(_("%(folder)s is no longer a workspace.") % {"folder": workspace.root})
    visit.warn(*notes)
    return reverse("learning:home")
