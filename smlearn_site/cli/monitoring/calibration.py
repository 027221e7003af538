from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from monitor import report
from monitor.cells import SCALES
from monitor.certification import certify
from monitor.outcome_files import MOST_IMPORTED_ROWS, MOST_ROWS, Outcome, read_outcomes
from monitor.report import Counted, Summary
from monitor.values import DEFAULT_DOMAIN, domain_key, domain_name
from smlearn_base.errors import Refused
from smlearn_base.words import Words
from smlearn_site.boot import boot
from smlearn_site.cli.common import folder_option, json_option, say, say_json, say_table, warn
from smlearn_site.cli.monitoring.monitor_options import bin_options, brief_bad_input
from smlearn_site.team.shared_monitor import require_local_log

MOST_DOMAINS_MEASURED = 500


@click.command()
@click.argument("file", required=False)
@click.option("--domain", help="Measure this domain only. Rows of FILE that name no domain belong to it.")
@click.option("--scale", type=click.Choice(SCALES), default=1, help="The confidence that stands for certainty.")
@bin_options
@click.option("--budget", type=float, help="Also show the threshold that this error budget would certify.")
@click.option("--import", "store", is_flag=True, help="Also store all of FILE's outcomes, for decisions to use.")
@json_option
@folder_option
@brief_bad_input()
def calibration(
    file: str | None,
    domain: str | None,
    scale: int,
    budget: float | None,
    store: bool,
    as_json: bool,
    folder: Path,
    **binned: Any,
) -> None:
    """Measure how far stated confidence can be trusted.

    FILE is CSV, TSV, JSON or JSON Lines (- for stdin) with confidence and correct, and optionally domain and date.
    Without FILE, the logged outcomes are measured.
    """
    domain = domain and domain_name(domain)
    if file is None or store:
        require_local_log(folder)
    if file is not None:
        outcomes = _read(file, scale=scale, domain=domain or DEFAULT_DOMAIN, store=store)
        rows = [
            Counted(one.domain, one.at.date() if one.at else None, one.confidence, 1, one.correct)
            for one in outcomes
            if not domain or domain_key(one.domain) == domain_key(domain)
        ]
    elif store:
        raise Refused("--import needs a FILE")
    else:
        rows = _logged(domain or "")
    if not rows:
        raise (
            Refused("there are no outcomes in {domain}", domain=domain)
            if domain
            else Refused("no outcome is logged yet")
        )

    tally, domains = report.overall(rows), report.by_domain(rows)
    if len(domains) > MOST_DOMAINS_MEASURED:
        raise Refused(
            "there are over {most_domains_measured} domains; choose one with --domain",
            most_domains_measured=MOST_DOMAINS_MEASURED,
        )
    summary = report.summarise(tally, **binned)
    groups = {"by_domain": domains, "over_time": {str(day): part for day, part in report.by_period(rows).items()}}
    parts = {
        title: {name: report.summarise(part, **binned) for name, part in group.items()}
        for title, group in groups.items()
    }
    certificate = None if budget is None else certify(tally, budget)
    if store and file is not None:
        _store(outcomes, file)

    if as_json:
        say_json(
            summary.as_json()
            | {title: {name: part.as_json() for name, part in group.items()} for title, group in parts.items()}
            | {"certificate": certificate and asdict(certificate) | {"promise": str(certificate.promise)}}
        )
        return
    say(f"ECE          {summary.ece:.4f}")
    say_summary(summary)
    _say_parts("domain", parts["by_domain"])
    _say_parts("from", parts["over_time"])
    if certificate:
        say(f"\n{certificate.promise}")


def _read(path: str, *, scale: int, domain: str, store: bool) -> list[Outcome]:
    most_rows = MOST_IMPORTED_ROWS if store else MOST_ROWS
    with brief_bad_input(path), click.open_file(path, "rb") as file:
        return read_outcomes(file, name=path, scale=scale, domain=domain, most_rows=most_rows)


def _logged(domain: str) -> list[Counted]:
    boot()
    from monitor.selectors.activity import decisions_in, outcomes_counted

    return outcomes_counted(decisions_in("", domain))


def _store(outcomes: list[Outcome], path: str) -> None:
    boot()
    from monitor.services import outcomes_import

    imported = outcomes_import(outcomes, name=click.format_filename(path, shorten=True), actor="person")
    known = len(outcomes) - imported.rows
    earlier = [Words("Earlier files held the other {count}.", count=known)] if known else []
    warn(Words.joined([Words("Imported {count} outcomes.", count=imported.rows), *earlier]))


def say_summary(summary: Summary) -> None:
    floor = summary.noise_floor
    say(
        Words(
            "noise floor  {mean:.4f} (95% of perfectly calibrated agents stay under {high:.4f})",
            mean=floor.mean,
            high=floor.high,
        )
    )
    say(f"MCE          {summary.mce:.4f}")
    say(Words("Brier score  {brier:.4f}", brier=summary.brier))
    say(f"AUROC        {summary.auroc_reason or f'{summary.auroc:.4f}'}")
    say(
        Words(
            "outcomes     {n}, accuracy {accuracy:.4f}, mean confidence {mean_confidence:.4f}",
            n=summary.n,
            accuracy=summary.accuracy,
            mean_confidence=summary.mean_confidence,
        )
    )
    if held := summary.recalibration:
        say(
            Words(
                "recalibrated ECE {ece_before:.4f} -> {ece_after:.4f} on {n} held-out outcomes",
                ece_before=held.ece_before,
                ece_after=held.ece_after,
                n=held.n,
            )
        )
    say(f"{summary.reading}\n")
    rows = [
        (
            f"{one.low:.2f}-{one.high:.2f}",
            one.n,
            f"{one.confidence:.3f}",
            f"{one.accuracy:.3f}",
            "{:.3f}-{:.3f}".format(*one.interval),
        )
        for one in summary.bins
    ]
    say_table(["bin", "n", "confidence", "accuracy", "95% interval"], rows, empty="")


def _say_parts(title: str, parts: dict[str, Summary]) -> None:
    if len(parts) < 2:
        return
    rows = []
    for name, part in parts.items():
        figures = (part.accuracy, part.ece, part.noise_floor.mean, part.mce, part.brier, part.auroc)
        rows.append([name, part.n, *("undefined" if figure is None else f"{figure:.4f}" for figure in figures)])
    say()
    say_table([title, "n", "accuracy", "ECE", "noise floor", "MCE", "Brier", "AUROC"], rows, empty="")
