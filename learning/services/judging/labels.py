"""Giving each event an intent: by the judge where there is one, and provisionally where there is none."""

from collections.abc import Mapping

from django.db import connection
from django.db.models import QuerySet

from learning.engine.facts import ACTIVE, Evidence
from learning.engine.groups import commonest
from learning.judges.answers import LabelAnswer
from learning.judges.questions import LABEL_EVENTS, label_payload
from learning.models import Event, JudgeQuestion, Workspace
from learning.models.events import SECOND_DEMAND
from learning.selectors.backlog import PROVISIONAL, awaiting_judge
from learning.selectors.facts import evidence_of
from learning.selectors.lists import event_json
from learning.selectors.personal import phrases_elsewhere
from learning.selectors.vocabulary import vocabulary_of
from learning.services.judging.asking import Asking
from learning.services.storing.transactions import locked
from learning.services.storing.vocabulary import (
    PHRASE_CHARACTERS,
    intent_rename,
    intents_for,
    records_follow,
    unused_phrases_drop,
)

_RELABEL = 'UPDATE learning_event SET intent_id = %s, labelled_by = %s WHERE workspace_id = %s AND "key" = %s'


def labels_ask(workspace: Workspace, events: QuerySet[Event], asker: Asking, *, most: int | None = None) -> bool:
    """One question after another, since each must see the phrases that the last one added. True when none is left."""
    asked = 0
    while batch := list(awaiting_judge(events).order_by("processed", "at", "pk")[:LABEL_EVENTS]):
        if not asker.listening or (most is not None and asked >= most):
            return False
        vocabulary = vocabulary_of(workspace)
        # So that one demand gets one phrase in all of the person's workspaces, and can be counted across them.
        borrowed = [
            phrase for phrase in phrases_elsewhere(workspace) if all(phrase != own["intent"] for own in vocabulary)
        ]
        vocabulary += [{"intent": phrase, "examples": [], "fixed": True} for phrase in borrowed]
        payload = label_payload([event_json(event) for event in batch], vocabulary, workspace.profile)
        if not asker.ask("label", payload):
            return False
        asked += len(batch)
    return True


def labels_apply(question: JudgeQuestion, answer: LabelAnswer | None) -> None:
    workspace = question.workspace
    open_to_change = workspace.events.filter(labelled_by__in=PROVISIONAL, forgotten=False)
    asked = open_to_change.filter(key__in=[event["id"] for event in question.payload["events"]])
    if answer is None:
        asked.update(label_passed=True)
        return
    left_out = asked.exclude(key__in=[label.id for label in answer.labels])
    left_out.filter(left_out=True).update(label_passed=True)
    left_out.update(left_out=True)
    open_phrases = {entry["intent"] for entry in question.payload["vocabulary"] if not entry.get("fixed")}
    for rename in answer.renames:
        if rename.intent in open_phrases and (intent := workspace.intents.filter(phrase=rename.intent).first()):
            intent_rename(intent, rename.to)
    changeable = set(open_to_change.filter(key__in=[label.id for label in answer.labels]).values_list("key", flat=True))
    phrases = {label.id: label.intent or "" for label in answer.labels if label.id in changeable}
    for label in answer.labels:
        if label.id in changeable and label.intent and label.also not in ("", label.intent):
            phrases[_second_demand(workspace, label.id)] = label.also
    _relabel(workspace, phrases, by="judge")


def _second_demand(workspace: Workspace, key: str) -> str:
    """A sentence with two demands is two events. Returns the id of the second."""
    second = f"{key}{SECOND_DEMAND}"
    if not workspace.events.filter(key=second).exists():
        copy = workspace.events.get(key=key)
        copy.pk, copy.key, copy.norm, copy.given_intent, copy.intent = None, second, "", "", None
        copy.save(force_insert=True)
    return second


def labels_offline(workspace: Workspace, events: QuerySet[Event]) -> None:
    """Regroup the provisional labels whenever a new event has come."""
    events = events.exclude(type="approval")
    if not events.filter(labelled_by="").exists():
        return
    from learning.judges.offline import group_offline

    ruled = set(events.filter(rules__status__in=ACTIVE).values_list("key", flat=True))
    clusters = group_offline(evidence_of(events), ruled)
    phrases: dict[str, str] = {}
    firm: set[str] = set()
    taken: set[str] = set()
    for cluster in sorted(clusters, key=len, reverse=True):
        phrase = _firm_phrase(cluster)
        if phrase:
            firm.add(phrase)
        phrase = phrase or _provisional_phrase(cluster, taken)
        taken.add(phrase)
        for event in cluster:
            label = event.given_intent or phrase
            if event.labelled_by in PROVISIONAL and event.intent != label:
                phrases[event.id] = label
                firm.update(filter(None, [event.given_intent]))
    with locked(workspace):
        # A judge or the person may have labelled some of them meanwhile.
        still = set(events.filter(labelled_by__in=PROVISIONAL).values_list("key", flat=True))
        intents_for(workspace, firm & set(phrases.values()))
        _relabel(workspace, {key: phrase for key, phrase in phrases.items() if key in still}, by="offline")


def _firm_phrase(cluster: list[Evidence]) -> str:
    decided = (event.intent for event in cluster if event.labelled_by not in PROVISIONAL)
    return commonest(decided) or commonest(event.given_intent for event in cluster)


def _provisional_phrase(cluster: list[Evidence], taken: set[str]) -> str:
    """The name that most of it had, or else its earliest sentence."""
    if kept := commonest(event.intent for event in cluster if event.intent not in taken):
        return kept
    first = min(cluster, key=lambda event: event.at)
    sentence = " ".join(first.raw.split())[:PHRASE_CHARACTERS]
    return sentence if sentence and sentence not in taken else f"{sentence} ({first.id})"


def _relabel(workspace: Workspace, phrases: Mapping[str, str], *, by: str) -> None:
    intents = intents_for(workspace, set(phrases.values()) - {""}, provisional=by == "offline")
    moved = workspace.events.filter(key__in=list(phrases))
    former = set(moved.exclude(intent=None).values_list("intent", flat=True))
    labels = [(intents[phrase].pk if phrase else None, by, workspace.pk, key) for key, phrase in phrases.items()]
    # A first round has thousands of phrases, and building a query for each would hold the write lock for seconds.
    with connection.cursor() as cursor:
        cursor.executemany(_RELABEL, labels)
    records_follow(moved)
    unused_phrases_drop(workspace, former)
