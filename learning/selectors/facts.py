"""Records, read into the engine's frozen facts."""

from collections import defaultdict
from datetime import datetime, timedelta

from django.db.models import F, QuerySet

from learning import clock
from learning.engine.facts import ACTIVE, Candidate, Evidence, KnownProposal, KnownRule, KnownVeto
from learning.engine.plan import Snapshot
from learning.models import Event, Rule, Session, Workspace
from learning.models.prepared import prepared
from learning.models.rules import Learned, Worded
from learning.selectors.confidence import least_confidence

_EVIDENCE_FIELDS = (
    *("at", "day", "session", "type", "raw", "skill", "home", "target", "scene", "section", "src", "norm", "disp"),
    *("given_intent", "labelled_by", "screened", "standing", "person"),
)


def window_start(workspace: Workspace) -> datetime:
    return clock.now() - timedelta(days=workspace.profile.thresholds.window_days)


def window_events(workspace: Workspace) -> QuerySet[Event]:
    return workspace.events.filter(at__range=(window_start(workspace), clock.horizon()), forgotten=False)


def new_events(workspace: Workspace) -> QuerySet[Event]:
    return workspace.events.filter(processed=False, at__lte=clock.horizon())


def new_sessions(workspace: Workspace) -> QuerySet[Session]:
    return workspace.sessions.filter(counted=False, started_at__lte=clock.horizon())


def evidence_of(events: QuerySet[Event]) -> list[Evidence]:
    rows = events.order_by("at", "pk").values(*_EVIDENCE_FIELDS, "key", phrase=F("intent__phrase"))
    return [
        Evidence(id=row["key"], intent=row["phrase"] or "", **{name: row[name] for name in _EVIDENCE_FIELDS})
        for row in rows
    ]


def holds_slot(rule: Rule, idle_days: int, *, as_replayed: bool = False) -> bool:
    """A trial that has lain idle gives its slot up, and does not take it back.

    A replayed rule's days count from its delivery, except `as_replayed`, which shows what would have started when.
    """
    moments = (rule.phase_started_at, rule.last_used_at, None if as_replayed else rule.delivered_at)
    return rule.on_trial and not rule.slot_freed and (clock.now() - max(filter(None, moments))).days < idle_days


def known_rule(
    rule: Rule, events: frozenset[str] = frozenset(), intent: str = "", kept_private: bool = False
) -> KnownRule:
    return KnownRule(
        id=rule.code,
        status=rule.status,
        text=rule.text,
        place=rule.place,
        kind=rule.rule_kind,
        intent=intent,
        events=events,
        auto=rule.auto,
        started=rule.in_force_at.astimezone().date(),
        support=rule.support,
        homes=tuple(rule.homes),
        holds_slot=holds_slot(
            rule, rule.workspace.profile.thresholds.trial_idle_days, as_replayed=clock.is_replaying()
        ),
        stopped_at=None if rule.is_active else rule.decided_at,
        retire_reason=rule.retire_reason,
        restore_offered=rule.restore_offered,
        failed_once=rule.failed_once,
        last_used=rule.last_used_at.astimezone().date() if rule.last_used_at else None,
        absorbed=rule.absorbed,
        person=rule.person,
        kept_private=kept_private and bool(rule.person),
    )


def candidate_of(record: Worded) -> Candidate:
    return Candidate(
        text=record.text,
        kind=record.rule_kind,
        place=record.place,
        homes=tuple(record.homes),
        section=record.section,
        norm=record.norm,
        conditions=record.conditions,
        contradicts=tuple(record.contradicts),
        confidence=record.confidence,
    )


def active_rules(workspace: Workspace) -> QuerySet[Rule]:
    return workspace.rules.filter(status__in=ACTIVE).order_by("code")


def phrase_of(record: Learned) -> str:
    return record.intent.phrase if record.intent else ""


def snapshot(workspace: Workspace, events: QuerySet[Event]) -> Snapshot:
    """What a round knows. Evidence is read within the window only, so its cost does not grow with the past."""
    learned = prepared(lambda its: its.rules.select_related("intent").order_by("code"), workspace)
    held = prepared(
        lambda its: its.proposals.exclude(status__in=("closed", "rejected")).select_related("intent"), workspace
    )
    standing = prepared(lambda its: its.vetoes.filter(lifted_at=None).select_related("intent"), workspace)
    rules = _keys_by_record(events, "rules") if learned else {}
    proposals = _keys_by_record(events, "proposals") if held else {}
    vetoes = _keys_by_record(events, "vetoes") if standing else {}
    refused = {(row.rule_id, row.text) for row in held if (row.kind, row.status) == ("share", "dismissed")}
    return Snapshot(
        profile=workspace.profile,
        now=clock.now(),
        personal=workspace.is_personal,
        replaying=clock.is_replaying(),
        least_confidence=least_confidence(workspace),
        events=tuple(evidence_of(events)),
        opposed=_opposed(workspace),
        rules=tuple(
            known_rule(rule, frozenset(rules[rule.pk]), phrase_of(rule), (rule.pk, rule.text) in refused)
            for rule in learned
        ),
        proposals=tuple(
            KnownProposal(row.code, row.kind, row.status, phrase_of(row), frozenset(proposals[row.pk]), row.person)
            for row in held
        ),
        vetoes=tuple(
            KnownVeto(
                row.code, row.kind, row.created_at, phrase_of(row), row.text, frozenset(vetoes[row.pk]), row.person
            )
            for row in standing
        ),
    )


def _opposed(workspace: Workspace) -> frozenset[frozenset[str]]:
    opposing = prepared(lambda its: its.intents.exclude(opposes=[]).values_list("phrase", "opposes"), workspace)
    renamed = workspace.intents.exclude(aliases=[]).values_list("phrase", "aliases") if opposing else ()
    now_called = {alias: phrase for phrase, aliases in renamed for alias in aliases}
    return frozenset(frozenset((one, now_called.get(other, other))) for one, others in opposing for other in others)


def _keys_by_record(events: QuerySet[Event], records: str) -> dict[int, set[str]]:
    keys = defaultdict(set)
    for record, key in events.values_list(records, "key"):
        keys[record].add(key)
    return keys
