from pathlib import Path

import click

from learning.agents.checks import Check, agent_checks, folder_checks
from learning.agents.launch import is_workstation
from learning.errors import Refused
from learning.home import data_home
from learning.workspace.marker import find_root
from smlearn_site.boot import boot
from smlearn_site.cli.common import folder_option, json_option, say, say_json


@click.command()
@json_option
@folder_option
def doctor(folder: Path, as_json: bool) -> None:
    """Check the chain from hook to rule file. Exits with 1 when a link in it is broken."""
    home, root = data_home(), find_root(str(folder))
    checks = _database_probes(Path(root)) if root and not is_workstation(root) else []
    checks += folder_checks(folder, home)
    if root:
        checks += agent_checks(Path(root), home)
    if as_json:
        say_json([check._asdict() for check in checks])
    else:
        for check in checks:
            say(f"{check.level:<5} {check.text}")
    if any(check.level == "fail" for check in checks):
        raise click.exceptions.Exit(1)


def _database_probes(root: Path) -> list[Check]:
    from django.db import DatabaseError

    try:
        boot()
        from learning.services.running.doctor import database_probes

        return database_probes(root)
    except DatabaseError as error:
        return [Check("fail", f"the database cannot be used: {error}. Hooks keep spooling, so nothing is lost")]
    except (Refused, OSError) as error:
        return [Check("fail", str(error))]
