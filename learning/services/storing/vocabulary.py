"""The workspace's closed vocabulary, and keeping records with their evidence when labels change."""

from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import Count, QuerySet

from learning.engine.groups import Group
from learning.models import Event, Intent, Proposal, Rule, Veto, Workspace
from learning.models.prepared import prepared
from smlearn_base.words import Words

PHRASE_CHARACTERS = 200


def intents_for(workspace: Workspace, phrases: Collection[str], *, provisional: bool = False) -> dict[str, Intent]:
    renamed = prepared(lambda its: its.intents.exclude(aliases=[]), workspace)
    merged = {alias: intent for intent in renamed for alias in intent.aliases}
    phrases = [phrase for phrase in phrases if phrase not in merged]
    new = [Intent(workspace=workspace, phrase=phrase, provisional=provisional) for phrase in phrases]
    Intent.objects.bulk_create(new, ignore_conflicts=True)
    intents = workspace.intents.filter(phrase__in=phrases)
    if not provisional:
        intents.filter(provisional=True).update(provisional=False)
    return merged | {intent.phrase: intent for intent in intents}


def intent_for(workspace: Workspace, phrase: str) -> Intent:
    return intents_for(workspace, [phrase])[phrase]


def records_follow(moved: QuerySet[Event]) -> None:
    """A rule, proposal or veto belongs to the intent that most of its evidence now has."""
    for model in (Rule, Proposal, Veto):
        for record in model.objects.filter(evidence__in=moved).distinct():
            shares = record.evidence.exclude(intent=None).values("intent").annotate(events=Count("pk"))
            best = max(shares, key=lambda share: (share["events"], share["intent"] == record.intent_id), default=None)
            if best and best["intent"] != record.intent_id:
                model.objects.filter(pk=record.pk).update(intent=best["intent"])


def intents_merge(into: Intent, others: Iterable[Intent]) -> None:
    others = [other for other in others if other != into]
    for model in (Event, Rule, Proposal, Veto):
        model.objects.filter(intent__in=others).update(intent=into)
    merged = Intent.objects.filter(pk__in=[other.pk for other in others])
    into.refresh_from_db()
    # A provisional phrase is one of the person's sentences, which no writer will give as an intent.
    into.aliases += [name for other in merged.filter(provisional=False) for name in (other.phrase, *other.aliases)]
    into.save(update_fields=["aliases"])
    merged.delete()


def placed_by_person(*intents: Intent) -> bool:
    """The person's own merges and splits are never overridden."""
    return Event.objects.filter(intent__in=intents, labelled_by="person").exists()


def intent_rename(intent: Intent, phrase: str) -> None:
    """The old phrase goes on leading here. Taking the name of another intent joins that one."""
    intents = intent.workspace.intents
    known = (other for other in intents.exclude(aliases=[]) if phrase in other.aliases)
    other = intents.filter(phrase=phrase).first() or next(known, None)
    if other and other != intent:
        if not placed_by_person(other):
            intents.filter(pk=other.pk).update(provisional=False)
            intents_merge(other, [intent])
    else:
        aliases = [name for name in (*intent.aliases, intent.phrase) if name != phrase]
        intents.filter(pk=intent.pk).update(
            phrase=phrase, aliases=aliases, scanned=False, announced=False, draft=None, draft_events=[]
        )


def unused_phrases_drop(workspace: Workspace, among: Collection[int]) -> None:
    unused = workspace.intents.filter(pk__in=among, provisional=True)
    unused.filter(events=None, rules=None, proposals=None, vetoes=None).delete()


WATCH_FIELDS = ("waiting_for", "lack", "fingerprint", "watched_events", "target_count", "rank")


def watch_fields(group: Group, waiting_for: str, lack: Words) -> dict[str, Any]:
    events = [event.id for event in group.events]
    values = (waiting_for, lack.as_json(), group.fingerprint, events, len(group.targets), group.rank)
    return dict(zip(WATCH_FIELDS, values, strict=True))
