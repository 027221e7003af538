"""What the commands share: finding the workspace, and printing."""

import functools
import json
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from smlearn_base.errors import Refused
from smlearn_base.words import Words
from smlearn_site.boot import boot

if TYPE_CHECKING:
    from learning.models import Workspace

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
encoding_option = click.option(
    "--encoding", default="", metavar="NAME", help="Of text files that are not UTF-8, such as gbk, cp1252 or utf-16."
)
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def folder_option(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give the command a `folder`: the one named by --workspace, before or after the command, or the current one."""

    @click.option("--workspace", "folder", metavar="PATH", help="Act on this workspace.")
    @functools.wraps(command)
    def with_folder(folder: str | None, **options: Any) -> Any:
        named = folder or click.get_current_context().meta.get("workspace")
        return command(folder=Path(named or ".").expanduser().resolve(), **options)

    return with_folder


def in_workspace(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give the command its `workspace`, after reading what was appended to the workspace's files."""

    @folder_option
    @functools.wraps(command)
    def with_workspace(folder: Path, **options: Any) -> Any:
        boot()
        from learning.services.running.intake import workspace_read
        from learning.services.running.workspaces import workspace_find

        workspace = workspace_find(folder)
        speak(workspace.profile.language)
        for warning in workspace_read(workspace):
            warn(warning)
        try:
            return command(workspace=workspace, **options)
        except Refused as refusal:
            raise click.ClickException(printable(refusal.words.in_language(workspace.profile.language))) from refusal

    return with_workspace


def speak(language: str) -> None:
    """From here on, the command prints `Words` in this language."""
    click.get_current_context().meta["language"] = language


def printable(text: object) -> str:
    """In the workspace's language. Users' text must not steer the terminal."""
    if isinstance(text, Words):
        context = click.get_current_context(silent=True)
        text = text.in_language(context.meta.get("language", "en") if context else "en")
    return _CONTROL_CHARACTERS.sub("", str(text))


def label(value: str, family: str) -> str:
    from learning.selectors.pages.labels import label_words

    return printable(label_words(value, family))


def say(text: object = "") -> None:
    click.echo(printable(text))


def say_words(workspace: "Workspace", words: Words | dict[str, str], *, prefix: str = "") -> None:
    """A reason in the language of the workspace's profile, with the text of each rule that it names."""
    from learning.selectors.naming import plainly

    words = words if isinstance(words, Words) else Words.from_json(words)
    say(prefix + plainly(workspace, words).in_language(workspace.profile.language))


def warn(text: object) -> None:
    click.echo(printable(text), err=True)


def say_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2, default=str))


def say_table(headers: Sequence[object], rows: Iterable[Sequence[object]], *, empty: object) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for position, header in enumerate(headers):
        table.add_column(printable(header), overflow="fold", no_wrap=position == 0)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    if table.row_count:
        console = Console()
        if not console.is_terminal:
            console.width = 1000
        with console.capture() as captured:
            console.print(table)
        click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))
    else:
        say(empty)
