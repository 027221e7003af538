"""`smlearn init` and `smlearn rebuild`."""

from pathlib import Path

import click

from learning.agents.adapters import agent_for_layout
from smlearn_site.boot import boot
from smlearn_site.cli.common import folder_option, say, warn


@click.command()
@click.option(
    "--profile", metavar="NAME|FILE", help="coding, investor, or a TOML file. Default: what the folder looks like."
)
@click.option("--trust", is_flag=True, help="Take rules, events and a profile that git tracks as your own.")
@folder_option
def init(folder: Path, profile: str | None, trust: bool) -> None:
    """Register this folder as a workspace, taking over any .learning/ in it."""
    boot()
    from learning.services.running.workspaces import workspace_register

    registered = workspace_register(folder, profile_name=profile, trust=trust)
    for note in registered.notes:
        warn(note)
    workspace = registered.workspace
    say(f"{workspace.root} is a workspace with the {workspace.profile.name} profile.")
    counts = {
        ("rule", "rules"): workspace.rules.count(),
        ("event", "events"): workspace.events.count(),
        ("bad line", "bad lines"): workspace.bad_lines.count(),
        ("veto", "vetoes"): workspace.vetoes.filter(lifted_at=None).count(),
        ("open proposal", "open proposals"): workspace.proposals.filter(status="open").count(),
    }
    if held := [f"{count} {nouns[count > 1]}" for nouns, count in counts.items() if count]:
        say(f"It holds {', '.join(held)}.")
    agent = agent_for_layout(workspace.profile.layout).name
    say(f"Next: `smlearn connect {agent}` (or another agent), then `smlearn serve`.")


@click.command()
@folder_option
def rebuild(folder: Path) -> None:
    """Write every file again from the records. Your own lines stay."""
    boot()
    from learning.services.rendering.sync import workspace_rebuild
    from learning.services.running.intake import workspace_read
    from learning.services.running.workspaces import workspace_find

    workspace = workspace_find(folder, mend=True)
    for warning in workspace_read(workspace):
        warn(warning)
    workspace_rebuild(workspace, actor="person")
    say(f"The files in {workspace.root} match the records.")
