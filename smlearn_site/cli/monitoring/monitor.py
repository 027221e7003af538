import sys
from pathlib import Path
from typing import Any

import click

from monitor.errors import BadInput
from monitor.policy import State
from monitor.values import parse_json
from smlearn_base.errors import Refused
from smlearn_base.words import Words
from smlearn_site.boot import boot
from smlearn_site.cli.common import folder_option, json_option, say, say_json, say_table, warn
from smlearn_site.cli.monitoring.monitor_options import ROW_NUMBER, bin_options, brief_bad_input
from smlearn_site.team.shared_monitor import decision_for, outcome_for, require_local_log

MOST_STDIN_BYTES = 50_000_000
CHANGES_SHOWN = 50


@click.group(invoke_without_command=True, no_args_is_help=True)
@click.option("--json", "state", metavar="STATE", help="Decide on this JSON object (- for stdin), and log it.")
@click.option(
    "--learner",
    "patterns_folder",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Count the decision in this folder's learned_patterns.json.",
)
@click.option("--outcome", metavar="ID", help="Report how a decision turned out, with --correct or --wrong.")
@click.option("--correct/--wrong", default=None, help="The outcome.")
@click.option("--calibrate", "pairs", metavar="PAIRS", help="Measure [[confidence, correct], ...] (- for stdin).")
@bin_options
@click.option("--selftest", is_flag=True, help="Check every branch of the decision table.")
@folder_option
@brief_bad_input()
def monitor(
    state: str | None,
    patterns_folder: Path | None,
    outcome: str | None,
    correct: bool | None,
    pairs: str | None,
    selftest: bool,
    folder: Path,
    **binned: Any,
) -> None:
    """Decide whether to proceed, take care or ask for help.

    STATE holds confidence, uncertainty, novelty, scope_match and necessity, each from 0 to 1, and may hold domain
    and requested. No workspace is needed.
    """
    subcommand = click.get_current_context().invoked_subcommand
    if sum(choice is not None for choice in (state, outcome, pairs, selftest or None, subcommand)) != 1:
        raise Refused("give one of --json, --outcome, --calibrate, --selftest or a command")
    if (outcome is None) != (correct is None):
        raise Refused("--outcome ID goes with --correct or --wrong")
    if subcommand:
        require_local_log(folder)
    elif state is not None:
        _decide(_json_of(state), patterns_folder, folder)
    elif outcome is not None:
        _report(outcome.strip(), folder, correct=bool(correct))
    elif pairs is not None:
        _calibrate(_json_of(pairs), binned)
    elif selftest:
        _selftest()


def _json_of(argument: str) -> Any:
    if argument != "-":
        return parse_json(argument)
    content = sys.stdin.buffer.read(MOST_STDIN_BYTES + 1)
    if len(content) > MOST_STDIN_BYTES:
        raise BadInput(Words("it is larger than {most} MB", most=MOST_STDIN_BYTES // 1_000_000))
    return parse_json(content)


def _decide(state: Any, patterns_folder: Path | None, here: Path) -> None:
    State.parse(state)  # a bad state need not wait for the database
    boot()
    from monitor.patterns import folder_in_use
    from monitor.services import decision_log

    decision = decision_for(
        here, state, lambda: decision_log(state, actor="agent", patterns_folder=patterns_folder or folder_in_use(here))
    )
    if "warning" in decision:
        warn(decision["warning"])
    say_json(decision)


def _report(decision_id: str, here: Path, *, correct: bool) -> None:
    boot()
    from monitor.services import outcome_report

    outcome_for(here, decision_id, correct, lambda: outcome_report(decision_id, correct=correct, scope=""))
    say(
        Words("{id} is recorded as correct.", id=decision_id)
        if correct
        else Words("{id} is recorded as wrong.", id=decision_id)
    )


def _calibrate(pairs: object, binned: dict[str, Any]) -> None:
    from monitor.report import summarise
    from monitor.tally import Tally
    from smlearn_site.cli.monitoring.calibration import say_summary

    if not isinstance(pairs, list):
        raise Refused("PAIRS is a JSON list, such as [[0.9, true], [0.6, false]]")
    summary = summarise(Tally.of_pairs(pairs), **binned)
    say(f"calibration_error(ECE) = {round(summary.ece, 10)}")
    say_summary(summary)


def _selftest() -> None:
    from monitor.selftest import run_checks

    checks = list(run_checks())
    for check in checks:
        say(
            f"PASS {check.name}: {check.found}"
            if check.passed
            else f"FAIL {check.name}: {check.found}, not {check.expected}"
        )
    if failed := sum(not check.passed for check in checks):
        raise Refused("{failed} of {count} checks failed", failed=failed, count=len(checks))
    say(Words("All {count} checks passed.", count=len(checks)))


@monitor.command()
@json_option
def thresholds(as_json: bool) -> None:
    """Show each domain's thresholds, and their latest changes."""
    boot()
    from monitor.models import Domain, ThresholdChange

    domains = [
        {
            "domain": domain.name,
            "outcomes": domain.outcomes,
            "help_threshold": domain.help_threshold,
            "budget": domain.budget if domain.certifying else None,
            "certified_threshold": domain.threshold_in_force,
        }
        for domain in Domain.objects.filter(scope="", inferred=False).order_by("name")
    ]
    changes = [
        {
            "id": change.pk,
            "at": change.at.astimezone().isoformat(timespec="seconds"),
            "domain": change.domain.name,
            **{name: getattr(change, name) for name in ("kind", "before", "after", "undone", "actor")},
        }
        for change in ThresholdChange.objects.filter(domain__scope="")
        .select_related("domain")
        .order_by("-pk")[:CHANGES_SHOWN]
    ]
    if as_json:
        say_json({"domains": domains, "changes": changes})
        return
    _say_records(domains, empty="No decision is logged yet.")
    say()
    _say_records(changes, empty="No threshold has changed.")


def _say_records(records: list[dict[str, Any]], *, empty: str) -> None:
    rows = [["" if value is None else value for value in record.values()] for record in records]
    say_table([name.replace("_", " ") for name in records[0]] if records else [], rows, empty=empty)


@monitor.command()
@click.argument("change", type=ROW_NUMBER)
@brief_bad_input()
def undo(change: int) -> None:
    """Take back a lowering, by its id in `thresholds`."""
    boot()
    from monitor.services import tuning_undo

    domain = tuning_undo(change, actor="person")
    say(
        Words(
            "In {name}, help is asked for from uncertainty {help_threshold}.",
            name=domain.name,
            help_threshold=domain.help_threshold,
        )
    )


@monitor.command()
@click.argument("domain")
@click.option("--budget", type=float, help="The share of errors that you accept, such as 0.1.")
@click.option("--off", is_flag=True, help="Stop applying a certified threshold.")
@brief_bad_input()
def certify(domain: str, budget: float | None, off: bool) -> None:
    """Have a domain's outcomes set the confidence below which help is asked for."""
    if off == (budget is not None):
        raise Refused("give either --budget or --off")
    boot()
    from monitor.selectors.outcomes import certificate_of
    from monitor.services import certification_start, certification_stop

    if budget is None:
        changed = certification_stop(domain, actor="person")
    else:
        changed = certification_start(domain, budget=budget, actor="person")
    certificate = certificate_of(changed)
    say(
        certificate.promise
        if certificate
        else Words("No certified threshold applies in {domain}.", domain=changed.name)
    )
