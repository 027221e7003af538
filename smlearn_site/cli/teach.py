import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from learning.engine.disclosure import disclosed
from smlearn_base.errors import Refused
from smlearn_base.words import Words
from smlearn_site.cli.common import (
    encoding_option,
    in_workspace,
    json_option,
    label,
    printable,
    say,
    say_json,
    say_words,
)

if TYPE_CHECKING:
    from learning.models import Proposal, Workspace


@click.command()
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--skill", default="", help="The skill that the items belong to. Default: the judge's choice, or all.")
@click.option("--yes", "-y", is_flag=True, help="Confirm every item that has no conflict.")
@click.option("--next", "carried", is_flag=True, help="Take up the items that the last import carried over.")
@click.option("--column", default="", help="The heading or letter of a table's column of questions, if it is unclear.")
@encoding_option
@json_option
@in_workspace
def teach(
    workspace: "Workspace",
    file: Path | None,
    skill: str,
    yes: bool,
    carried: bool,
    column: str,
    encoding: str,
    as_json: bool,
) -> None:
    """Import a mentor's list from FILE or stdin. Each item becomes a proposal to confirm.

    FILE is text, Markdown, CSV, Word (.docx) or Excel (.xlsx).
    """
    from learning.selectors.lists import proposal_json
    from learning.services.listening.mentor import mentor_teach

    left_out: list[Words] = []
    items, text = ([], "") if carried else _list_in(file, encoding, column, left_out)
    taught = mentor_teach(workspace, items, original=text, actor="person", skill=skill)
    plain, notes = taught.plain, [*left_out, *taught.notes]
    if not as_json:
        for proposal in taught.proposals:
            place = proposal.place_name or label(proposal.layer, "layer")
            line = f"{proposal.code} [{label(proposal.kind, 'proposal_kind')}, {place}] {proposal.text}"
            say_words(workspace, disclosed(line, proposal.findings))
        for note in notes:
            say_words(workspace, note)
    outcomes = [_decide(proposal, "adopt") for proposal in plain] if yes else []
    if as_json:
        proposals = [proposal_json(proposal) for proposal in taught.proposals]
        say_json({"proposals": proposals, "notes": [note.en for note in notes], "carried": taught.carried})
        return
    if not yes and plain and sys.stdin.isatty():
        outcomes = _confirm(plain)
    for outcome in outcomes:
        say(outcome)
    if undecided := sum(proposal.status == "open" for proposal in taught.proposals):
        say(Words("{undecided} to confirm: `smlearn decide ID adopt`, or in the dashboard.", undecided=undecided))
    if taught.carried:
        say(Words("{carried} carried over: `smlearn teach --next` takes them up.", carried=taught.carried))


def _list_in(file: Path | None, encoding: str, column: str, left_out: list[Words]) -> tuple[list[str], str]:
    from learning.workspace.mentor_list import MOST_FILE_BYTES, mentor_file
    from learning.workspace.mentor_tables import UnclearColumn

    with click.open_file(str(file or "-"), "rb") as source:
        content = source.read(MOST_FILE_BYTES + 1)
    try:
        return mentor_file(
            content, file.name if file else "stdin", encoding=encoding, column=column, tell=left_out.append
        )
    except UnclearColumn as refusal:
        raise Refused("{cause}. Name it with --column", cause=refusal.words) from refusal


def _confirm(proposals: list["Proposal"]) -> list[str]:
    how = click.prompt(
        printable(Words("Adopt these {count} rules?", count=len(proposals))),
        type=click.Choice(["all", "each", "later"]),
    )
    if how != "each":
        return [_decide(proposal, "adopt") for proposal in proposals if how == "all"]
    choices = click.Choice(["adopt", "edit", "reject", "defer"])
    outcomes = []
    for proposal in proposals:
        say(proposal.text)
        decision = click.prompt(proposal.code, type=choices, default="adopt")
        outcomes.append(
            _decide(proposal, decision, click.prompt(printable(Words("New text"))) if decision == "edit" else "")
        )
    return outcomes


def _decide(proposal: "Proposal", decision: str, text: str = "") -> str:
    from learning.services.deciding.proposals import proposal_decide

    try:
        words = proposal_decide(proposal, decision, actor="person", text=text).words
    except Refused as refusal:
        words = refusal.words
    return f"{proposal.code}: {words.in_language(proposal.workspace.profile.language)}"
