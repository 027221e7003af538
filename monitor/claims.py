"""A claim is an agent handing work back as done. Its confidence is inferred from its wording, never stated."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from monitor.record import Record

WORDINGS = {"sure": 0.95, "plain": 0.8, "hedged": 0.6}
DOMAIN_PREFIX = "claims/"


@dataclass(frozen=True)
class Claims:
    record: Record
    confidence: float  # what their wording conveyed, on average

    @property
    def is_poor(self) -> bool:
        return self.record.falls_short_of(self.confidence, by=0)


def activity_of(domain_name: str) -> str:
    return domain_name.removeprefix(DOMAIN_PREFIX)


def grouped(rows: Iterable[tuple[str, float, int, int]]) -> dict[str, Claims]:
    """From rows of (group, confidence, claims, those that held)."""
    groups = defaultdict(list)
    for group, confidence, n, rights in rows:
        groups[group].append((n, rights, confidence * n))
    totals = {group: [sum(column) for column in zip(*parts, strict=True)] for group, parts in groups.items()}
    return {group: Claims(Record(n, rights), conveyed / n) for group, (n, rights, conveyed) in totals.items()}
