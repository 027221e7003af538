"""Reading the past: import and replay."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from smlearn_base.errors import Refused
from smlearn_base.words import Words
from smlearn_site.cli.common import (
    encoding_option,
    in_workspace,
    json_option,
    printable,
    say,
    say_json,
    say_table,
    warn,
)

if TYPE_CHECKING:
    from learning.capture.messages import TypedMessage
    from learning.guards.actions import Action
    from learning.models import Workspace
    from learning.selectors.backlog import Cost

# A workspace's state is JSON too, so a .json file is read only when it is named.
HISTORY_SUFFIXES = (".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".zst")

paths_argument = click.argument("paths", nargs=-1, metavar="PATH...", type=click.Path(exists=True, path_type=Path))
find_option = click.option("--find", is_flag=True, help="Also read the agents' own transcripts of this workspace.")


@dataclass
class History:
    events: list[dict[str, Any]] = field(default_factory=list)
    bad: dict[str, list[Any]] = field(default_factory=dict)
    transcripts: list[Path] = field(default_factory=list)

    def messages_and_actions(self, *, with_actions: bool) -> tuple[list["TypedMessage"], list["Action"]]:
        from learning.capture.transcripts import Transcript, with_side_transcripts

        messages, actions = list["TypedMessage"](), list["Action"]()
        for path in with_side_transcripts(self.transcripts):
            transcript = Transcript(path, with_actions=with_actions)
            messages += transcript.messages(warn)
            actions += transcript.actions
        return messages, actions

    def store_bad_lines(self, workspace: "Workspace") -> None:
        from learning.services.storing.events import bad_lines_store

        for source, rows in self.bad.items():
            bad_lines_store(workspace, source, rows)


def history_in(workspace: "Workspace", paths: tuple[Path, ...], find: bool, encoding: str) -> History:
    """Every table is read before any is stored, so that a refused file changes nothing."""
    from learning.capture.finding import find_transcripts
    from learning.capture.transcripts import is_transcript

    if not paths and not find:
        raise click.UsageError(printable(Words("name a file or a folder, or give --find")))
    history = History()
    if find and workspace.path:
        found = find_transcripts(workspace.path)
        history.transcripts += found.paths
        warn(found.words)
    for path in paths:
        files = [path] if not path.is_dir() else sorted(_history_files(path))
        if not files:
            raise Refused("{path} holds no ledger, table or transcript", path=path)
        for file in files:
            try:
                if is_transcript(file):
                    history.transcripts.append(file)
                else:
                    _read_events(file, workspace, history, encoding)
            except Refused as refusal:
                if not path.is_dir():
                    raise
                warn(Words("Skipped {file}: {refusal}", file=file, refusal=refusal))
    return history


def _history_files(folder: Path) -> Iterator[Path]:
    return (path for path in folder.rglob("*") if path.suffix.lower() in HISTORY_SUFFIXES and path.is_file())


def _read_events(path: Path, workspace: "Workspace", history: History, encoding: str) -> None:
    from learning.services.files.ledger import bad_row_words, shortened
    from learning.workspace.ledger import read_event_file

    read = read_event_file(path, workspace.profile, encoding=encoding)
    for warning in shortened([bad_row_words(path.name, row) for row in read.bad]):
        warn(warning)
    if not read.events:
        warn(Words("{name}: 0 events and 0 messages in {count} lines", name=path.name, count=len(read.bad)))
    history.events += read.events
    history.bad.setdefault(path.name, []).extend(read.bad)


def _announce(cost: "Cost") -> None:
    from learning.selectors.settings import judge_state

    if cost.calls and judge_state().configured:
        warn(cost.words)


@click.command("import")
@paths_argument
@find_option
@encoding_option
@json_option
@in_workspace
def import_(workspace: "Workspace", paths: tuple[Path, ...], find: bool, encoding: str, as_json: bool) -> None:
    """Read ledgers, event tables and transcripts into this workspace. Runs no round."""
    from learning.selectors.backlog import backlog_cost
    from learning.services.files.ledger import renamed_words, shortened
    from learning.services.files.transcripts import transcripts_import
    from learning.services.storing.events import events_store

    history = history_in(workspace, paths, find, encoding)
    stored = events_store(workspace, history.events, historical=True)
    history.store_bad_lines(workspace)
    messages = transcripts_import(workspace, history.transcripts, warn) if history.transcripts else 0
    for warning in shortened([renamed_words(old, new) for old, new in stored.renamed]):
        warn(warning)
    bad = sum(map(len, history.bad.values()))
    _announce(backlog_cost(workspace))
    if as_json:
        say_json({"events": stored.added, "repeated": stored.repeated, "bad_lines": bad, "messages": messages})
    else:
        say(
            Words(
                "New events: {added}. Known already: {repeated}. Bad lines: {bad}. Messages: {messages}.",
                added=stored.added,
                repeated=stored.repeated,
                bad=bad,
                messages=messages,
            )
        )


@click.command()
@paths_argument
@find_option
@click.option("--dry-run", is_flag=True, help="Show what it would teach, and keep nothing but the judge's answers.")
@encoding_option
@json_option
@in_workspace
def replay(
    workspace: "Workspace", paths: tuple[Path, ...], find: bool, dry_run: bool, encoding: str, as_json: bool
) -> None:
    """Feed history in time order, with rounds as they fall due, and report what was learned when."""
    from rich.console import Console
    from rich.progress import Progress

    from learning.selectors.actions import keeps_actions
    from learning.selectors.settings import judge_state
    from learning.services.running import replay as backtest
    from learning.services.running.estimates import guards_estimate, history_estimate

    history = history_in(workspace, paths, find, encoding)
    messages, actions = history.messages_and_actions(with_actions=keeps_actions(workspace) and not dry_run)
    if not dry_run:
        history.store_bad_lines(workspace)
    if judge_state().configured:
        cost = history_estimate(workspace, messages, events=len(history.events), replaying=True)
        warn(
            Words(
                "This takes the judge {cost}.",
                cost=(cost + guards_estimate(workspace) if actions and workspace.profile.escalates else cost).words(),
            )
        )
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Replaying", total=None)
        outcome = backtest.replay(
            workspace,
            history.events,
            messages,
            dry_run=dry_run,
            actions=actions,
            on_progress=lambda done, total: progress.update(bar, completed=done, total=total),
        )
    if outcome["judge_error"]:
        warn(
            Words("The judge failed, and its questions stay pending: {judge_error}", judge_error=outcome["judge_error"])
        )
    if as_json:
        say_json(outcome)
    else:
        _report(outcome, dry_run)


def _report(outcome: dict[str, Any], dry_run: bool) -> None:
    rows = [(rule["id"], rule["saved"], rule["text"]) for rule in outcome["learned"]]
    say_table(("Learned (the id is its day)", "Later repeats", "Rule"), rows, empty="No rule was learned.")
    if outcome["proposals"]:
        say()
        asked = [(row["id"], row["kind"], len(row["events"]), row["text"]) for row in outcome["proposals"]]
        say_table(("For you to decide", "Kind", "Events", "Rule"), asked, empty="")
    saved = sum(rule["saved"] for rule in outcome["learned"])
    say(
        Words(
            "\nRepeats that these rules might have saved: {saved}. Vetoed or blocked: {count}. Groups "
            "watched: {watched}.",
            saved=saved,
            count=len(outcome["vetoes"]),
            watched=len(outcome["watch"]),
        )
    )
    if outcome["unjudged"]:
        say(
            Words(
                "{unjudged} messages await a judge. `smlearn config set judge.preset claude` sets one up.",
                unjudged=outcome["unjudged"],
            )
        )
    if dry_run:
        say(Words("This was a dry run: no event or rule was kept."))
