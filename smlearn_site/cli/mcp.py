import os
from pathlib import Path

import click

from smlearn_site.cli.common import folder_option


@click.command()
@folder_option
def mcp(folder: Path) -> None:
    """Serve the MCP tools over stdio. `smlearn connect` has agents start this."""
    from smlearn_site.mcp_server import build_server

    if folder == Path.cwd() and (project := os.environ.get("CLAUDE_PROJECT_DIR")):
        folder = Path(project)
    build_server(folder).run()
