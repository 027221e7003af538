"""adopted-rules.md and rejected.md: enough of the database for `smlearn init` to recover rules and vetoes."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from learning.models import Rule, Veto, Workspace
from learning.models.prepared import prepared
from learning.workspace.entries import (
    ADOPTED,
    IN_FORCE,
    REFUSED,
    STOPPED,
    Entry,
    Fields,
    entry_lines,
    read_record,
    record_text,
)
from learning.workspace.entry_meaning import DETAILS, KNOWN_KEYS, Details, understood
from learning.workspace.layout import Layout
from smlearn_base.words import Words

MOST_SOURCE_EVENTS = 200  # the latest, so that rendering does not slow down as evidence piles up
QUOTATIONS = 3


def record_file(workspace: Workspace, layout: Layout, path: str, existing: str, *, quote: bool) -> str:
    """Text and fields of `existing` that are not understood stay. Without `quote`, nobody's words are written."""
    record = read_record(existing)
    earlier: dict[str, list[Entry]] = {}
    for entry in understood(record.entries, layout):
        earlier.setdefault(entry.id, []).append(entry)
    record.loose += [line for entry in record.entries if entry not in earlier.get(entry.id, ()) for line in entry.lines]
    writer = _Writer(workspace, layout, earlier, quote)
    if path == ADOPTED:
        rules = prepared(lambda its: its.rules.select_related("intent").order_by("code"), workspace)
        sections = {
            IN_FORCE: [line for rule in rules if rule.is_active for line in writer.rule(rule)],
            STOPPED: [line for rule in rules if not rule.is_active for line in writer.rule(rule)],
        }
    else:
        sections = {REFUSED: [line for veto in prepared(_refusals, workspace) for line in writer.veto(veto)]}
    return record_text(path, workspace.profile.language, sections, record)


def _refusals(workspace: Workspace) -> Iterable[Veto]:
    vetoes = workspace.vetoes.filter(lifted_at=None).exclude(kind="revoked")
    return vetoes.select_related("intent", "proposal").order_by("code", "pk")


@dataclass
class _Writer:
    workspace: Workspace
    layout: Layout
    earlier: dict[str, list[Entry]]
    quote: bool

    def rule(self, rule: Rule) -> list[str]:
        details = Details.model_construct(**{name: getattr(rule, name) for name in _shared_fields()})
        revoked = rule.retire_reason == "user-revoked"
        veto = rule.vetoes.filter(lifted_at=None).last() if revoked else None
        details.veto_lifted = revoked and not veto
        scope = "sector" if rule.conditions.get("sector") else "conditional" if rule.conditions else "global"
        fields = {
            "status": rule.status,
            "auto": str(rule.auto).lower(),
            "rule": rule.text,
            "layer": "ticker" if rule.layer == "target" and self.layout.profile.layout == "harness" else rule.layer,
            "write_target": self.layout.path(rule.place),
            "home": ", ".join(rule.homes),
            "scope": "ticker" if rule.layer == "target" else rule.imported.get("scope") or scope,
            "intent": rule.intent.phrase if rule.intent else "",
            "norm": rule.norm,
            **self._evidence(rule),
            "checked_norms": rule.checked_norms or rule.imported.get("checked_norms", ""),
            "adopted": _day(rule.in_force_at),
            "decided": _day(rule.decided_at),
            "retire_reason": rule.retire_reason,
            "confidence": "low-confidence" if rule.low_confidence else "",
            "reason": Words.from_json(veto.reason).in_language(self.layout.profile.language) if veto else "",
        }
        details.reason = veto.reason if veto else {}
        return self._lines(rule, fields, details)

    def veto(self, veto: Veto) -> list[str]:
        homes = veto.proposal.homes if veto.proposal else veto.imported.get("homes", [])
        home = homes[0] if len(homes) == 1 else "general"
        section = veto.proposal.section if veto.proposal else ""
        fields = {
            "status": veto.kind,
            "rule": veto.text,
            "home": ", ".join(homes),
            "fingerprint": f"{home}::{section or '-'}::{veto.intent.phrase}" if veto.intent else "",
            "norm": veto.proposal.norm if veto.proposal else veto.imported.get("norm", ""),
            **self._evidence(veto),
            "decided": _day(veto.created_at),
            "reason": Words.from_json(veto.reason).in_language(self.layout.profile.language),
        }
        return self._lines(veto, fields, Details(decided_at=veto.created_at, reason=veto.reason))

    def _evidence(self, record: Rule | Veto) -> Fields:
        events = sorted(prepared(_latest_evidence, type(record), record.pk))
        quotations = list(dict.fromkeys(raw for _, _, raw, forgotten in events if raw and not forgotten))
        keys = dict.fromkeys([*record.imported.get("source_events", []), *(key for _, key, _, _ in events)])
        # When its events are in no ledger, a taken-over entry's own quotations are all that there is.
        anchors = quotations if events else record.imported.get("raw", [])
        return {"raw": anchors[:QUOTATIONS], "source_events": ", ".join(keys)}

    def _lines(self, record: Rule | Veto, fields: Fields, details: Details) -> list[str]:
        details.provisional = bool(record.intent and record.intent.provisional)
        same_id = self.earlier.get(record.code) or self.earlier.get(record.imported.get("id", ""), [])
        entry = next((entry for entry in same_id if entry.rule == record.text), same_id[0] if same_id else Entry(""))
        unknown = {key: _value(values) for key, values in entry.fields.items() if key not in KNOWN_KEYS}
        if isinstance(record, Rule) and not fields["reason"] and entry.text("status") == record.status:
            unknown["reason"] = entry.text("reason")
        private = () if self.quote else ("raw", "intent", "fingerprint") if details.provisional else ("raw",)
        shown = {key: value for key, value in fields.items() if key not in private}
        stored = details.model_dump_json(exclude_defaults=True, warnings=False)
        return entry_lines(record.code, shown | unknown | {DETAILS: stored}, entry.loose)


def _shared_fields() -> Iterable[str]:
    return (name for name in Details.model_fields if hasattr(Rule, name))


def _latest_evidence(model: type[Rule | Veto], pk: int) -> Iterable[tuple[datetime, str, str, bool]]:
    links = model.evidence.through.objects.filter(**{model.__name__.lower(): pk})
    latest = links.order_by("-event_id").values_list("event__at", "event__key", "event__raw", "event__forgotten")
    return latest[:MOST_SOURCE_EVENTS]


def _value(values: list[str]) -> str | list[str]:
    return values[0] if len(values) == 1 else values


def _day(moment: datetime | None) -> str:
    return moment.astimezone().date().isoformat() if moment else ""
