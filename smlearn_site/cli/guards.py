"""`smlearn guard`: how well instructions are obeyed, and holding the agent to them."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from learning.guards.fields import LEVELS
from smlearn_base.errors import Refused
from smlearn_base.words import Words
from smlearn_site.cli.common import folder_option, in_workspace, json_option, say, say_json, say_table, say_words, warn
from smlearn_site.cli.decide import ACTOR, id_argument, require_files_written
from smlearn_site.cli.history import find_option, history_in
from smlearn_site.cli.instructions import report_json, say_examples, say_report, transcripts_argument
from smlearn_site.cli.sharing import commits_try, share

if TYPE_CHECKING:
    from learning.models import Workspace

MOST_GUARD_BYTES = 100_000
level_choice = click.Choice(LEVELS, case_sensitive=False)


@click.group()
def guard() -> None:
    """A guard is a rule in a form that code can test against the agent's commands and edits."""


guard.add_command(share)


def _from_stdin() -> object:
    content = sys.stdin.buffer.read(MOST_GUARD_BYTES + 1)
    if len(content) > MOST_GUARD_BYTES:
        raise Refused("a guard has at most {most_guard_bytes:,} bytes", most_guard_bytes=MOST_GUARD_BYTES)
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise Refused("stdin does not hold a guard as JSON: {error}", error=error) from error


@guard.command("set")
@id_argument
@click.option("--level", type=level_choice, help="Default: the level that it has, or observe.")
@click.option("--proposed", is_flag=True, help="Take the guard that the judge has proposed, and read nothing.")
@in_workspace
def set_(workspace: "Workspace", code: str, level: str | None, proposed: bool) -> None:
    """Give a rule, or one of your instructions, the guard on stdin: one JSON object or a list. [] removes them."""
    from learning.guards.wording import in_plain_words
    from learning.selectors.guards import guards_hindered, instruction_get
    from learning.services.deciding.guards import guard_set, proposal_settle

    instruction = instruction_get(workspace, code)
    given = (
        [one.definition for one in proposal_settle(instruction, take=True, actor=ACTOR)] if proposed else _from_stdin()
    )
    guards = guard_set(instruction, given, actor=ACTOR, level=level or "")
    require_files_written(workspace)
    say(f"{instruction.code} {instruction.text}")
    for one in guards:
        say_words(workspace, in_plain_words(one.definition), prefix=f"  {one.level}: ")
    if not guards:
        say(Words("  It has no guard now."))
    for cause in guards_hindered(workspace, guards):
        warn(cause)


@guard.command()
@id_argument
@click.argument("level", type=level_choice)
@click.option("--guard", "number", type=int, help="Only this one of its guards, as `guard list` numbers them.")
@folder_option
def level(folder: Path, code: str, level: str, number: int | None) -> None:
    """Say what a breach does: off, observe (count it), remind (refuse it once), ask (put it to you) or block.

    For a guard of the project's .smlearn.toml, the level holds for you alone.
    """
    from learning.project.holding import held_guards, level_choose

    root = _workstation_around(folder)
    held = held_guards(root)[0] if root else []
    if any(one.guard.code == code.lower() for one in held):
        say(level_choose(root, held, code.lower(), level))
    else:
        _level_set(folder=str(folder), code=code, level=level, number=number)


def _workstation_around(folder: Path) -> str:
    """Its root, or nothing. A team's workstation has no records, but is held to its repository's guards."""
    from learning.workspace.marker import find_root

    root = find_root(str(folder))
    return root if root and Path(root, ".learning/team.json").exists() else ""


@in_workspace
def _level_set(workspace: "Workspace", code: str, level: str, number: int | None) -> None:
    from learning.selectors.guards import instruction_get
    from learning.selectors.instructions.project import project_guards
    from learning.services.deciding.guards import guard_level
    from learning.services.deciding.sharing import project_level_choose

    if any(one.guard.code == code.lower() for one in project_guards(workspace)[0]):
        say(project_level_choose(workspace, code.lower(), level, actor=ACTOR))
        return
    say_words(workspace, guard_level(instruction_get(workspace, code), level, actor=ACTOR, number=number))
    require_files_written(workspace)


@guard.command()
@id_argument
@click.option(
    "--false-alarm", metavar="BREACH", help="Take this breach out of the counts, and have the guard drafted again."
)
@click.option("--count-again", metavar="BREACH", help="Put a false alarm back.")
@json_option
@in_workspace
def breaches(
    workspace: "Workspace", code: str, false_alarm: str | None, count_again: str | None, as_json: bool
) -> None:
    """List every breach of a rule or an instruction, newest first."""
    from learning.selectors.guards import instruction_get
    from learning.selectors.instructions.breaches import breaches_listed, unlisted
    from learning.selectors.instructions.standings import standing_of
    from learning.services.deciding.guards import false_alarm_mark

    instruction = instruction_get(workspace, code)
    if not instruction.guards.exists():
        raise Refused("{code} has no guard; write one with `smlearn guard set {code}`", code=instruction.code)
    if marked := false_alarm or count_again:
        say(false_alarm_mark(instruction, marked, actor=ACTOR, undo=not false_alarm))
        return
    listed = breaches_listed(standing := standing_of(instruction))
    if as_json:
        say_json([one.as_json() for one in listed])
    else:
        say(f"{instruction.code} {instruction.text}")
        notes = {
            (True, True): Words("false alarm"),
            (True, False): Words("false alarm"),
            (False, False): Words("before"),
        }
        rows = [
            (
                one.id,
                f"{one.at:%Y-%m-%d}",
                one.place[0][:8],
                " ".join(map(str, one.numbers)),
                notes.get((one.false_alarm, one.counts), ""),
                one.breach.shown,
            )
            for one in listed
        ]
        headers = (Words("Breach"), Words("Date"), Words("Session"), Words("Guard"), "", Words("What the agent did"))
        say_table(headers, rows, empty=Words("No breach is stored."))
    if more := unlisted(standing, listed):
        warn(more)


@guard.command("try")
@transcripts_argument
@click.option("--commits", type=click.IntRange(1), metavar="N", help="Replay it on git's last N commits instead.")
@json_option
@folder_option
def try_(folder: Path, paths: tuple[Path, ...], commits: int | None, as_json: bool) -> None:
    """Count what the guard on stdin would have flagged, in these transcripts or else the stored actions."""
    from learning.guards.validation import valid_guards

    if commits and paths:
        raise Refused("Give transcripts or --commits, not both.")
    if commits:
        commits_try(folder, valid_guards(_from_stdin()), commits, as_json=as_json)
    else:
        _sessions_try(folder=str(folder), paths=paths, as_json=as_json)


@in_workspace
def _sessions_try(workspace: "Workspace", paths: tuple[Path, ...], as_json: bool) -> None:
    from learning.guards.backtest import backtest
    from learning.guards.validation import valid_guards
    from learning.selectors.actions import acted_sessions
    from learning.selectors.obedience import findings_json

    guards = valid_guards(_from_stdin())
    sessions = _sessions_in(workspace, paths) if paths else list(acted_sessions(workspace))
    found = findings_json([backtest(guards, sessions)])
    if as_json:
        say_json(found)
        return
    say(
        Words(
            "It flags {breaches} of {occasions} occasions, in {count} sessions.",
            breaches=found["breaches"],
            occasions=found["occasions"],
            count=len(sessions),
        )
    )
    say_examples(found["examples"])


def _sessions_in(workspace: "Workspace", paths: tuple[Path, ...]) -> list[list[Any]]:
    sessions: dict[str, dict[str, Any]] = {}
    for action in history_in(workspace, paths, False, "").messages_and_actions(with_actions=True)[1]:
        sessions.setdefault(action.session, {})[action.id] = action
    return [sorted(actions.values(), key=lambda action: action.at) for actions in sessions.values()]


@guard.command("list")
@json_option
@folder_option
def list_(folder: Path, as_json: bool) -> None:
    """List the guards, with how often each applied, was broken, and was mended after a reminder.

    The table counts the sessions that had the rule or instruction. JSON has those as `since`, beside the totals.
    """
    from learning.project.holding import held_guards

    root = _workstation_around(folder)
    held, faults = held_guards(root) if root and not as_json else ([], [])
    for fault in faults:
        warn(fault)
    if held:
        rows = [(one.guard.code, one.level, one.words) for one in held]
        say_table((Words("Rule"), Words("Level"), Words("Guard")), rows, empty="")
        warn(Words("These are from .smlearn.toml. The guards of the team's rules are on the server's pages."))
    else:
        _counts_list(folder=str(folder), as_json=as_json)


@in_workspace
def _counts_list(workspace: "Workspace", as_json: bool) -> None:
    from learning.selectors.guards import guards_idle
    from learning.selectors.instructions.project import project_guards, project_guards_json
    from learning.selectors.obedience import guards_json

    shared, faults = project_guards(workspace)
    guards = [*guards_json(workspace), *project_guards_json(workspace, shared)]
    for fault in faults:
        warn(fault)
    if as_json:
        say_json(guards)
        return
    rows = [
        [shown.get(name, "") for name in ("rule", "number", "level", "occasions", "breaches", "caught", "brief")]
        for shown in ({"brief": one["words"]} | one | one.get("since", {}) for one in guards)
    ]
    empty = "No guards yet. `smlearn guard report --find` drafts some."
    say_table(("Rule", "#", "Level", "Occasions", "Broken", "Caught", "Guard"), rows, empty=empty)
    for note in guards_idle(workspace):
        warn(note)


@guard.command()
@transcripts_argument
@find_option
@click.option("--all", "everything", is_flag=True, help="Also list the rules and instructions that have no guard.")
@json_option
@in_workspace
def report(workspace: "Workspace", paths: tuple[Path, ...], find: bool, everything: bool, as_json: bool) -> None:
    """Show how often the agent broke your rules and instructions since it has had them.

    It reads the transcripts as `import` does, and drafts guards for what has none yet. They only count, until you
    raise their level.
    """
    from learning.selectors.guards import instructions_of
    from learning.selectors.instructions.standings import most_telling_first, standings_of
    from learning.services.running.guard_report import guards_prepare

    transcripts = history_in(workspace, paths, find, "").transcripts if paths or find else []
    guards_prepare(workspace, transcripts, warn)
    standings = {one.code: one for one in standings_of(workspace) if one.guards}
    guarded = [report_json(workspace, one) for one in most_telling_first(standings.values())]
    others = [one for one in instructions_of(workspace) if one.code not in standings]
    if as_json:
        say_json(guarded + [{"rule": one.code, "text": one.text, "guards": []} for one in others if everything])
        return
    sessions = workspace.actions.values("session").distinct().count()
    say(
        Words(
            "Code can test {count} of your {total} rules and instructions. Sessions read: {sessions}.",
            count=len(standings),
            total=len(standings) + len(others),
            sessions=sessions,
        )
    )
    for item in guarded:
        say_report(standings[item["rule"]], item)
    if everything:
        say()
        say_table(("No guard", "Text"), [(one.code, one.text) for one in others], empty="")
    elif others:
        say(Words("\nWith --all it also lists those that code cannot test."))
    if not sessions:
        next_step = (
            Words("They are counted from your next session on.")
            if find or paths
            else Words("--find reads past sessions.")
        )
        say(Words("\nNo command or edit has been seen yet. {next_step}", next_step=next_step))
