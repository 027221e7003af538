"""Commands for whoever administers the server. They act on its database directly."""

import sys

import click

from smlearn_base.errors import Refused
from smlearn_base.words import Words
from smlearn_site.boot import boot
from smlearn_site.cli.common import json_option, printable, say, say_json, say_table, warn

ACTOR = "person"
NO_ROLE = "none"


@click.group()
def team() -> None:
    """Manage a server's workspaces, accounts and tokens."""


@team.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List workspaces, accounts with their roles, and tokens."""
    boot()
    from smlearn_site.team.roster import roster

    lists = roster()
    if as_json:
        say_json(lists)
        return
    for title, rows in lists.items():
        say_table(list(rows[0]) if rows else [], (list(map(_cell, row.values())) for row in rows), empty=f"No {title}.")
        say()


@team.group()
def workspace() -> None:
    """Workspaces whose files are on the members' machines."""


@workspace.command("add")
@click.argument("name")
@click.option("--profile", default="coding", show_default=True, help="coding or investor.")
def workspace_add(name: str, profile: str) -> None:
    """Make an empty team workspace, and print its id."""
    boot()
    from smlearn_site.team import accounts

    say(accounts.workspace_add(name, profile_name=profile, actor=ACTOR).uid)


@workspace.command("host")
@click.argument("name")
def workspace_host(name: str) -> None:
    """Turn a workspace that has a folder into a team's, with all that it has learned."""
    boot()
    from learning.models import Workspace
    from smlearn_site.team import accounts

    found = accounts.workspace_named(name, Workspace.objects.filter(scratch=False, demo=False).exclude(root=""))
    accounts.workspace_host(found, actor=ACTOR)
    say(
        Words(
            "{found} is now a team workspace. Link its folder with `smlearn connect AGENT --server URL`.", found=found
        )
    )


@team.group()
def user() -> None:
    """Accounts. A password is asked for, or read from stdin when that is not a terminal."""


@user.command("add")
@click.argument("name")
@click.option("--admin", is_flag=True, help="May do everything in every workspace, and set the server's judge.")
def user_add(name: str, admin: bool) -> None:
    """Make an account."""
    boot()
    from smlearn_site.team import accounts

    say(Words("Added {name}.", name=accounts.user_add(name, password=_password(), admin=admin)))


@user.command("password")
@click.argument("name")
def user_password(name: str) -> None:
    """Set a new password, which ends the account's sessions."""
    boot()
    from smlearn_site.team import accounts

    accounts.password_set(accounts.user_get(name), _password())
    say(Words("Changed the password of {name}.", name=name))


@user.command("disable")
@click.argument("name")
@click.option("--undo", is_flag=True, help="Let the account in again.")
def user_disable(name: str, undo: bool) -> None:
    """Shut out an account and its tokens. Its evidence and history stay."""
    boot()
    from smlearn_site.team import accounts

    account = accounts.user_get(name)
    account.is_active = undo
    account.save(update_fields=["is_active"])
    say(f"{'Enabled' if undo else 'Disabled'} {account}.")
    if not undo and (warning := accounts.ownerless_without(account)):
        warn(warning)


@team.command()
@click.argument("name", metavar="USER")
@click.argument("place", metavar="WORKSPACE")
@click.argument("role", type=click.Choice(["viewer", "member", "owner", NO_ROLE], case_sensitive=False))
def role(name: str, place: str, role: str) -> None:
    """Give USER a role in WORKSPACE, or none."""
    boot()
    from smlearn_site.team import accounts

    found = accounts.workspace_named(place, accounts.hosted_workspaces())
    accounts.role_set(found, accounts.user_get(name), None if role == NO_ROLE else role, actor=ACTOR)
    say(Words("The role of {name} in {found} is {role}.", name=name, found=found, role=role))


@team.group()
def token() -> None:
    """Tokens for workstations and for the monitor's JSON routes."""


@token.command("add")
@click.argument("name", metavar="[USER", required=False)
@click.argument("place", metavar="WORKSPACE]", required=False)
@click.option("--label", default="", help="What it is for, such as a machine's name.")
def token_add(name: str | None, place: str | None, label: str) -> None:
    """Print a new token for USER in WORKSPACE; without them, one for this machine's own monitor."""
    if name and not place:
        raise click.UsageError(printable(Words("name the WORKSPACE too")))
    boot()
    from smlearn_site.signin import local_user
    from smlearn_site.team import accounts
    from smlearn_site.team.tokens import token_issue

    holder = accounts.user_get(name) if name else local_user()
    scope = accounts.workspace_named(place, accounts.hosted_workspaces()) if place else None
    issued, secret = token_issue(holder, scope, label=label)
    warn(Words("This is token {issued}. It is not shown again.", issued=issued.pk))
    say(secret)


@token.command("revoke")
@click.argument("number", type=int)
def token_revoke(number: int) -> None:
    """Stop a token from working. `smlearn team list` shows the numbers."""
    boot()
    from smlearn_site.team import tokens
    from smlearn_site.team.models import Token

    found = Token.objects.filter(pk=number).first()
    if found is None:
        raise Refused("there is no token {number}", number=number)
    tokens.token_revoke(found)
    say(Words("Revoked token {number}.", number=number))


def _password() -> str:
    if sys.stdin.isatty():
        return click.prompt(printable(Words("Password")), hide_input=True, confirmation_prompt=True, err=True)
    return sys.stdin.readline().rstrip("\r\n")


def _cell(value: object) -> object:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {item}" for key, item in value.items())
    return {True: "yes", False: "no"}[value] if isinstance(value, bool) else value or ""
