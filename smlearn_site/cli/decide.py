"""The person's decisions."""

from typing import TYPE_CHECKING

import click

from smlearn_base.errors import Refused
from smlearn_base.words import Words
from smlearn_site.cli.common import in_workspace, printable, say, say_words

if TYPE_CHECKING:
    from learning.models import Workspace

ACTOR = "person"
id_argument = click.argument("code", metavar="ID")


def require_files_written(workspace: "Workspace") -> None:
    from learning.selectors.personal import render_errors

    if error := render_errors(workspace):
        raise Refused("it is recorded, but the agents' files do not match: {error}", error=error)


@click.command()
@id_argument
@click.argument("decision", type=click.Choice(["adopt", "edit", "reject", "defer"], case_sensitive=False))
@click.option("--text", default="", help="The rule's new wording, for edit.")
@in_workspace
def decide(workspace: "Workspace", code: str, decision: str, text: str) -> None:
    """Adopt a proposal, edit and adopt it, reject it (a veto), or defer it until there is new evidence."""
    from learning.selectors.lookups import proposal_get
    from learning.services.deciding.proposals import proposal_decide

    if bool(text.strip()) != (decision == "edit"):
        raise click.UsageError(printable(Words("edit needs --text, and --text goes with edit")))
    say_words(workspace, proposal_decide(proposal_get(workspace, code), decision, actor=ACTOR, text=text).words)
    require_files_written(workspace)


@click.command()
@id_argument
@click.option("--here", is_flag=True, help="For a personal rule: only in this workspace.")
@in_workspace
def revoke(workspace: "Workspace", code: str, here: bool) -> None:
    """Take a rule out of every file that agents load, and veto it."""
    from learning.selectors.lookups import rule_get
    from learning.services.deciding.personal import rule_revoke_here
    from learning.services.deciding.rules import rule_revoke

    rule = rule_get(workspace, code)
    if here and rule.workspace != workspace:
        said = rule_revoke_here(rule, workspace, actor=ACTOR)
    else:
        said = Words("{code} is revoked: {text}", code=rule.code, text=rule.text)
        rule_revoke(rule, actor=ACTOR)
    require_files_written(rule.workspace)
    say(said)
    say(Words("`smlearn restore {code}` brings it back.", code=rule.code))


@click.command()
@id_argument
@in_workspace
def restore(workspace: "Workspace", code: str) -> None:
    """Lift the veto and start a new trial, if the caps and the other rules allow."""
    from learning.selectors.lookups import rule_get
    from learning.services.deciding.personal import rule_restore_from

    say_words(workspace, rule_restore_from(rule_get(workspace, code), workspace, actor=ACTOR).words)
    require_files_written(workspace)


@click.command()
@id_argument
@click.option("--text", required=True, help="The whole rule, its conditions included.")
@in_workspace
def edit(workspace: "Workspace", code: str, text: str) -> None:
    """Reword an active rule."""
    from learning.selectors.lookups import rule_get
    from learning.services.deciding.rules import rule_edit

    rule = rule_get(workspace, code)
    rule_edit(rule, text=text, actor=ACTOR)
    require_files_written(workspace)
    say(f"{rule.code}: {rule.text}")


@click.command()
@id_argument
@click.argument("answer", type=click.Choice(["yes", "no"], case_sensitive=False))
@in_workspace
def confirm(workspace: "Workspace", code: str, answer: str) -> None:
    """Answer "are you using this?". Yes clears the low-confidence mark; no extends the trial."""
    from learning.selectors.lookups import rule_get
    from learning.services.deciding.rules import rule_confirm

    rule = rule_get(workspace, code)
    rule_confirm(rule, using=answer == "yes", actor=ACTOR)
    say(Words("{code} is {status}.", code=rule.code, status=rule.status))


@click.command()
@id_argument
@in_workspace
def rejudge(workspace: "Workspace", code: str) -> None:
    """Have something that was blocked drafted and gated again in the next round."""
    from learning.services.deciding.groups import block_lift

    veto = workspace.vetoes.filter(code__iexact=code, kind="blocked", lifted_at=None).last()
    if veto is None:
        raise Refused("{code} is not blocked in this workspace", code=code)
    block_lift(veto, actor=ACTOR)
    say(Words("The next round judges {code} afresh.", code=veto.code))


@click.group()
def group() -> None:
    """Act on watched groups, named by their id in `smlearn watch` or by their phrase."""


@group.command()
@click.argument("into")
@click.argument("others", nargs=-1, required=True)
@in_workspace
def merge(workspace: "Workspace", into: str, others: tuple[str, ...]) -> None:
    """Make OTHERS part of INTO."""
    from learning.selectors.lookups import group_get
    from learning.services.deciding.groups import groups_merge

    groups_merge(group_get(workspace, into), [group_get(workspace, other) for other in others], actor=ACTOR)
    say(Words("Merged. The next round counts them as one."))


@group.command()
@click.argument("name", metavar="GROUP")
@click.argument("events", nargs=-1, required=True)
@click.option("--phrase", default="", help="The new group's intent. Default: its earliest sentence.")
@in_workspace
def split(workspace: "Workspace", name: str, events: tuple[str, ...], phrase: str) -> None:
    """Move EVENTS out of GROUP into a group of their own."""
    from learning.selectors.lookups import group_get
    from learning.services.deciding.groups import group_split

    new = group_split(group_get(workspace, name), events, phrase=phrase, actor=ACTOR)
    say(Words("They are now G-{new}: {phrase}", new=new.pk, phrase=new.phrase))


@group.command()
@click.argument("name", metavar="GROUP")
@click.option("--text", default="", help="The rule's wording. Default: the draft.")
@in_workspace
def adopt(workspace: "Workspace", name: str, text: str) -> None:
    """Make GROUP a rule now, without waiting for more evidence."""
    from learning.selectors.lookups import group_get
    from learning.services.deciding.groups import group_adopt

    say_words(workspace, group_adopt(group_get(workspace, name), actor=ACTOR, text=text).words)
    require_files_written(workspace)


@group.command()
@click.argument("name", metavar="GROUP")
@in_workspace
def dismiss(workspace: "Workspace", name: str) -> None:
    """Veto GROUP."""
    from learning.selectors.lookups import group_get
    from learning.services.deciding.groups import group_dismiss

    group_dismiss(group_get(workspace, name), actor=ACTOR)
    say(Words("Dismissed."))
