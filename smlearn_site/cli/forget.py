"""`smlearn forget`."""

from typing import TYPE_CHECKING

import click

from smlearn_base.errors import Refused
from smlearn_base.words import Words
from smlearn_site.cli.common import in_workspace, printable, say, warn

if TYPE_CHECKING:
    from learning.models import Workspace


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--all", "everything", is_flag=True, help="Erase every event and message of this workspace.")
@click.option("--yes", is_flag=True, help="Do not ask before erasing everything.")
@in_workspace
def forget(workspace: "Workspace", ids: tuple[str, ...], everything: bool, yes: bool) -> None:
    """Erase the stored text of events, messages or rules, or of the whole workspace. It cannot be undone.

    The ids are those that `smlearn events`, `messages` and `rules` list. A rule is revoked, and goes with every
    wording that it had and the events behind it.
    """
    from rich.console import Console
    from rich.progress import Progress

    from learning.selectors.personal import personal_rules_named
    from learning.selectors.wordings import rules_in_their_words
    from learning.services.forgetting.forget import forget as words_forget

    if bool(ids) == everything:
        raise click.UsageError(printable(Words("give the ids of events or messages, or --all for the whole workspace")))
    events = list(workspace.events.filter(key__in=ids))
    messages = list(workspace.messages.filter(key__in=ids))
    rules = list((workspace.rules.all() | personal_rules_named(workspace)).filter(code__in=ids))
    known = {each.key for each in events} | {each.key for each in messages} | {rule.code for rule in rules}
    if unknown := [key for key in ids if key not in known]:
        raise Refused(
            "there is no event, message or rule {unknown} in this workspace; nothing was erased", unknown=unknown[0]
        )
    if everything and not yes:
        for rule in rules_in_their_words(workspace):
            warn(Words("This revokes {code}, which is your own sentence: {text}", code=rule.code, text=rule.text))
        question = Words(
            "Erase all that was said in {name}, with its reports, mentor imports and file backups? "
            "(--yes skips this question)",
            name=workspace.name,
        )
        click.confirm(printable(question), abort=True, err=True)

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task(printable(Words("Erasing, and searching for what is left")), total=None)
        notes = words_forget(
            workspace,
            events=events,
            messages=messages,
            rules=rules,
            everything=everything,
            actor="person",
            on_progress=lambda done, total: progress.update(bar, completed=done, total=total),
        )
    say(Words("Erased the text of {what}.", what=workspace.name if everything else Words.listed(ids)))
    for note in notes:
        warn(note)
