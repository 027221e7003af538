import os
from pathlib import Path

import click

from learning.agents.adapters import HOOKED
from smlearn_site.cli.common import folder_option


@click.command()
@folder_option
def mcp(folder: Path) -> None:
    """Serve the MCP tools over stdio. `smlearn connect` has agents start this."""
    from smlearn_site.mcp_server import build_server

    projects = filter(None, (os.environ.get(agent.project_variable) for agent in HOOKED.values()))
    if folder == Path.cwd() and (project := next(projects, None)):
        folder = Path(project)
    build_server(folder).run()
