"""Running a round, and reporting how a rule fared."""

from typing import TYPE_CHECKING, Any

import click

from smlearn_base.words import Words
from smlearn_site.cli.common import in_workspace, json_option, printable, say, say_json, say_words, warn

if TYPE_CHECKING:
    from learning.models import Round, Workspace


@click.command()
@click.option("--if-due", is_flag=True, help="Run only the rounds that are due, as the scheduler would.")
@json_option
@in_workspace
def learn(workspace: "Workspace", if_due: bool, as_json: bool) -> None:
    """Run one round over all new events."""
    from learning.services.running.rounds import round_run, rounds_run_due

    rounds = rounds_run_due(workspace) if if_due else [round_run(workspace, actor="person")]
    if rounds and rounds[-1].error:
        warn(Words("The judge's questions stay pending: {error}", error=rounds[-1].error))
    if workspace.render_error:
        warn(Words("The rule files could not be written: {render_error}", render_error=workspace.render_error))
    if as_json:
        say_json({"ran": len(rounds)} | (round_json(rounds[-1]) if rounds else {}))
        return
    for round_ in rounds:
        say_words(workspace, round_.summary)
    if not rounds:
        say(Words("No round is due."))


def round_json(round_: "Round") -> dict[str, Any]:
    return {
        "round": round_.number,
        "trigger": round_.trigger,
        "summary": round_.summary[round_.workspace.profile.language],
        "judge_error": round_.error or None,
        "audit": round_.audit,
    }


@click.command()
@click.argument("rule_id", metavar="ID")
@click.option("--session", required=True, help="The conversation. A rule has one signal in each.")
@click.option("--satisfied/--unsatisfied", default=None, help="Whether the output did what the rule says.")
@click.option("--recurrence", is_flag=True, help="The person had to ask again.")
@click.option("--ignored", is_flag=True, help="The person waved its result away.")
@click.option("--note", default="")
@in_workspace
def signal(workspace: "Workspace", rule_id: str, session: str, note: str, **signals: Any) -> None:
    """Report how a rule fared in a session. The next round gives any verdict."""
    from learning.selectors.lookups import rule_get
    from learning.selectors.pages.story import trial_progress
    from learning.services.storing.signals import signal_record

    if signals["satisfied"] is None and not any(signals.values()):
        raise click.UsageError(printable(Words("give --satisfied, --unsatisfied, --recurrence or --ignored")))
    rule = rule_get(workspace, rule_id)
    signal_record(rule, session=session, source="person", note=note, **signals)
    say(f"{rule.code}: {trial_progress(rule).words.in_language(workspace.profile.language)}")
