"""What `connect` offers a person at a terminal. Nothing is read, sent or paid for without a yes."""

from pathlib import Path

import click

from learning.agents.adapters import AGENTS
from smlearn_base.words import Words
from smlearn_site.cli.common import printable, say


def make_offers(root: Path, agent: str) -> None:
    if preset := AGENTS[agent].judge():
        _offer_judge(preset.key, preset.command, preset.provider)
    if AGENTS[agent].transcripts:
        _offer_history(root)


def _offer_history(root: Path) -> None:
    from learning.capture.finding import find_transcripts
    from smlearn_site.cli import cli

    if not (found := find_transcripts(root).paths):
        return
    say(
        Words(
            "\nThis folder has past conversations ({count}). Reading them stores what you typed and what the "
            "agent ran and edited, redacted, on this machine for 90 days. It is sent nowhere, except to a "
            "judge that you set up.",
            count=len(found),
        )
    )
    if click.confirm(
        printable(Words("Read them now, and see which of your instructions the agent broke?")), default=False
    ):
        cli.main(["--workspace", str(root), "guard", "report", "--find"], prog_name="smlearn", standalone_mode=False)


def _offer_judge(preset: str, command: str, provider: str) -> None:
    from learning.selectors.settings import judge_state
    from learning.services.deciding.settings import setting_set

    if judge_state().configured:
        return
    say(
        Words(
            "\nWithout a judge, SM Learn finds only near-repeats and makes suggestions. With `{command}` as "
            "the judge, in all your workspaces, it sends {provider} your redacted messages, the ends of the "
            "agent's replies, a digest of its commands and edits, your rules and your instruction files. The calls "
            "count against your plan or are billed to your key: a few for each round, more for past "
            "conversations, and at most 50 automatic ones a day. `smlearn status` shows the total.",
            command=command,
            provider=provider,
        )
    )
    if click.confirm(printable(Words("Use `{command}` as the judge?", command=command)), default=False):
        setting_set("judge.preset", preset)
        say(Words('Done. `smlearn config set judge.preset ""` undoes it.'))
