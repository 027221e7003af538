"""A chart and the same numbers as a table, and the Chart.js options that the charts share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Config = dict[str, Any]


@dataclass(frozen=True)
class Figure:
    id: str
    title: str
    caption: str
    config: Config
    headers: Sequence[str]
    rows: Sequence[Sequence[object]]


def decimal(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def percent(value: float) -> str:
    return f"{value:.1%}"


def axis(title: str, **options: Any) -> Config:
    return {"title": {"display": True, "text": title}, **options}


def share_axis(title: str, **options: Any) -> Config:
    ticks = {"format": {"style": "percent", "minimumFractionDigits": 0, "maximumFractionDigits": 1}, "maxTicksLimit": 6}
    return axis(title, min=0, ticks=ticks, **options)


def count_axis(title: str, **options: Any) -> Config:
    return axis(title, min=0, ticks={"precision": 0, "maxTicksLimit": 6}, **options)


def category_axis(title: str, **options: Any) -> Config:
    return axis(title, grid={"display": False}, ticks={"maxRotation": 0, "autoSkipPadding": 12}, **options)


def series(label: str, data: Sequence[object], colour: str, **options: Any) -> Config:
    # Unclipped, or a point at 0 or 1 would lose its outer half.
    style = {"borderColor": colour, "backgroundColor": colour, "borderWidth": 2, "clip": False}
    return {"label": label, "data": list(data), **style, **options}


def bars(label: str, data: Sequence[object], colour: str) -> Config:
    return series(label, data, colour, borderWidth=0, maxBarThickness=44, pointStyle="rect")


def guide(label: str, points: Sequence[object], colour: str, **options: Any) -> Config:
    """A line to compare with, which has no points of its own."""
    style = {"showLine": True, "pointRadius": 0, "pointStyle": "line", "borderDash": [5, 4], "borderWidth": 1.5}
    return series(label, points, colour, **style | options)


def chart(
    kind: str, datasets: Sequence[Config], *, x: Config, y: Config, labels: Sequence[str] = (), **options: Any
) -> Config:
    return {
        "type": kind,
        "data": {"labels": list(labels), "datasets": list(datasets)},
        "options": {
            "scales": {"x": x, "y": y},
            "layout": {"padding": 6},
            "plugins": {"legend": {"display": len(datasets) > 1}},
            **options,
        },
    }
