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
    from learning.services.running.workspaces import workspace_register

    registered = workspace_register(folder, profile_name=profile, trust=trust, relink=relink)
    workspace = registered.workspace
    speak(workspace.profile.language)
    for note in registered.notes:
        warn(note)
    root, name = workspace.root, workspace.profile.name
    say(Words(f"{root} is a workspace with the {name} profile.", f"{root} 已注册为工作区，使用 {name} 配置。"))
    counts = {
        ("rule", "rules", "条规则"): workspace.rules.count(),
        ("event", "events", "条事件"): workspace.events.count(),
        ("bad line", "bad lines", "个坏行"): workspace.bad_lines.count(),
        ("veto", "vetoes", "条否决"): workspace.vetoes.filter(lifted_at=None).count(),
        ("open proposal", "open proposals", "条待裁决提案"): workspace.proposals.filter(status="open").count(),
    }
    if held := [(f"{count} {nouns[count > 1]}", f"{count} {nouns[2]}") for nouns, count in counts.items() if count]:
        en, zh = zip(*held, strict=True)
        say(Words(f"It holds {', '.join(en)}.", f"其中有 {'、'.join(zh)}。"))
    agent = agent_for_layout(workspace.profile.layout).name
    say(
        Words(
            f"Next: `smlearn connect {agent}` (or another agent), then `smlearn serve`.",
            f"下一步：运行 `smlearn connect {agent}`（或其他智能体），然后运行 `smlearn serve`。",
        )
    )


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
    say(f"The files in {workspace.root} match the records.")
