from pathlib import Path

import click

from monitor import advice, patterns
from smlearn_base.errors import Refused
from smlearn_base.home import data_home
from smlearn_base.words import Words
from smlearn_site.cli.common import json_option, say, say_json, say_table
from smlearn_site.cli.monitoring.monitor_options import brief_bad_input


def _chosen(context: click.Context, parameter: click.Parameter, named: Path | None) -> Path:
    return named or patterns.folder_in_use(Path.cwd()) or _own_folder()


def _own_folder() -> Path:
    data_home().mkdir(mode=0o700, parents=True, exist_ok=True)
    return data_home()


def _read(folder: Path) -> patterns.Patterns:
    if not folder.is_dir():
        raise Refused("there is no folder {folder}", folder=folder)
    return patterns.read(folder)


folder_argument = click.argument(
    "folder", metavar="[DIR]", type=click.Path(path_type=Path), required=False, callback=_chosen
)


@click.group()
def learner() -> None:
    """Record operations and preferences, and reflect on them.

    DIR holds learned_patterns.json. It defaults to where decisions are counted: the current folder if it has that
    file, and otherwise your data folder.
    """


@learner.command()
@folder_argument
@click.option("--capability", default="general", show_default=True, help="What was done.")
@click.option("--fail", is_flag=True, help="It failed.")
@click.option("--error", default="", help="The kind of error. Implies --fail.")
@click.option("--note", default="", help="What happened.")
@brief_bad_input()
def record(folder: Path, capability: str, fail: bool, error: str, note: str) -> None:
    """Count one operation."""
    recorded = patterns.record(folder, capability, failed=fail, error=error, note=note)
    say(
        Words(
            "Recorded {capability}. Operations: {totalOps}, errors: {totalErrors}.",
            capability=capability,
            totalOps=recorded["totalOps"],
            totalErrors=recorded["totalErrors"],
        )
    )


@learner.command()
@folder_argument
@click.option("--key", required=True, help="What the preference is about.")
@click.option("--val", "value", required=True, help="The preference. An empty one takes it back.")
@brief_bad_input()
def prefer(folder: Path, key: str, value: str) -> None:
    """Save a preference, which comes back with later decisions in any folder."""
    patterns.prefer(folder, key, value)
    patterns.prefer(_own_folder(), key, value)
    say(Words("Saved {key} = {value}.", key=key, value=value) if value.strip() else Words("Took back {key}.", key=key))


@learner.command()
@folder_argument
@json_option
@brief_bad_input()
def insight(folder: Path, as_json: bool) -> None:
    """Show what is frequent, what fails and what is preferred."""
    found = advice.insight(_read(folder))
    if as_json:
        say_json(found)
        return
    say(Words("Operations: {operations}, errors: {errors}.\n", operations=found["operations"], errors=found["errors"]))
    used = [(one["name"], one["count"], one["fail"]) for one in found["capabilities"]]
    say_table(["capability", "count", "failed"], used, empty="Nothing is recorded.")
    say()
    errors = [(one["name"], one["count"], one.get("lastNote") or "") for one in found["error_patterns"]]
    say_table(["error", "count", "last note"], errors, empty="No error is recorded.")
    say()
    say_table(["preference", "value"], found["preferences"].items(), empty="No preference is saved.")


@learner.command()
@folder_argument
@json_option
@brief_bad_input()
def reflect(folder: Path, as_json: bool) -> None:
    """Give advice, from 10 operations or 3 errors on."""
    counts = _read(folder)
    lines = advice.reflect(counts)
    if lines:
        patterns.keep_advice(folder, lines)
    if as_json:
        say_json(lines)
    elif advice.can_reflect(counts):
        say("\n".join(lines) or Words("Nothing stands out."))
    else:
        say(
            Words(
                "Too little to reflect on: {totalOps} of {least_operations} operations, {totalErrors} of "
                "{least_errors} errors.",
                totalOps=counts["totalOps"],
                least_operations=advice.LEAST_OPERATIONS,
                totalErrors=counts["totalErrors"],
                least_errors=advice.LEAST_ERRORS,
            )
        )
