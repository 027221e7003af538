"""What `monitor`, `calibration` and `learner` share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from monitor.errors import BadInput
from smlearn_site.cli.common import printable

# SQLite cannot even compare a larger one.
ROW_NUMBER = click.IntRange(1, 2**63 - 1)


@contextmanager
def brief_bad_input(source: str = "") -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise click.ClickException(printable(f"{source}: {error}" if source else error)) from error


def bin_options(command: Callable[..., Any]) -> Callable[..., Any]:
    bins = click.option("--bins", type=int, default=10, show_default=True, help="The number of bins.")
    binning = click.option(
        "--binning",
        type=click.Choice(["equal-width", "right-closed", "equal-mass"]),
        default="equal-width",
        show_default=True,
        help="Where the bins' edges lie.",
    )
    return bins(binning(command))
