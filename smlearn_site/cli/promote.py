"""`smlearn promote`."""

from typing import TYPE_CHECKING

import click

from smlearn_base.words import Words
from smlearn_site.cli.common import in_workspace, printable, say, say_words
from smlearn_site.cli.decide import ACTOR, id_argument, require_files_written

if TYPE_CHECKING:
    from learning.models import Workspace


@click.command()
@id_argument
@click.option("--to", "scope", required=True, type=click.Choice(["personal", "project"], case_sensitive=False))
@click.option(
    "--paths", multiple=True, metavar="GLOB", help="For the project: load it only with such files. Repeatable."
)
@click.option("--skill", default="", metavar="NAME", help="For the project: add it to this existing skill.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask after showing the diff.")
@in_workspace
def promote(workspace: "Workspace", code: str, scope: str, paths: tuple[str, ...], skill: str, yes: bool) -> None:
    """Make a rule hold in all your coding workspaces, or write it into the project's own instructions."""
    from learning.selectors.lookups import rule_get
    from learning.services.deciding.personal import rule_make_personal
    from learning.services.deciding.promoting import promotion_plan, rule_promote

    rule = rule_get(workspace, code)
    if scope == "personal":
        if paths or skill:
            raise click.UsageError(printable(Words("--paths and --skill go with --to project")))
        outcome = rule_make_personal(rule, actor=ACTOR)
    else:
        plan = promotion_plan(rule, workspace, paths=paths, skill=skill)
        say(plan.diff)
        if not yes:
            click.confirm(printable(Words("Write this? (--yes skips this question)")), abort=True, err=True)
        outcome = rule_promote(plan, seen=plan.digest, actor=ACTOR)
    say_words(workspace, outcome.words)
    require_files_written(workspace)
