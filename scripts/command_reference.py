"""Writes docs/commands.md from the commands' own help. A test fails when the page is stale."""

from collections.abc import Iterator
from pathlib import Path

import click

from smlearn_site.cli import cli

PAGE = Path(__file__).resolve().parents[1] / "docs/commands.md"
INTRODUCTION = """# Commands

Generated from `--help` by `python scripts/command_reference.py`.

A command first reads what was appended to the workspace's files, and acts on the workspace around the current folder or
on `--workspace PATH`. Data goes to stdout, progress and warnings to stderr. Bad input exits non-zero with one line that
names the cause.
"""


def sections(command: click.Command, name: str, parent: click.Context | None = None) -> Iterator[str]:
    context = click.Context(command, parent, name, terminal_width=110, **command.context_settings)
    yield f"\n## {context.command_path}\n\n```\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for child_name in command.list_commands(context):
            if (child := command.get_command(context, child_name)) and not child.hidden:
                yield from sections(child, child_name, context)


def reference() -> str:
    return INTRODUCTION + "".join(sections(cli, "smlearn"))


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
