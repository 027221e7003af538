from pathlib import Path

import click

from learning.agents.connecting.probes import Probe, agent_probes, failure, folder_probes
from learning.agents.hooks.launch import is_workstation
from learning.workspace.marker import find_root, read_marker
from smlearn_base.errors import Refused
from smlearn_base.home import data_home
from smlearn_base.words import Words
from smlearn_site.boot import boot
from smlearn_site.cli.common import folder_option, json_option, say, say_json

LEVELS = {"ok": Words("ok   "), "warn": Words("warn "), "fail": Words("fail ")}


@click.command()
@json_option
@folder_option
def doctor(folder: Path, as_json: bool) -> None:
    """Probe the chain from hook to rule file. Exits with 1 when a link in it is broken."""
    home, root = data_home(), find_root(str(folder))
    probes = _database_probes(Path(root)) if root and not is_workstation(root) else []
    probes += folder_probes(folder, home)
    if root:
        probes += agent_probes(Path(root), home)
    if as_json:
        say_json([{"level": probe.level, "text": probe.words.en} for probe in probes])
    else:
        language = read_marker(root).get("language", "en") if root else "en"
        for probe in probes:
            say(f"{LEVELS[probe.level].in_language(language)} {probe.words.in_language(language)}")
    if any(probe.level == "fail" for probe in probes):
        raise click.exceptions.Exit(1)


def _database_probes(root: Path) -> list[Probe]:
    from django.db import DatabaseError

    try:
        boot()
        from learning.services.running.doctor import database_probes

        return database_probes(root)
    except DatabaseError as error:
        return [
            Probe(
                "fail",
                Words("the database cannot be used: {error}. Hooks keep spooling, so nothing is lost", error=error),
            )
        ]
    except (Refused, OSError) as error:
        return [failure(error)]
