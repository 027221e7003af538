"""Adding a folder and connecting an agent. These touch the server's own disk, so they are its administrator's."""

from pathlib import Path

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from learning.agents.adapters import AGENTS
from learning.agents.connected import connected_agents
from learning.agents.connecting.installation import still_to_do
from learning.selectors.settings import judge_state
from learning.services.running.connecting import agent_connect, agent_disconnect
from learning.services.running.workspaces import project_around, workspace_register
from learning.views.common import Visit, action, page, spoken
from learning.views.forms import AgentChoice, NewFolder
from learning.views.settings import require_superuser
from learning.workspace.faults import cause_of
from smlearn_base.errors import Refused
from smlearn_base.words import Words


@require_http_methods(["GET", "HEAD", "POST"])
def folder_add(request: HttpRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied
    form = NewFolder(request.POST or None)
    if form.is_valid():
        folder = form.cleaned_data["folder"]
        try:
            if "alone" not in request.POST and (parent := project_around(folder)):
                return render(request, "learning/start.html", {"form": form, "folder": folder, "parent": parent})
            registered = workspace_register(folder)
        except (Refused, OSError) as error:
            form.add_error("folder", spoken(cause_of(str(folder), error)))
        else:
            visit = Visit(request, registered.workspace.uid, "owner")
            counts = {"rules": visit.workspace.rules.count(), "events": visit.workspace.events.count()}
            visit.tell(_("The folder is added. Rules: %(rules)s. Events: %(events)s.") % counts)
            visit.warn(*registered.notes)
            return redirect(visit.url("setup"))
    return render(request, "learning/start.html", {"form": form})


@page("owner")
def setup_page(visit: Visit) -> HttpResponse:
    workspace = visit.workspace
    require_own_folder(visit)
    connected = connected_agents(Path(workspace.root))
    agents = [agent for agent in AGENTS.values() if agent.profile in ("", workspace.profile_name)]
    return visit.show(
        "setup",
        agents=[(agent, agent.name in connected, still_to_do(Path(workspace.root), agent.name)) for agent in agents],
        judge=judge_state(),
    )


@action("owner", back="setup")
def connect(visit: Visit) -> None:
    require_own_folder(visit)
    agent = AGENTS[visit.submitted(AgentChoice)["agent"]]
    notes = agent_connect(visit.workspace, agent.name)
    next_step = still_to_do(Path(visit.workspace.root), agent.name)
    visit.tell(Words("{agent} is connected. {next_step}", agent=agent.title, next_step=next_step))
    visit.warn(*notes)


@action("owner", back="setup")
def disconnect(visit: Visit) -> None:
    require_own_folder(visit)
    agent = AGENTS[visit.submitted(AgentChoice)["agent"]]
    visit.warn(*agent_disconnect(visit.workspace, agent.name))
    visit.tell(_("%(agent)s is disconnected. The rules are kept.") % {"agent": agent.title})


def require_own_folder(visit: Visit) -> None:
    require_superuser(visit)
    if not visit.workspace.root:
        raise Http404
