"""A gate that tells an agent when to ask for help, and measures of its calibration. Neither needs Django."""

from collections.abc import Iterable
from typing import Literal

from monitor.errors import BadInput
from monitor.policy import Decision, decide

__all__ = ["BadInput", "Decision", "calibration_error", "decide"]


def calibration_error(
    pairs: Iterable[tuple[float, bool]],
    *,
    bins: int = 10,
    binning: Literal["equal-width", "right-closed", "equal-mass"] = "equal-width",
) -> float:
    """The expected calibration error (ECE) of (confidence, correct) pairs."""
    # Deciding must not pay for numpy's import.
    from monitor.metrics import expected_error
    from monitor.tally import Tally

    return expected_error(Tally.of_pairs(pairs), bins=bins, binning=binning)
