"""Records with what a list shows beside them, in a number of queries that does not depend on the list's length."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, F, OuterRef, QuerySet, Subquery

from learning.engine.facts import ON_TRIAL
from learning.engine.verdicts import Tally
from learning.models import Event, Intent, Proposal, Rule, Signal, Veto

QUOTATIONS = 3


@dataclass(frozen=True)
class Card:
    record: Any
    event_count: int
    quotations: list[Event]
    tally: Tally | None = None  # of a running trial


def cards(records: Sequence[Rule | Proposal | Veto], readable: QuerySet[Event], quoted: int = QUOTATIONS) -> list[Card]:
    """The records are of one kind. The quotations are the first evidence of each: the words that gave rise to it."""
    if not records:
        return []
    model: Any = type(records[0])
    links = model.evidence.through.objects.filter(**{model._meta.model_name: OuterRef("pk")})
    counted = links.values(model._meta.model_name).annotate(count=Count("*")).values("count")
    # One indexed look-up per quotation; a window over the evidence would sort all of it.
    first = links.filter(event__forgotten=False).order_by("event_id").values("event_id")
    rows = model.objects.filter(pk__in=[record.pk for record in records]).values_list(
        "pk", Subquery(counted), *(Subquery(first[place : place + 1]) for place in range(quoted))
    )
    found = {pk: (count or 0, ids) for pk, count, *ids in rows}
    events = readable.in_bulk([pk for _count, ids in found.values() for pk in ids if pk])
    tallies = trial_tallies(records) if model is Rule else {}
    return [
        Card(
            record,
            found[record.pk][0],
            sorted((events[pk] for pk in found[record.pk][1] if pk in events), key=lambda event: event.at),
            tallies.get(record.pk),
        )
        for record in records
    ]


def evidence(record: Any) -> QuerySet[Event]:
    """Unlike `record.evidence`, a join, it can be paged in the order of its keys without sorting all of it."""
    links = record.evidence.through.objects.filter(**{record._meta.model_name: record})
    return Event.objects.filter(pk__in=links.values("event_id"))


def trial_tallies(rules: Iterable[Any]) -> dict[int, Tally]:
    on_trial = [rule.pk for rule in rules if rule.status in ON_TRIAL]
    signals: dict[int, list[Signal]] = defaultdict(list)
    for signal in Signal.objects.filter(rule__in=on_trial, phase=F("rule__phase")):
        signals[signal.rule_id].append(signal)
    return {pk: Tally.of(signals[pk]) for pk in on_trial}


def group_cards(groups: Sequence[Intent], readable: QuerySet[Event]) -> list[Card]:
    keys = [key for group in groups for key in group.watched_events[:QUOTATIONS]]
    events = {event.key: event for event in readable.filter(key__in=keys, forgotten=False)}
    return [
        Card(
            group,
            len(group.watched_events),
            [events[key] for key in group.watched_events[:QUOTATIONS] if key in events],
        )
        for group in groups
    ]
