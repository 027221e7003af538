"""The lists as JSON. Scripts are written against these fields."""

from typing import Any

from django.db.models import Prefetch, QuerySet

from learning.engine.facts import PERSONAL
from learning.models import Event, Intent, Proposal, Rule, Veto, Workspace
from learning.models.rules import Learned, Worded
from learning.selectors.facts import phrase_of
from learning.selectors.personal import personal_proposals, personal_rules_given
from smlearn_base.words import Words

LEDGER_FIELDS = (
    *("ts", "session", "skill", "home", "target", "scene", "section", "task", "note", "type", "sub", "apr", "src"),
    *("raw", "norm", "disp", "mrule"),
)


def event_json(event: Event) -> dict[str, Any]:
    """Its ledger fields, with empty ones left out."""
    fields = {name: getattr(event, name) for name in LEDGER_FIELDS} | {"intent": event.given_intent}
    return {"v": 1, "id": event.key} | {name: value for name, value in fields.items() if value}


def events_json(workspace: Workspace) -> list[dict[str, Any]]:
    events = workspace.events.select_related("intent").order_by("at", "pk")
    return [event_json(event) | ({"intent": event.intent.phrase} if event.intent else {}) for event in events]


def messages_json(workspace: Workspace) -> list[dict[str, Any]]:
    return [
        {"id": row.key, "text": row.text, "ts": row.at.isoformat(), "session": row.session, "state": row.state}
        for row in workspace.messages.exclude(text="").order_by("at", "pk")
    ]


def with_evidence(records: QuerySet[Any]) -> QuerySet[Any]:
    keys = Prefetch("evidence", Event.objects.only("key").order_by("at", "pk"))
    return records.select_related("intent", "workspace").prefetch_related(keys).order_by("code")


def _learned(record: Learned) -> dict[str, Any]:
    return {
        "id": record.code,
        "text": record.text,
        "intent": phrase_of(record),
        # A record that was recovered from the files may name events that no ledger has.
        "events": [*(event.key for event in record.evidence.all()), *record.imported.get("source_events", ())],
        "created": record.created_at.astimezone().isoformat(timespec="seconds"),
    }


def _worded(record: Worded) -> dict[str, Any]:
    return _learned(record) | {
        "layer": PERSONAL if record.workspace.is_personal else record.layer,
        "home": record.home,
        "homes": record.homes,
        "target": record.place_name if record.layer == "target" else None,
        "conditions": record.conditions,
        "confidence": record.confidence,
    }


def rule_json(rule: Rule) -> dict[str, Any]:
    return _worded(rule) | {
        "status": rule.status,
        "kind": rule.rule_kind,
        "auto": rule.auto,
        "low_confidence": rule.low_confidence,
        "untested": rule.untested,
        "retire_reason": rule.retire_reason or None,
    }


def proposal_json(proposal: Proposal, language: str = "en") -> dict[str, Any]:
    return _worded(proposal) | {
        "kind": proposal.kind,
        "status": proposal.status,
        "reason": Words.from_json(proposal.reason).in_language(language),
        "strength": round(proposal.strength, 2),
        "rule": proposal.rule.code if proposal.rule else None,
        "findings": proposal.findings,
    }


def veto_json(veto: Veto, language: str = "en") -> dict[str, Any]:
    return _learned(veto) | {"kind": veto.kind, "reason": Words.from_json(veto.reason).in_language(language)}


def open_proposals(workspace: Workspace) -> QuerySet[Proposal]:
    return workspace.proposals.filter(status="open").select_related("rule").order_by("-strength", "code")


def watched(workspace: Workspace) -> QuerySet[Intent]:
    return workspace.intents.exclude(waiting_for="").order_by("-rank", "pk")


def rules_json(workspace: Workspace) -> list[dict[str, Any]]:
    own, personal = workspace.rules.all(), personal_rules_given(workspace)
    return [rule_json(rule) for rules in (own, personal) for rule in with_evidence(rules)]


def proposals_json(workspace: Workspace, language: str = "en") -> list[dict[str, Any]]:
    inboxes = (open_proposals(workspace), personal_proposals(workspace).filter(status="open"))
    return [
        proposal_json(row, language) for rows in inboxes for row in with_evidence(rows).order_by("-strength", "code")
    ]


def vetoes_json(workspace: Workspace, language: str = "en") -> list[dict[str, Any]]:
    return [veto_json(veto, language) for veto in with_evidence(workspace.vetoes.filter(lifted_at=None))]


def watch_json(workspace: Workspace, language: str = "en") -> list[dict[str, Any]]:
    return [
        {
            "id": f"G-{intent.pk}",
            "intent": intent.phrase,
            "fingerprint": intent.fingerprint,
            "events": intent.watched_events,
            "targets": intent.target_count,
            "waiting_for": intent.waiting_for,
            "lacks": Words.from_json(intent.lack).in_language(language),
        }
        for intent in watched(workspace)
    ]


def actions_json(workspace: Workspace) -> list[dict[str, Any]]:
    rows = workspace.actions.exclude(kind="finish").order_by("at", "pk")
    return [
        row | {"at": row["at"].astimezone().isoformat(timespec="seconds")}
        for row in rows.values("session", "at", "kind", "text", "path", "created", "outcome", "refused")
    ]
