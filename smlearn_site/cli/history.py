"""Reading the past: import and replay."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from learning.errors import Refused
from smlearn_site.cli.common import encoding_option, in_workspace, json_option, say, say_json, say_table, warn

if TYPE_CHECKING:
    from learning.capture.messages import TypedMessage
    from learning.models import Workspace

# A workspace's state is JSON too, so a .json file is read only when it is named.
HISTORY_SUFFIXES = (".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".zst")

paths_argument = click.argument("paths", nargs=-1, metavar="PATH...", type=click.Path(exists=True, path_type=Path))
find_option = click.option("--find", is_flag=True, help="Also read this workspace's Claude Code and Codex transcripts.")


@dataclass
class History:
    events: list[dict[str, Any]] = field(default_factory=list)
    bad: dict[str, list[Any]] = field(default_factory=dict)
    transcripts: list[Path] = field(default_factory=list)

    def messages(self) -> Iterator["TypedMessage"]:
        from learning.capture.transcripts import read_transcript

        for path in self.transcripts:
            yield from read_transcript(path, warn)

    def store_bad_lines(self, workspace: "Workspace") -> None:
        from learning.services.storing.events import bad_lines_store

        for source, rows in self.bad.items():
            bad_lines_store(workspace, source, rows)


def _read(workspace: "Workspace", paths: tuple[Path, ...], find: bool, encoding: str) -> History:
    """Every table is read before any is stored, so that a refused file changes nothing."""
    from learning.capture.transcripts import find_transcripts, is_transcript

    if not paths and not find:
        raise click.UsageError("name a file or a folder, or give --find")
    history = History(transcripts=find_transcripts(workspace.path) if find and workspace.path else [])
    if find and not history.transcripts:
        warn("Found no transcript of this workspace.")
    for path in paths:
        files = [path] if not path.is_dir() else sorted(_history_files(path))
        if not files:
            raise Refused(f"{path} holds no ledger, table or transcript")
        for file in files:
            try:
                if is_transcript(file):
                    history.transcripts.append(file)
                else:
                    _read_events(file, workspace, history, encoding)
            except Refused as refusal:
                if not path.is_dir():
                    raise
                warn(f"Skipped {file}: {refusal}")
    return history


def _history_files(folder: Path) -> Iterator[Path]:
    return (path for path in folder.rglob("*") if path.suffix.lower() in HISTORY_SUFFIXES and path.is_file())


def _read_events(path: Path, workspace: "Workspace", history: History, encoding: str) -> None:
    from learning.services.reading.ledger import bad_row_words, shortened
    from learning.workspace.ledger import read_event_file

    read = read_event_file(path, workspace.profile, encoding=encoding)
    for warning in shortened([bad_row_words(path.name, row) for row in read.bad]):
        warn(warning)
    if not read.events:
        warn(f"{path.name}: 0 events and 0 messages in {len(read.bad)} lines")
    history.events += read.events
    history.bad.setdefault(path.name, []).extend(read.bad)


def _announce_calls(calls: int) -> None:
    from learning.selectors.settings import judge_state

    if calls and (judge := judge_state()).configured:
        warn(f"The judge ({judge.name}) needs calls for this: about {calls}, and one or two for each repeated demand.")


@click.command("import")
@paths_argument
@find_option
@encoding_option
@json_option
@in_workspace
def import_(workspace: "Workspace", paths: tuple[Path, ...], find: bool, encoding: str, as_json: bool) -> None:
    """Read ledgers, event tables and transcripts into this workspace. Runs no round."""
    from learning.selectors.backlog import calls_needed
    from learning.services.reading.ledger import renamed_words, shortened
    from learning.services.storing.events import events_store
    from learning.services.storing.messages import messages_store

    history = _read(workspace, paths, find, encoding)
    stored = events_store(workspace, history.events, historical=True)
    history.store_bad_lines(workspace)
    messages = messages_store(workspace, history.messages(), historical=True) if history.transcripts else 0
    for warning in shortened([renamed_words(old, new) for old, new in stored.renamed]):
        warn(warning)
    bad = sum(map(len, history.bad.values()))
    _announce_calls(calls_needed(workspace))
    if as_json:
        say_json({"events": stored.added, "repeated": stored.repeated, "bad_lines": bad, "messages": messages})
    else:
        say(f"New events: {stored.added}. Known already: {stored.repeated}. Bad lines: {bad}. Messages: {messages}.")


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

    from learning.selectors.backlog import calls_for
    from learning.services.running import replay as backtest

    history = _read(workspace, paths, find, encoding)
    messages = list(history.messages())
    if not dry_run:
        history.store_bad_lines(workspace)
    sessions = len({event["session"] for event in history.events} | {message.session for message in messages})
    rounds = sessions // workspace.profile.thresholds.due_sessions
    at_once = calls_for(events=len(history.events), messages=len(messages))
    scans = rounds // workspace.profile.thresholds.scan_every
    _announce_calls(max(at_once, rounds * (2 if messages else 1)) + scans)
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Replaying", total=None)
        outcome = backtest.replay(
            workspace,
            history.events,
            messages,
            dry_run=dry_run,
            on_progress=lambda done, total: progress.update(bar, completed=done, total=total),
        )
    if outcome["judge_error"]:
        warn(f"The judge failed, and its questions stay pending: {outcome['judge_error']}")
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
        f"\nRepeats that these rules might have saved: {saved}. "
        f"Vetoed or blocked: {len(outcome['vetoes'])}. Groups watched: {len(outcome['watch'])}."
    )
    if dry_run:
        say("This was a dry run: no event or rule was kept.")
