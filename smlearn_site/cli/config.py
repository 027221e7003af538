"""Settings. The judge's are the user's and need no workspace."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from smlearn_base.errors import Refused
from smlearn_base.words import Words
from smlearn_site.boot import boot
from smlearn_site.cli.common import folder_option, json_option, say, say_json, say_table, speak, warn

if TYPE_CHECKING:
    from learning.models import Workspace


def _workspace(folder: Path, key: str = "") -> "Workspace | None":
    boot()
    from learning.selectors.settings import WORKSPACE_SETTINGS
    from learning.services.running.workspaces import workspace_find

    try:
        return workspace_find(folder)
    except Refused:
        if key in WORKSPACE_SETTINGS:
            raise
        return None


@click.group(invoke_without_command=True)
@json_option
@folder_option
def config(folder: Path, as_json: bool) -> None:
    """Show and change settings. Without a subcommand, list them all."""
    context = click.get_current_context()
    context.meta["workspace"] = str(folder)
    if context.invoked_subcommand:
        return
    workspace = _workspace(folder)
    from learning.selectors.settings import SETTINGS, setting_get

    values = {key: setting_get(key, ws=workspace) for key in SETTINGS}
    if as_json:
        say_json({key: value or None for key, value in values.items()})
    else:
        say_table(
            ("Setting", "Value", "Meaning"), [(key, values[key] or "-", SETTINGS[key]) for key in SETTINGS], empty=""
        )


@config.command()
@click.argument("key")
@folder_option
def get(folder: Path, key: str) -> None:
    """Print one setting."""
    workspace = _workspace(folder, key)
    from learning.selectors.settings import setting_get

    say(setting_get(key, ws=workspace))


@config.command("set")
@click.argument("key")
@click.argument("value")
@folder_option
def set_(folder: Path, key: str, value: str) -> None:
    """Change a setting. Naming one kind of judge unsets the others."""
    _store(folder, key, value)


@config.command()
@click.argument("key")
@folder_option
def unset(folder: Path, key: str) -> None:
    """Remove a setting."""
    _store(folder, key, "")


def _store(folder: Path, key: str, value: str) -> None:
    workspace = _workspace(folder, key)
    if workspace:
        speak(workspace.profile.language)
    from learning.selectors.settings import setting_get
    from learning.services.deciding.settings import judge_warnings, setting_set

    with judge_warnings() as warnings:
        setting_set(key, value, ws=workspace)
    for warning in warnings if key.startswith("judge.") else ():
        warn(warning)
    say(f"{key} = {value}" if value.strip() else Words("{key} is unset", key=key))
    if value.strip() and key in ("judge.preset", "judge.url") and (model := setting_get("judge.model")):
        warn(Words("It will be asked for the model {model}; judge.model changes that.", model=model))
