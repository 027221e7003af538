"""`smlearn instructions`: which of your own instructions work, which are ignored, and which are never loaded."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from smlearn_base.errors import Refused
from smlearn_base.words import Words
from smlearn_site.cli.common import in_workspace, json_option, printable, say, say_json, say_words, warn
from smlearn_site.cli.decide import ACTOR, require_files_written
from smlearn_site.cli.history import find_option, history_in

if TYPE_CHECKING:
    from learning.models import Workspace
    from learning.selectors.instructions.standings import Standing

EXAMPLES_SHOWN = 3
transcripts_argument = click.argument(
    "paths", nargs=-1, metavar="[PATH]...", type=click.Path(exists=True, path_type=Path)
)


@click.command()
@transcripts_argument
@find_option
@click.option("--all", "everything", is_flag=True, help="Also list those of which nothing is known.")
@click.option(
    "--fix", "code", default="", metavar="ID", help="Show the edit that mends this one, and offer to make it."
)
@click.option("--yes", "-y", is_flag=True, help="With --fix: do not ask after showing the diff.")
@json_option
@in_workspace
def instructions(
    workspace: "Workspace", paths: tuple[Path, ...], find: bool, everything: bool, code: str, yes: bool, as_json: bool
) -> None:
    """Give each of your own instructions a verdict: not-loaded, stale, ignored, works, kept or unknown.

    Git says when each was written, and the stored sessions show what the agent did before and since. Transcripts that
    you name are read as `import` does. No judge is asked.
    """
    from learning.selectors.instructions.reports import standing_json
    from learning.selectors.instructions.sessions import Audience
    from learning.selectors.instructions.standings import standings_of
    from learning.services.files.transcripts import transcripts_import
    from learning.services.running.guard_report import instructions_prepare

    if paths or find:
        transcripts_import(workspace, history_in(workspace, paths, find, "").transcripts, warn)
    instructions_prepare(workspace, warn)
    if code:
        _fix(workspace, code, ask=not yes)
        return
    audience = Audience(workspace)
    standings = [one for one in standings_of(workspace, audience) if one.written and not one.written.gone]
    if as_json:
        say_json([standing_json(one, workspace.profile.language) for one in standings])
    elif not standings:
        say(Words("No instructions were found in files such as CLAUDE.md or AGENTS.md."))
    else:
        from learning.selectors.instructions.files import file_summaries

        for file in file_summaries(audience, standings):
            say(Words("{name}: {summary}", name=file.name, summary=file.words))
        _say_verdicts(standings, everything=everything)
        if not workspace.actions.exists():
            say(Words("\nNo session has been read yet. `smlearn instructions --find` reads the past ones."))


def _say_verdicts(standings: list["Standing"], *, everything: bool) -> None:
    from learning.instructions.verdicts import VERDICTS
    from learning.selectors.instructions.standings import most_telling_first

    totals = Counter(one.verdict for one in standings)
    for verdict, group in groupby(most_telling_first(standings), lambda one: one.verdict):
        say(f"\n{printable(VERDICTS[verdict])} ({totals[verdict]})")
        listed = list(group)
        if verdict == "not-loaded" and not everything:
            _say_unloaded_files(listed)
            listed = [one for one in listed if one.has_news]
        elif verdict == "unknown" and not everything:
            listed = [one for one in listed if one.has_news]
        for one in listed:
            say_standing(one)
        if verdict == "unknown" and not everything:
            say(Words("  Unknown does not mean needless: too little could be counted. --all lists them all."))


def _say_unloaded_files(standings: list["Standing"]) -> None:
    from learning.selectors.instructions.reports import readers_named

    by_file: dict[str, list[Standing]] = {}
    for one in standings:
        by_file.setdefault(one.written.file if one.written else "", []).extend([one, *one.same])
    for file, its in by_file.items():
        agents = readers_named(its[0].missed_by)
        say(
            Words(
                "  {file}: {agents} never gets {count:instruction|instructions}.",
                file=file,
                agents=agents,
                count=len(its),
            )
        )
        say(f"    {printable(_offer(its[0]) or '')}")


def say_standing(standing: "Standing", guards: Sequence[Words] = ()) -> None:
    from learning.selectors.instructions.reports import headline_of, reason_of
    from learning.selectors.instructions.written import shown_name

    where = ", ".join(f"{shown_name(place['file'])}:{place['line']}" for place in standing.places)
    say(f"  {standing.code}  {where}".rstrip())
    for sentence in (headline_of(standing), reason_of(standing), *guards):
        say(f"    {printable(sentence)}")
    if standing.level not in ("", "observe"):
        say(Words("    Its guard is at {level}.", level=standing.level))
    if offer := _offer(standing):
        say(f"    {printable(offer)}")


def report_json(workspace: "Workspace", standing: "Standing") -> dict[str, Any]:
    from learning.guards.wording import in_plain_words
    from learning.selectors.instructions.reports import standing_json
    from learning.selectors.obedience import breaches_since, complained_of, examples_json

    breaches, language = breaches_since(standing), workspace.profile.language
    return {
        "rule": standing.code,
        **standing_json(standing, language),
        "same": [one.code for one in standing.same],
        "guards": [one.definition for one in standing.guards],
        "words": [in_plain_words(one.definition).in_language(language) for one in standing.guards],
        "complained_of": complained_of(standing.instruction, breaches),
        "examples": examples_json(breaches),
    }


def say_report(standing: "Standing", item: dict[str, Any]) -> None:
    from learning.guards.wording import in_brief
    from learning.instructions.verdicts import VERDICTS

    say(f"\n{printable(VERDICTS[standing.verdict])}")
    say_standing(standing, [in_brief(one.definition) for one in standing.guards])
    if item["complained_of"]:
        say(Words("    You complained of {count:breach|breaches} afterwards.", count=item["complained_of"]))
    say_examples(item["examples"])


def say_examples(examples: list[dict[str, str]]) -> None:
    for example in examples[:EXAMPLES_SHOWN]:
        say(f"    {example['at'][:10]}  {example['text']}")


def _offer(standing: "Standing") -> Words | None:
    from learning.services.deciding.instructions import fix_plan

    code = standing.code
    if standing.verdict in ("not-loaded", "stale"):
        try:
            fix_plan(standing)
        except Refused as refusal:
            return refusal.words
        return Words("To mend it: smlearn instructions --fix {code}", code=code)
    if standing.verdict == "ignored" and not standing.guards:
        return Words(
            "`smlearn proposals` has a sharper wording, or `smlearn guard set {code}` gives it a guard.", code=code
        )
    breaches = standing.since.breaches + standing.undated.breaches
    if breaches and standing.verdict != "works" and standing.level in ("off", "observe"):
        return Words("To enforce it: smlearn guard level {code} remind", code=code)
    return None


def _fix(workspace: "Workspace", code: str, *, ask: bool) -> None:
    from learning.selectors.guards import instruction_get
    from learning.selectors.instructions.standings import standing_of
    from learning.services.deciding.instructions import fix_apply, fix_plan

    fix = fix_plan(standing_of(instruction_get(workspace, code)))
    say(fix.diff)
    if ask:
        click.confirm(printable(Words("Write this? (--yes skips this question)")), abort=True, err=True)
    say_words(workspace, fix_apply(workspace, code, seen=fix.digest, actor=ACTOR).words)
    require_files_written(workspace)
