from pathlib import Path

import click

from learning.workspace.marker import find_root
from smlearn_base.words import Words
from smlearn_site.cli.common import folder_option, json_option, say, say_json, warn


@click.command()
@click.option(
    "--unlink", is_flag=True, help="Leave the server: take its rules out of this folder and forget the token."
)
@json_option
@folder_option
def sync(folder: Path, unlink: bool, as_json: bool) -> None:
    """Send this folder's redacted messages, events and signals to the team's server, and write its rules here.

    Hooks run it for you. While the server cannot be reached, the last rules stay and what is to be sent waits.
    """
    from smlearn_site.team import workstation

    root = Path(find_root(str(folder)) or folder)
    if unlink:
        workstation.unlink(root)
        say(
            Words(
                "Unlinked {root}. Revoke its token on the server; `smlearn init` makes it learn by itself.", root=root
            )
        )
        return
    synced = workstation.sync(root)
    for words in synced.told[: workstation.MOST_TOLD]:
        warn(words)
    briefing = synced.briefing
    if as_json:
        say_json({"sent": synced.sent, **briefing.model_dump(include={"workspace", "name", "person", "role", "rules"})})
        return
    say(
        Words(
            "Synced with {name} as {person}. Sent: {sent}. Rules in force: {count}.",
            name=briefing.name,
            person=briefing.person,
            sent=synced.sent,
            count=len(briefing.rules),
        )
    )
    if briefing.role == "viewer":
        warn(Words("A viewer is given the team's rules, and sends nothing."))
