"""Where the server was started. Outside a workspace no tool does anything, and the database is never opened."""

import os
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from django.apps import apps
from django.db import DatabaseError, connections
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from learning.agents.checkout import branch_of
from learning.agents.hook import registered_root
from learning.agents.hooks.launch import is_workstation
from learning.agents.local.callers import caller_take
from monitor.errors import BadInput
from smlearn_base.errors import Refused
from smlearn_base.home import data_home
from smlearn_site.boot import boot

if TYPE_CHECKING:
    from learning.models import Workspace

# Without these, some agents take a tool for destructive and ask each time. Whatever a tool changes can be undone.
ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_booting = threading.Lock()


class Place:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.own_session = f"mcp-{uuid.uuid4().hex[:12]}"  # for when no hook has named the conversation

    @property
    def root(self) -> Path:
        root = None if os.environ.get("SMLEARN_JUDGE") else registered_root(str(self.folder), str(data_home()))
        if not root:
            raise ToolError(f"{self.folder} is not in an SM Learn workspace, so nothing was done")
        return Path(root)

    @property
    def on_workstation(self) -> bool:
        return is_workstation(self.root)

    @contextmanager
    def database(self) -> Iterator[None]:
        """Also gives the agent the cause of a refusal; the SDK hides the text of any other exception."""
        _ = self.root
        try:
            with _booting:
                if not apps.ready:
                    boot()
            yield
        except (Refused, BadInput, OSError, DatabaseError) as error:
            raise ToolError(str(error)) from error
        finally:
            connections.close_all()  # each call may run in another thread

    @contextmanager
    def workspace(self) -> Iterator["Workspace"]:
        if self.on_workstation:
            raise ToolError("this folder learns on a team's server, to which the hooks send what is needed")
        with self.database():
            from learning.services.running.intake import workspace_read
            from learning.services.running.workspaces import workspace_find

            workspace = workspace_find(self.folder)
            workspace_read(workspace)
            yield workspace

    def target(self, workspace: "Workspace") -> str:
        return branch_of(str(self.folder)) if workspace.profile.session_as_target else ""

    def session(self, workspace: "Workspace", tool: str, **arguments: object) -> str:
        """The one that made this call."""
        from learning.services.listening.agent_reports import only_open_session

        return caller_take(str(self.root), tool, arguments) or only_open_session(workspace) or self.own_session
