"""`smlearn check`, `guard share`, and the replay on commits: the guards that a whole team is held to."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from smlearn_base.words import Words
from smlearn_site.cli.common import folder_option, in_workspace, json_option, printable, say, say_json, say_words, warn
from smlearn_site.cli.decide import ACTOR, id_argument

if TYPE_CHECKING:
    from learning.models import Workspace
    from learning.project.commits import CommitFindings

EXAMPLES = 10


@click.command()
@click.option("--staged", is_flag=True, help="Check what is about to be committed.")
@click.option("--since", default="", metavar="REF", help="Check all that was changed since this branch was left.")
@click.option("--format", "form", type=click.Choice(["text", "github", "sarif"], case_sensitive=False), default="text")
@json_option
@folder_option
def check(folder: Path, staged: bool, since: str, form: str, as_json: bool) -> None:
    """Hold a change to the guards in .smlearn.toml. By default that is the working tree, against HEAD.

    It exits with 1 on a breach at block or ask, and with 2 on bad input. It needs no workspace, and writes nothing.
    """
    from smlearn_site.checking import check_run

    if staged and since:
        raise click.UsageError(printable(Words("Give --staged or --since, not both.")))
    sys.exit(check_run(str(folder), staged=staged, since=since, form="json" if as_json else form))


@click.command()
@id_argument
@click.option("--yes", "-y", is_flag=True, help="Do not ask after showing the diff.")
@in_workspace
def share(workspace: "Workspace", code: str, yes: bool) -> None:
    """Write a rule's guards into .smlearn.toml, where every clone's agent, git hook and CI finds them."""
    from learning.selectors.guards import instruction_get
    from learning.services.deciding.sharing import guards_share, sharing_plan

    plan = sharing_plan(instruction_get(workspace, code), workspace)
    if plan.edit.changes:
        if past := plan.in_past_commits():
            say_commits(past)
            say()
        say(plan.diff)
        if not yes:
            click.confirm(printable(Words("Write this? (--yes skips this question)")), abort=True, err=True)
    say_words(workspace, guards_share(plan, seen=plan.digest, actor=ACTOR))


def commits_try(folder: Path, guards: list[dict], most: int, *, as_json: bool) -> None:
    from learning.project.commits import commits_replay

    found = commits_replay(str(folder), guards, most)
    if found.shallow:
        warn(Words("This clone is shallow. `git fetch --unshallow` brings the older commits."))
    if as_json:
        examples = [*map(asdict, found.breaches)]
        say_json(
            {"commits": found.commits, "occasions": found.occasions, "breaches": len(examples), "examples": examples}
        )
    else:
        say_commits(found)


def say_commits(found: "CommitFindings") -> None:
    say(found.words)
    for one in found.breaches[:EXAMPLES]:
        say(f"  {one.commit} {one.at[:10]} {one.path}:{one.line}  {one.text}".rstrip())
