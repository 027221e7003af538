"""`smlearn checkup`: the newcomer's one command."""

from pathlib import Path

import click

from smlearn_site.boot import boot
from smlearn_site.cli.common import folder_option, json_option


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(exists=True, path_type=Path))
@click.option("--yes", "-y", is_flag=True, help="Agree to the cost of the judge that is set.")
@click.option("--weeks", type=click.IntRange(1, 520), metavar="N", help="Have the judge read only the last N weeks.")
@click.option("--start", is_flag=True, help="Also start the rules, connect the agent and enforce what it ignores.")
@json_option
@folder_option
def checkup(folder: Path, paths: tuple[Path, ...], yes: bool, weeks: int | None, start: bool, as_json: bool) -> None:
    """See what you keep repeating to your agent, and which of your instructions it ignores.

    Run it in any project. It reads the transcripts that you name, or else those that it finds. It asks before it
    spends anything, and again before it starts anything. Stopped and run again, it pays for nothing twice.
    """
    if start and as_json:
        from smlearn_base.errors import Refused

        raise Refused("--json starts nothing, so it does not go with --start")
    boot()
    from smlearn_site.cli.checkup.steps import Run

    Run(folder, paths, yes=yes, weeks=weeks, start=start, as_json=as_json).whole()
