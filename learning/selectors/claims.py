"""How often work that the agent handed back as done really was."""

from collections.abc import Iterable

from django.db.models import QuerySet

from learning.models import Workspace
from learning.models.prepared import prepared
from learning.selectors.settings import monitor_is_loaded
from monitor.claims import activity_of, grouped
from monitor.models import LoggedDecision
from monitor.services import tuning_lines
from smlearn_base.words import Words

RECENT_CLAIMS = 200  # the briefing goes by these, so that a record can mend
MOST_ACTIVITIES_NAMED = 3


def monitor_scope(workspace: Workspace) -> str:
    """A team's figures stay apart from those of the machine's own user."""
    return "" if workspace.root else workspace.uid


def claims_in(scope: str, workspace: Workspace | None = None) -> QuerySet[LoggedDecision]:
    claims = LoggedDecision.objects.filter(domain__scope=scope, domain__inferred=True)
    return (claims.filter(replies__workspace=workspace) if workspace else claims).order_by("-at", "pk")


def _recent_claims(scope: str, workspace: Workspace) -> Iterable[tuple[str, float | None, bool | None]]:
    return claims_in(scope, workspace).values_list("domain__name", "confidence", "correct")[:RECENT_CLAIMS]


def poor_record(workspace: Workspace) -> Words | None:
    recent = prepared(_recent_claims, monitor_scope(workspace), workspace)
    rows = [(activity_of(name), conveyed or 0, 1, bool(held)) for name, conveyed, held in recent]
    poor = [(name, claims.record) for name, claims in grouped(rows).items() if claims.is_poor]
    worst = sorted(poor, key=lambda each: (each[1].interval[1], each[0]))[:MOST_ACTIVITIES_NAMED]
    if not worst:
        return None
    counts = (
        Words(
            "{wrong} of {count} times in {activity} work", wrong=record.n - record.rights, count=record.n, activity=name
        )
        for name, record in worst
    )
    return Words(
        "What you handed back as done was failing or incomplete {counts}: verify such work before you say it is done.",
        counts=Words.listed(counts, Words.within("between clauses", ", ")),
    )


def monitor_lines(workspace: Workspace) -> list[str] | None:
    """What the workspace's agents are told of their thresholds and their record; None to leave the monitor out."""
    if not monitor_is_loaded(workspace):
        return None
    language, poor = workspace.profile.language, poor_record(workspace)
    return [*tuning_lines(monitor_scope(workspace), language=language), *([poor.in_language(language)] if poor else [])]
