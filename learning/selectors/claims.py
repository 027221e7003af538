"""How often work that the agent handed back as done really was."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet

from learning.models import Workspace
from learning.selectors.settings import monitor_is_loaded
from learning.words import Words
from monitor.claims import DOMAIN_PREFIX
from monitor.models import LoggedDecision
from monitor.record import Record
from monitor.services import tuning_lines

RECENT_CLAIMS = 200  # the briefing goes by these, so that a record can mend
MOST_ACTIVITIES_NAMED = 3


@dataclass(frozen=True)
class Claims:
    record: Record
    confidence: float  # what their wording conveyed, on average

    @property
    def is_poor(self) -> bool:
        return self.record.falls_short_of(self.confidence, by=0)


def monitor_scope(workspace: Workspace) -> str:
    """A team's figures stay apart from those of the machine's own user."""
    return "" if workspace.root else workspace.uid


def claims_in(scope: str, workspace: Workspace | None = None) -> QuerySet[LoggedDecision]:
    claims = LoggedDecision.objects.filter(domain__scope=scope, domain__inferred=True)
    return (claims.filter(replies__workspace=workspace) if workspace else claims).order_by("-at", "pk")


def activity_of(domain_name: str) -> str:
    return domain_name.removeprefix(DOMAIN_PREFIX)


def grouped(rows: Iterable[tuple[str, float, int, int]]) -> dict[str, Claims]:
    """From rows of (group, confidence, claims, those that held)."""
    groups = defaultdict(list)
    for group, confidence, n, rights in rows:
        groups[group].append((n, rights, confidence * n))
    totals = {group: [sum(column) for column in zip(*parts, strict=True)] for group, parts in groups.items()}
    return {group: Claims(Record(n, rights), conveyed / n) for group, (n, rights, conveyed) in totals.items()}


def poor_record(workspace: Workspace) -> Words | None:
    recent = claims_in(monitor_scope(workspace), workspace).values_list("domain__name", "confidence", "correct")
    rows = [(activity_of(name), conveyed or 0, 1, bool(held)) for name, conveyed, held in recent[:RECENT_CLAIMS]]
    poor = [(name, claims.record) for name, claims in grouped(rows).items() if claims.is_poor]
    worst = sorted(poor, key=lambda each: (each[1].interval[1], each[0]))[:MOST_ACTIVITIES_NAMED]
    if not worst:
        return None
    en = ", ".join(f"{record.n - record.rights} of {record.n} times in {name} work" for name, record in worst)
    zh = "，".join(f"{name} 类工作 {record.n} 次中有 {record.n - record.rights} 次" for name, record in worst)
    return Words(
        f"What you handed back as done was failing or incomplete {en}: verify such work before you say it is done.",
        f"你说已完成、实际却有错或不完整的情况：{zh}。这类工作请先验证，再说完成。",
    )


def monitor_lines(workspace: Workspace) -> list[str] | None:
    """What the workspace's agents are told of their thresholds and their record; None to leave the monitor out."""
    if not monitor_is_loaded(workspace):
        return None
    language, poor = workspace.profile.language, poor_record(workspace)
    return [*tuning_lines(monitor_scope(workspace), language=language), *([poor.in_language(language)] if poor else [])]
