from collections import Counter
from datetime import date

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from monitor.policy import Verdict
from monitor.selectors.activity import Alarms
from monitor.views.figures import Figure, bars, category_axis, chart, count_axis, percent, share_axis

COLOURS = {
    Verdict.PROCEED: "--good/55",
    Verdict.DEGRADE: "--info/75",
    Verdict.DEFER: "--muted/35",
    Verdict.SEEK_HELP: "--warn/70",
    Verdict.OVERCONFIDENT: "--bad",
}
MOST_DOMAINS_DRAWN = 10
LABEL_CHARACTERS = 24


def verdicts_over_time(periods: dict[date, Counter[str]]) -> Figure:
    datasets = [
        bars(verdict, [counts[verdict] for counts in periods.values()], COLOURS[verdict]) for verdict in Verdict
    ]
    return Figure(
        "verdicts",
        _("Verdicts over time"),
        _("Periods without a decision are left out."),
        chart(
            "bar",
            datasets,
            labels=[str(day) for day in periods],
            x=category_axis(_("Period from"), stacked=True),
            y=count_axis(_("Decisions"), stacked=True),
        ),
        [_("Period from"), *Verdict],
        [(str(day), *(counts[verdict] for verdict in Verdict)) for day, counts in periods.items()],
    )


def alarms_by_domain(groups: list[Alarms]) -> Figure:
    drawn = groups[:MOST_DOMAINS_DRAWN]
    config = chart(
        "bar",
        [bars(_("Alarms"), [group.alarms for group in drawn], "--bad/80")],
        labels=[Truncator(group.label).chars(LABEL_CHARACTERS) for group in drawn],
        x=count_axis(_("Alarms")),
        y={"grid": {"display": False}},
        indexAxis="y",
    )
    caption = _("An alarm is high confidence stated together with high uncertainty.")
    return Figure("alarms", _("Alarms by domain"), caption, config, _headers(_("Domain")), _rows(groups))


def alarms_by_novelty(groups: list[Alarms]) -> Figure:
    datasets = [
        bars(_("Share of alarms"), [group.share for group in groups], "--bad/80"),
        bars(_("Confidence less accuracy"), [group.gap for group in groups], "--info/75"),
    ]
    # The gap is negative where the agent is too modest.
    shares = share_axis("") | {"min": None, "title": {"display": False}}
    config = chart("bar", datasets, labels=[group.label for group in groups], x=category_axis(_("Novelty")), y=shares)
    caption = _("Novelty decides nothing, but it may go with overconfidence.")
    return Figure("novelty", _("Overconfidence by novelty"), caption, config, _headers(_("Novelty")), _rows(groups))


def _headers(group: str) -> list[str]:
    return [
        group,
        _("Decisions"),
        _("Alarms"),
        _("Share of alarms"),
        _("Wilson interval"),
        _("Confidence less accuracy"),
    ]


def _rows(groups: list[Alarms]) -> list[tuple[object, ...]]:
    return [
        (
            group.label,
            group.decisions,
            group.alarms,
            percent(group.share),
            "–".join(map(percent, group.interval)),
            "–" if group.gap is None else f"{group.gap:+.1%}",
        )
        for group in groups
    ]
