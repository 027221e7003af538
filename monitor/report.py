"""All the metrics of a set of outcomes: overall, per domain and over time."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import date, timedelta
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from monitor import metrics, recalibration
from monitor.metrics import BINS, Bin, Binning, NoiseFloor
from monitor.tally import Tally
from smlearn_base.words import Words

MOST_DAYS_BY_DAY = 21
MOST_DAYS_BY_WEEK = 180
MOST_PERIODS = 36
Key = TypeVar("Key", str, date)


class Counted(NamedTuple):
    domain: str
    day: date | None
    confidence: float
    n: int
    rights: int


@dataclass(frozen=True)
class Summary:
    n: int
    accuracy: float
    mean_confidence: float
    ece: float
    mce: float
    brier: float
    auroc: float | None
    auroc_reason: Words | None
    noise_floor: NoiseFloor
    bins: list[Bin]
    recalibration: recalibration.HeldOut | None

    @property
    def reading(self) -> Words:
        """What the ECE means, given how much of it chance alone would explain."""
        if self.ece <= self.noise_floor.high + metrics.EDGE_TOLERANCE:
            return Words(
                "The error is no more than chance would give a perfectly calibrated agent on this many outcomes."
            )
        gap = self.mean_confidence - self.accuracy
        if gap > self.ece / 2:
            return Words("Overconfident: stated confidence is above accuracy by more than chance explains.")
        if -gap > self.ece / 2:
            return Words("Underconfident: stated confidence is below accuracy by more than chance explains.")
        return Words("Miscalibrated both ways: too sure at some levels of confidence and too unsure at others.")

    def as_json(self) -> dict[str, Any]:
        reason = str(self.auroc_reason) if self.auroc_reason else None
        return asdict(self) | {"auroc_reason": reason, "reading": str(self.reading)}


def summarise(tally: Tally, *, bins: int = BINS, binning: Binning = "equal-width") -> Summary:
    filled = metrics.filled_bins(tally, bins=bins, binning=binning)
    return Summary(
        n=tally.n,
        accuracy=metrics.accuracy(tally),
        mean_confidence=metrics.mean_confidence(tally),
        ece=metrics.expected_error(tally, bins=bins, binning=binning),
        mce=max(abs(one.confidence - one.accuracy) for one in filled),
        brier=metrics.brier_score(tally),
        auroc=metrics.auroc(tally),
        auroc_reason=metrics.why_no_auroc(tally),
        noise_floor=metrics.noise_floor(tally, bins=bins, binning=binning),
        bins=filled,
        recalibration=recalibration.held_out(tally, bins=bins, binning=binning),
    )


def overall(rows: Iterable[Counted]) -> Tally:
    return Tally.of_counts(map(attrgetter("confidence", "n", "rights"), rows))


def by_domain(rows: Iterable[Counted]) -> dict[str, Tally]:
    return _grouped((row.domain, row) for row in rows)


def by_period(rows: Sequence[Counted]) -> dict[date, Tally]:
    """The latest periods, each under its first day. Rows without a date are left out."""
    start_of = period_start({row.day for row in rows if row.day})
    periods = _grouped((start_of(row.day), row) for row in rows if row.day)
    return dict(list(periods.items())[-MOST_PERIODS:])


def period_start(days: set[date]) -> Callable[[date], date]:
    """Days, weeks or months, whichever suits the span."""
    span = (max(days) - min(days)).days if days else 0
    if span <= MOST_DAYS_BY_DAY:
        return lambda day: day
    if span <= MOST_DAYS_BY_WEEK:
        return lambda day: day - timedelta(days=day.weekday())
    return lambda day: day.replace(day=1)


def _grouped(keyed: Iterable[tuple[Key, Counted]]) -> dict[Key, Tally]:
    groups = defaultdict(list)
    for key, row in keyed:
        groups[key].append(row)
    return {key: overall(groups[key]) for key in sorted(groups)}
