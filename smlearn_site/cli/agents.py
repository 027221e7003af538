"""`connect`, `disconnect` and `hook`."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from learning.agents import adapters
from learning.agents.checkout import checkout_top
from learning.agents.connected import HOOK_FILES
from learning.agents.connecting.installation import (
    AGENTS,
    GIT_EXCLUDE,
    Plan,
    carry_out,
    plan_connect,
    plan_disconnect,
    require_suits,
    still_to_do,
)
from learning.agents.connecting.settings_files import MCP_FILES
from learning.agents.connecting.user_level import UserPlan, plan_user_connect, plan_user_disconnect, user_carry_out
from learning.agents.connecting.worktrees import worktrees_connect, worktrees_disconnect
from learning.agents.hook import registered_root
from learning.agents.hooks.launch import is_workstation
from learning.agents.user_files import Edit
from learning.workspace.marker import find_root, in_main_checkout
from smlearn_base.errors import Refused
from smlearn_base.home import data_home
from smlearn_base.words import Words
from smlearn_site.boot import boot
from smlearn_site.cli.agent_offers import make_offers
from smlearn_site.cli.common import folder_option, printable, say, warn

agent_argument = click.argument("agent", type=click.Choice(AGENTS, case_sensitive=False))
user_option = click.option("--user", is_flag=True, help="In your own settings, once for all repositories.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")


@click.command()
@agent_argument
@dry_run_option
@user_option
@click.option(
    "--under",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="With --user: learn in every git repository below DIR.",
)
@click.option("--tracked", is_flag=True, help="Let it change files that git tracks, such as AGENTS.md.")
@click.option("--server", metavar="URL", help="Link the folder to a workspace on a team's server.")
@click.option("--token", envvar="SMLEARN_TOKEN", show_envvar=True, help="Your token for that workspace.")
@folder_option
def connect(
    folder: Path,
    agent: str,
    dry_run: bool,
    user: bool,
    under: Path | None,
    tracked: bool,
    server: str | None,
    token: str | None,
) -> None:
    """Install hooks, rules and the MCP server for an agent, registering the folder if need be.

    Run it again after moving or rebuilding the installation.
    """
    if (under and not user) or (user and (tracked or server)):
        raise click.UsageError(printable(Words("--under goes with --user, and --tracked and --server go without it")))
    home, adapter = data_home(), adapters.AGENTS[agent]
    if user:
        _at_user_level(plan_user_connect(agent, home, under and under.expanduser().resolve()), dry_run=dry_run)
        return
    root, planner = _root_for(folder), partial(plan_connect, tracked=tracked)
    require_suits(root, agent)
    plans = _plans(planner, folder, root, agent)  # settings that cannot be merged stop it before any change
    if dry_run:
        if server or not registered_root(str(root), str(home)):
            say(
                Words("Would link {root} to {server}", root=root, server=server)
                if server
                else Words("Would register {root} as a workspace", root=root)
            )
        _report(plans, dry_run=True)
        return

    if server:
        _link(root, server, token)
    elif not is_workstation(root):
        _register(root, agent)
    plans = _plans(planner, folder, root, agent)
    for plan in plans:
        carry_out(plan, home)
    _report(plans, dry_run=False)
    for words in worktrees_connect(root, home):
        say(words)
    _deliver(root)
    say(Words("Connected {agent}. Still to do: {still_to_do}", agent=agent, still_to_do=still_to_do(root, agent)))
    say(Words("`smlearn doctor` checks the whole chain."))
    if adapter.transcripts and not is_workstation(root):
        say(Words("`smlearn checkup` shows what you keep repeating, and which instructions the agent broke."))
    if sys.stdin.isatty() and sys.stdout.isatty() and not is_workstation(root):
        make_offers(root, agent)


@click.command()
@agent_argument
@dry_run_option
@user_option
@folder_option
def disconnect(folder: Path, agent: str, dry_run: bool, user: bool) -> None:
    """Take out what connect installed. What was learned stays."""
    if user:
        _at_user_level(plan_user_disconnect(agent, data_home()), dry_run=dry_run)
        return
    root = _root_for(folder)
    plans = _plans(plan_disconnect, folder, root, agent)
    if not any(edit.changes for plan in plans for edit in plan.edits):
        say(Words("{agent} is not connected here.", agent=agent))
        return
    if not dry_run:
        for plan in plans:
            carry_out(plan, data_home())
        worktrees_disconnect(root, agent, data_home())
    _report(plans, dry_run=dry_run)
    if not dry_run:
        if registered_root(str(root), str(data_home())):
            _deliver(root)
        say(Words("Disconnected {agent}. The rules and their evidence are kept.", agent=agent))


@click.command()
@click.option("--agent", metavar="NAME", help="The agent that it was installed for; else told from the payload.")
@click.option("--home", metavar="PATH", help="The data folder, in place of SMLEARN_HOME.")
@click.option("--level", metavar="user", help="Says that it was installed in the user's own settings.")
def hook(agent: str | None, home: str | None, level: str | None) -> None:
    """Handle an agent's hook payload from stdin. It always exits with 0; `smlearn doctor` shows what went wrong."""
    from learning.agents.hook import main

    main(["--agent", agent or "", "--home", home or "", "--level", level or ""])


def _at_user_level(plan: UserPlan, *, dry_run: bool) -> None:
    for edit in (edit for edit in plan.edits if edit.changes):
        say(f"{_verb(edit, dry_run)} {edit.name}")
    if dry_run:
        return
    boot()
    from learning.services.files.personal import personal_spread

    user_carry_out(plan, data_home())
    personal_spread()
    adapter = adapters.AGENTS[plan.agent]
    if plan.under is None:
        say(Words("Disconnected {agent} at user level. The rules and their evidence are kept.", agent=plan.agent))
        return
    say(
        Words(
            "Connected {agent} for all your folders. Still to do: {still_to_do}",
            agent=plan.agent,
            still_to_do=Words.joined([adapter.still_to_do, *adapter.server_to_do]),
        )
    )
    places = Words.listed(
        (Words(", and in every git repository below {folder}", folder=under) for under in plan.under), ""
    )
    say(
        Words(
            "It learns where you have run `smlearn init`{places}. Elsewhere it only gives your personal rules.",
            places=places,
        )
    )


def _verb(edit: Edit, dry_run: bool) -> str:
    verb = "create" if edit.before is None else "remove" if edit.after is None else "change"
    return f"Would {verb}" if dry_run else f"{verb.capitalize()}d"


def _root_for(folder: Path) -> Path:
    if not folder.is_dir():
        raise Refused("{folder} is not a folder", folder=folder)
    return Path(find_root(str(folder)) or in_main_checkout(str(folder)))


def _plans(planner: Callable[..., Plan], folder: Path, root: Path, agent: str) -> list[Plan]:
    """A worktree does not have the main checkout's untracked settings, so it gets its own."""
    plans = [planner(root, agent, data_home())]
    top = checkout_top(str(folder))
    if top and root.is_relative_to(main := in_main_checkout(top)) and main != top:
        plans.append(planner(root, agent, data_home(), worktree=top / root.relative_to(main)))
    return plans


def _link(root: Path, server: str, token: str | None) -> None:
    from smlearn_site.team.workstation import link

    if not token and not sys.stdin.isatty():
        raise Refused("--server needs a token: set SMLEARN_TOKEN, or pass --token")
    joined = link(root, server, token or click.prompt(printable(Words("Token")), hide_input=True))
    say(
        Words(
            "Linked to {name} on {server} as {person} ({role}).",
            name=joined["name"],
            server=server,
            person=joined["person"],
            role=joined["role"],
        )
    )


def _register(root: Path, agent: str) -> None:
    boot()
    from learning.services.running.workspaces import workspace_register

    known = registered_root(str(root), str(data_home()))
    registered = workspace_register(root, profile_name=adapters.AGENTS[agent].profile or None)
    for note in registered.notes:
        warn(note)
    if not known:
        say(
            Words(
                "Registered {root} as a workspace ({profile_name} profile).",
                root=root,
                profile_name=registered.workspace.profile_name,
            )
        )


def _deliver(root: Path) -> None:
    if is_workstation(root):
        from smlearn_site.team.workstation import sync

        try:
            sync(root)
        except Refused as refusal:
            warn(Words("The rules will come with the next sync: {refusal}", refusal=refusal))
        return
    boot()
    from learning.services.files.projection import files_render
    from learning.services.running.intake import workspace_read
    from learning.services.running.workspaces import workspace_find

    workspace = workspace_find(root)
    for warning in workspace_read(workspace):
        warn(warning)
    files_render(workspace)


def _report(plans: list[Plan], *, dry_run: bool) -> None:
    edits = [(plan, edit) for plan in plans for edit in plan.edits if edit.changes]
    for plan, edit in edits:
        name = edit.name if plan is plans[0] else plan.root / edit.name
        say(f"{_verb(edit, dry_run)} {name}: {_purpose(edit.name)}")
    if not edits:
        say(Words("Everything is in place already."))
    for plan in plans:
        for warning in plan.warnings:
            warn(warning)


def _purpose(name: str) -> str:
    if name in HOOK_FILES.values():
        return "hooks, which name paths on this machine"
    if name in MCP_FILES.values():
        return "the MCP server, which names paths on this machine"
    return "keeps the files made here out of git" if name == GIT_EXCLUDE else "SM Learn's marked block"
