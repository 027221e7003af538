"""Making a rule or a veto of an entry that was found in a file."""

from datetime import datetime

from learning import clock
from learning.capture.redact import redact, secrets_masked
from learning.engine.constraints import violated
from learning.models import Event, Intent, Rule, Veto, Workspace
from learning.services.storing.transactions import LEARNER, history_add
from learning.workspace.entries import Entry
from learning.workspace.entry_meaning import VETOES, Meaning
from learning.workspace.event_fields import MOST_NAME_CHARACTERS
from smlearn_base.words import Words

MOST_EVIDENCE = 900
_PHRASE_CHARACTERS = 120


def entry_import(workspace: Workspace, entry: Entry, meaning: Meaning, *, code: str, source: Words) -> list[Words]:
    """A rule that opposes a hard constraint arrives as a block, with a warning."""
    evidence = list(workspace.events.filter(key__in=meaning.events[:MOST_EVIDENCE]))
    shared = {
        "workspace": workspace,
        "code": code,
        "text": secrets_masked(meaning.text),
        "intent": _intent(workspace, entry, meaning, evidence),
        "imported": _imported(entry, meaning, evidence) | ({"id": meaning.id} if code != meaning.id else {}),
    }
    said = redact(entry.text("reason"))
    reason = (
        Words.from_json(meaning.details.reason) if meaning.details.reason else Words.verbatim(said) if said else source
    )

    def veto(kind: str, reason: Words, at: datetime | None, **fields: object) -> None:
        row = Veto.objects.create(**shared, **fields, kind=kind, reason=reason.as_json(), created_at=_not_after_now(at))
        row.evidence.set(evidence)
        history_add(workspace, "imported", actor=LEARNER, reason=source, after={"veto": code, "kind": kind})

    if meaning.status in VETOES:
        veto(meaning.status, reason, meaning.decided or meaning.started)
    elif meaning.is_active and (constraint := violated(workspace.profile, meaning.text)):
        why = Words("It opposes a hard constraint: {text}", text=constraint.text)
        veto("blocked", why, None)
        return [Words("{code} is blocked. {why}", code=code, why=why)]
    else:
        rule = Rule.objects.create(**shared, **_rule_fields(entry, meaning, evidence))
        rule.evidence.set(evidence)
        after = {"status": rule.status, "text": rule.text}
        history_add(workspace, "imported", actor=LEARNER, reason=source, rule=rule, after=after)
        if rule.retire_reason == "user-revoked" and not meaning.details.veto_lifted:
            veto("revoked", reason, rule.decided_at, rule=rule)
    return []


def _intent(workspace: Workspace, entry: Entry, meaning: Meaning, evidence: list[Event]) -> Intent | None:
    """An entry that names no intent gets a provisional one; its evidence ties it to a group all the same."""
    labelled = next((event.intent for event in evidence if event.intent_id), None)
    phrase = redact(meaning.intent or entry.text("norm") or meaning.text[:_PHRASE_CHARACTERS])[:MOST_NAME_CHARACTERS]
    if not phrase or (labelled and not meaning.intent):
        return labelled
    defaults = {"provisional": meaning.details.provisional or not meaning.intent, "announced": True}
    return Intent.objects.get_or_create(workspace=workspace, phrase=phrase, defaults=defaults)[0]


def _imported(entry: Entry, meaning: Meaning, evidence: list[Event]) -> dict[str, object]:
    found = {event.key for event in evidence}
    extras = {
        "scope": entry.text("scope"),
        "checked_norms": entry.text("checked_norms"),
        "source_events": [key for key in meaning.events if key not in found],
        "raw": [] if evidence else [redact(words) for words in entry.fields.get("raw", [])],
    }
    if meaning.status in VETOES:
        extras |= {"homes": list(meaning.homes), "norm": redact(entry.text("norm"))}
    return {key: value for key, value in extras.items() if value}


def kind_of(meaning: Meaning, evidence: list[Event]) -> str:
    if meaning.details.rule_kind or meaning.text.startswith("降权"):
        return meaning.details.rule_kind or "de-emphasis"
    types = {event.type for event in evidence}
    if types:
        return "preference" if "correction" in types else "de-emphasis" if types == {"redirect"} else "question"
    return "preference" if meaning.place.layer == "global" else "question"


def _rule_fields(entry: Entry, meaning: Meaning, evidence: list[Event]) -> dict[str, object]:
    details = meaning.details
    started = _not_after_now(meaning.started)
    decided = _not_after_now(meaning.decided or started) if meaning.decided or not meaning.is_active else None
    past_first_trial = meaning.status in ("adopted", "extended")
    digest = entry.text("checked_norms")
    return details.model_dump(include={"section", "conditions", "contradicts", "rewritten", "restore_offered"}) | {
        "status": meaning.status,
        "retire_reason": meaning.retire_reason,
        "auto": meaning.auto,
        "rule_kind": kind_of(meaning, evidence),
        "layer": meaning.place.layer,
        "place_name": meaning.place.name,
        "homes": list(meaning.homes),
        "norm": redact(entry.text("norm")),
        "mentor": details.mentor or (bool(evidence) and all(event.src == "mentor" for event in evidence)),
        "support": details.support or len(meaning.events),
        "checked_norms": digest if len(digest) == 64 and digest.isalnum() else "",
        "low_confidence": "low-confidence" in f"{entry.text('confidence')} {entry.text('status')}",
        "failed_once": details.failed_once or meaning.status == "extended",
        "created_at": details.created_at or started,
        "in_force_at": started,
        "decided_at": decided,
        "phase": 2 if past_first_trial else 1,
        "phase_started_at": details.phase_started_at or (decided if past_first_trial and decided else started),
    }


def _not_after_now(moment: datetime | None) -> datetime:
    return min(moment or clock.now(), clock.now())
