"""`smlearn init` and `smlearn rebuild`."""

from pathlib import Path

import click

from learning.agents.adapters import agent_for_layout
from smlearn_base.words import Words
from smlearn_site.boot import boot
from smlearn_site.cli.common import folder_option, say, speak, warn


@click.command()
@click.option(
    "--profile", metavar="NAME|FILE", help="coding, investor, or a TOML file. Default: what the folder looks like."
)
@click.option("--trust", is_flag=True, help="Take rules, events and a profile that git tracks as your own.")
@click.option("--relink", is_flag=True, help="Take over the workspace that lay at this path before.")
@folder_option
def init(folder: Path, profile: str | None, trust: bool, relink: bool) -> None:
    """Register this folder as a workspace, taking over any .learning/ in it."""
    boot()
    from learning.services.running.workspaces import project_around, workspace_register

    parent = project_around(folder)
    registered = workspace_register(folder, profile_name=profile, trust=trust, relink=relink)
    workspace = registered.workspace
    speak(workspace.profile.language)
    for note in registered.notes:
        warn(note)
    if parent:
        warn(
            Words(
                "This folder lies inside {parent}, and now learns apart from it. If you meant the whole project, "
                "remove this workspace on the Settings page and run `smlearn init` there.",
                parent=parent,
            )
        )
    root, name = workspace.root, workspace.profile.name
    say(Words("{root} is a workspace with the {name} profile.", root=root, name=name))
    rules, events, bad = workspace.rules.count(), workspace.events.count(), workspace.bad_lines.count()
    vetoes = workspace.vetoes.filter(lifted_at=None).count()
    proposals = workspace.proposals.filter(status="open").count()
    held = (
        rules and Words("{count:rule|rules}", count=rules),
        events and Words("{count:event|events}", count=events),
        bad and Words("{count:bad line|bad lines}", count=bad),
        vetoes and Words("{count:veto|vetoes}", count=vetoes),
        proposals and Words("{count:open proposal|open proposals}", count=proposals),
    )
    if any(held):
        say(Words("It holds {things}.", things=Words.listed(filter(None, held))))
    agent = agent_for_layout(workspace.profile.layout)
    say(Words("Next: `smlearn connect {agent}` (or another agent), then `smlearn serve`.", agent=agent.name))
    if agent.transcripts:
        say(Words("`smlearn checkup` shows what you keep repeating, and which instructions the agent broke."))


@click.command()
@folder_option
def rebuild(folder: Path) -> None:
    """Write every file again from the records. Your own lines stay."""
    boot()
    from learning.services.files.sync import workspace_rebuild
    from learning.services.running.intake import workspace_read
    from learning.services.running.workspaces import workspace_find

    workspace = workspace_find(folder, mend=True)
    for warning in workspace_read(workspace):
        warn(warning)
    workspace_rebuild(workspace, actor="person")
    say(Words("The files in {root} match the records.", root=workspace.root))
