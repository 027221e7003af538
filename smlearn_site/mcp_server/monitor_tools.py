"""Tools for the monitor's gate."""

from typing import Annotated, Any

from mcp.server import MCPServer
from pydantic import Field

from smlearn_site.mcp_server.place import ADDS, Place
from smlearn_site.team.shared_monitor import decision_for, outcome_for

# One object, not five arguments: the SDK drops a misspelt argument, and a misspelt key must be an error.
State = Annotated[
    dict[str, Any],
    Field(
        description="confidence, uncertainty, novelty, scope_match and necessity, each from 0 to 1; "
        "optionally domain (a short name) and requested (true if the user asked for this step)."
    ),
]


def add_to(server: MCPServer, place: Place) -> None:
    @server.tool(annotations=ADDS)
    def monitor_decide(state: State) -> dict[str, Any]:
        """Before a risky or unfamiliar step: whether to PROCEED, DEGRADE to a safer step, SEEK_HELP or DEFER."""
        with place.database():
            from monitor.services import decision_log

            return decision_for(place.folder, state, lambda: decision_log(state, actor="agent"))

    @server.tool(annotations=ADDS)
    def monitor_outcome(id: Annotated[str, Field(description="From monitor_decide.")], correct: bool) -> str:
        """Report whether the step that you rated turned out right, so that the thresholds can be measured."""
        with place.database():
            from monitor.services import outcome_report

            outcome_for(place.folder, id, correct, lambda: outcome_report(id, correct=correct))
            return "Recorded."
