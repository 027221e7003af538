from datetime import date

import numpy as np
from django.utils.translation import gettext as _

from monitor import metrics
from monitor.certification import LEVELS, Certificate, cut_at
from monitor.report import Summary
from monitor.tally import Tally
from monitor.views.figures import (
    Figure,
    axis,
    bars,
    category_axis,
    chart,
    count_axis,
    decimal,
    guide,
    percent,
    series,
    share_axis,
)

MOST_CURVE_POINTS = 40


def reliability(summary: Summary, *, inferred: bool = False) -> Figure:
    confidence = _("Confidence inferred from wording") if inferred else _("Stated confidence")
    points = [{"x": one.confidence, "y": one.accuracy, "notes": [f"{_('Outcomes')}: {one.n}"]} for one in summary.bins]
    # One line for all the intervals, broken after each.
    whiskers = [{"x": one.confidence, "y": end} for one in summary.bins for end in (*one.interval, None)]
    datasets = [
        series(_("Accuracy"), points, "--accent", pointRadius=4),
        guide(_("Wilson interval"), whiskers, "--accent/45", borderDash=[], borderWidth=3),
        guide(_("Perfect calibration"), [{"x": 0, "y": 0}, {"x": 1, "y": 1}], "--muted"),
    ]
    return Figure(
        "reliability",
        _("Reliability"),
        _("Points below the diagonal are overconfident. Each interval holds the true accuracy about 95 times in 100."),
        chart("scatter", datasets, x=share_axis(confidence, max=1), y=share_axis(_("Accuracy"), max=1)),
        [_("Bin"), _("Outcomes"), confidence, _("Accuracy"), _("Wilson interval")],
        [
            (
                f"{one.low:.2f}–{one.high:.2f}",
                one.n,
                percent(one.confidence),
                percent(one.accuracy),
                "–".join(map(percent, one.interval)),
            )
            for one in summary.bins
        ],
    )


def histogram(tally: Tally, binning: metrics.Binning) -> Figure:
    # Bins of equal mass would all be equally tall.
    filled = metrics.filled_bins(tally, binning="equal-width" if binning == "equal-mass" else binning)
    counts = {round(one.low * metrics.BINS): one.n for one in filled}
    rows = [(f"{n / metrics.BINS:.1f}–{(n + 1) / metrics.BINS:.1f}", counts.get(n, 0)) for n in range(metrics.BINS)]
    return Figure(
        "histogram",
        _("Stated confidence"),
        _("How often each level was stated."),
        chart(
            "bar",
            [bars(_("Outcomes"), [n for _label, n in rows], "--accent")],
            labels=[label for label, _n in rows],
            x=category_axis(_("Stated confidence")),
            y=count_axis(_("Outcomes")),
        ),
        [_("Bin"), _("Outcomes")],
        rows,
    )


def error_over_time(periods: dict[date, Summary]) -> Figure:
    floors = [part.noise_floor.high for part in periods.values()]
    datasets = [
        series("ECE", [part.ece for part in periods.values()], "--accent", pointRadius=3),
        series(
            _("Within chance"), floors, "--muted/25", type="bar", borderWidth=0, pointStyle="rect", maxBarThickness=44
        ),
    ]
    return Figure(
        "error-over-time",
        _("ECE over time"),
        _("A perfectly calibrated agent stays within the grey bar 95 times in 100."),
        chart(
            "line",
            datasets,
            labels=[str(day) for day in periods],
            x=category_axis(_("Period from"), offset=True),
            y=axis("ECE", min=0),
        ),
        [
            _("Period from"),
            _("Outcomes"),
            "ECE",
            _("Noise floor"),
            _("Within chance"),
            "MCE",
            _("Brier score"),
            "AUROC",
        ],
        [
            (str(day), part.n, *map(decimal, (part.ece, part.noise_floor.mean, high, part.mce, part.brier, part.auroc)))
            for (day, part), high in zip(periods.items(), floors, strict=True)
        ],
    )


def risk_and_coverage(tally: Tally, certificate: Certificate) -> Figure:
    sampled = tally.levels
    if len(sampled) > MOST_CURVE_POINTS:
        sampled = sampled[np.linspace(0, len(sampled) - 1, MOST_CURVE_POINTS).astype(int)]
    # Of two levels that let the same tasks through, the later one is kept.
    marks = [] if certificate.threshold is None else [certificate.threshold]
    by_size = {cut.n: cut for level in (*LEVELS, *sampled.tolist(), *marks) if (cut := cut_at(tally, level)).n}
    cuts = [by_size[n] for n in sorted(by_size)]
    points = {
        cut.level: {"x": cut.coverage, "y": cut.risk, "notes": [f"{_('Threshold')}: {cut.level:.3g}"]} for cut in cuts
    }
    datasets = [
        series(_("Error rate"), list(points.values()), "--accent", showLine=True, pointRadius=2, order=2),
        guide(_("Error budget"), [{"x": x, "y": certificate.budget} for x in (0, 1)], "--bad", order=3),
    ]
    if certificate.threshold in points:
        label = f"{_('Threshold')} {certificate.threshold:g}"
        datasets.append(series(label, [points[certificate.threshold]], "--warn", pointRadius=8, pointStyle="rectRot"))
    return Figure(
        "risk-coverage",
        _("Risk and coverage"),
        _("A lower threshold lets more tasks through, and more errors."),
        chart(
            "scatter", datasets, x=share_axis(_("Tasks let through"), max=1), y=share_axis(_("Error rate"), grace="8%")
        ),
        [_("Threshold"), _("Outcomes"), _("Tasks let through"), _("Error rate")],
        [
            (f"{cut.level:.3g}{' ◆' if cut.level in marks else ''}", cut.n, percent(cut.coverage), percent(cut.risk))
            for cut in cuts
        ],
    )
