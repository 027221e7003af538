"""Storing events: in bulk, once each, with secrets taken out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from learning import clock
from learning.capture.quotations import FORGOTTEN, FORGOTTEN_BRIEFLY
from learning.capture.redact import alike_but_for_redaction, redact, redact_fields, says_nothing
from learning.capture.standing import is_standing
from learning.models import BadLine, Event, Message, Session, Workspace
from learning.models.prepared import prepared
from learning.services.storing.transactions import locked
from learning.workspace.event_fields import FIELDS, iso_text, parse_event
from learning.workspace.ledger import BadRow, append_events
from smlearn_base.digests import digest_of

BATCH = 900  # events in one transaction, and values in one query
_SHOWN_CHARACTERS = 200
_COLUMNS = {name: name for name in FIELDS} | {"id": "key", "intent": "given_intent"}


@dataclass
class Stored:
    added: int = 0
    repeated: int = 0
    renamed: list[tuple[str, str]] = field(default_factory=list)  # an id that was taken, and the one given instead


def events_store(
    workspace: Workspace,
    events: Iterable[Mapping[str, Any]],
    *,
    historical: bool = False,
    person: str = "",
    screened: bool = False,
    messages: Mapping[str, Message] | None = None,
) -> Stored:
    """An event that is stored already is left alone; one with a stored id but other content gets a new id."""
    stored = Stored()
    remaining = iter(events)
    while batch := [_row(workspace, fields) for fields in islice(remaining, BATCH)]:
        new: list[tuple[str, Event]] = []
        if _unknown(workspace, batch):
            with locked(workspace, shows_in_files=False):
                new = _unknown(workspace, batch)
                for key, event in new:
                    event.message = (messages or {}).get(event.key)
                    event.historical, event.person, event.screened = historical, person, screened
                    event.standing = is_standing(event.raw)
                    if key != event.key:
                        stored.renamed.append((event.key, key))
                        event.key = key
                created = Event.objects.bulk_create(event for _, event in new)
                _sessions_note(workspace, created)
                _evidence_rejoin(workspace, created)
        stored.added += len(new)
        stored.repeated += len(batch) - len(new)
    return stored


def event_record(workspace: Workspace, fields: Mapping[str, Any], *, session: str, person: str = "") -> Event:
    """One event that is happening now. The same words in the same session give the event that is there."""
    given = {name: value for name, value in fields.items() if value not in (None, "")}
    clean = parse_event({"ts": iso_text(clock.now()), **given, "id": "new", "session": session}, workspace.profile)
    clean = redact_fields(clean, broad_trades=workspace.profile.broad_trades)
    with locked(workspace):
        earlier = workspace.events.filter(session=clean["session"])
        if same := earlier.filter(raw=clean["raw"], type=clean["type"], target=clean.get("target", "")).first():
            return same
        number = earlier.count() + 1
        while workspace.events.filter(key=f"{clean['session']}.{number}").exists():
            number += 1
        clean["id"] = f"{clean['session']}.{number}"
        events_store(workspace, [clean], person=person)
        if workspace.has_files and (Path(workspace.root) / ".learning").is_dir():
            append_events(Path(workspace.root), [clean])
        return workspace.events.get(key=clean["id"])


def bad_lines_store(workspace: Workspace, source: str, rows: Sequence[BadRow]) -> None:
    """A line that is met again, as in an archive of its ledger, stays one row."""
    lines = {
        digest: BadLine(
            workspace=workspace,
            source=source,
            number=row.number,
            cause={language: redact(cause) for language, cause in row.cause.as_json().items()},
            text=redact(row.text)[:_SHOWN_CHARACTERS],
            digest=digest,
        )
        for row in rows
        for digest in [digest_of([row.number, row.text])]
    }
    BadLine.objects.bulk_create(
        lines.values(), update_conflicts=True, unique_fields=["workspace", "digest"], update_fields=["source"]
    )


def _row(workspace: Workspace, fields: Mapping[str, Any]) -> Event:
    profile = workspace.profile
    clean = {"src": "live"} | redact_fields(parse_event(dict(fields), profile), broad_trades=profile.broad_trades)
    at = datetime.fromisoformat(clean["ts"]).astimezone()
    # Skills are left out: their spelling follows the profile, which may change between two readings.
    digest = digest_of([clean.get(name) for name in FIELDS if name not in ("skill", "home")])
    columns = {column: clean[name] for name, column in _COLUMNS.items() if name in clean}
    if clean["raw"] in (FORGOTTEN, FORGOTTEN_BRIEFLY) or says_nothing(clean["raw"]):
        columns |= {"raw": "", "norm": "", "given_intent": "", "forgotten": True, "processed": True}
    return Event(workspace_id=workspace.pk, at=at, day=at.date(), digest=digest, **columns)


def _unknown(workspace: Workspace, batch: list[Event]) -> list[tuple[str, Event]]:
    """The events that are not stored yet, each with the id to store it under."""

    def spare(event: Event) -> str:
        return f"{event.key}~{event.digest[:8]}"

    known = workspace.events.filter(key__in=[key for event in batch for key in (event.key, spare(event))])
    rows = list(known.values_list("key", "digest", "at", "forgotten"))
    digests = {key: digest for key, digest, _, _ in rows}
    # Its line in the ledger was blanked, so only the time tells it from another event with that id.
    forgotten = {(key.partition("~")[0], at) for key, _, at, erased in rows if erased}
    new = []
    for event in batch:
        if digests.get(event.key) == event.digest or spare(event) in digests or (event.key, event.at) in forgotten:
            continue
        if event.key in digests and _was_redacted_otherwise(workspace, event):
            continue
        key = spare(event) if event.key in digests else event.key
        digests[key] = event.digest
        new.append((key, event))
    return new


def _was_redacted_otherwise(workspace: Workspace, event: Event) -> bool:
    """The digest is of the redacted text, so better patterns give a line that was read before another one."""
    columns = [column for column in _COLUMNS.values() if column not in ("key", "skill", "home")]
    return any(
        all(alike_but_for_redaction(stored[column], getattr(event, column)) for column in columns)
        for stored in workspace.events.filter(key=event.key, at=event.at).values(*columns)
    )


def _evidence_rejoin(workspace: Workspace, events: list[Event]) -> None:
    """A rule or veto that was recovered from the files gets its evidence back when that is imported again."""
    by_key = {event.key: event for event in events}
    for table in ("rules", "vetoes"):
        for record in prepared(
            lambda its, name: getattr(its, name).filter(imported__has_key="source_events"), workspace, table
        ):
            awaited = record.imported["source_events"]
            if arrived := [by_key[key] for key in awaited if key in by_key]:
                with locked(workspace):  # evidence does show in the files
                    record.evidence.add(*arrived)
                    record.imported["source_events"] = [key for key in awaited if key not in by_key]
                    record.save(update_fields=["imported"])


def _sessions_note(workspace: Workspace, events: list[Event]) -> None:
    first = {event.session: event for event in sorted(events, key=lambda event: event.at, reverse=True)}
    existing = workspace.sessions.filter(key__in=first)
    existing.filter(counted=True).update(counted=False)
    for session in existing.only("key", "started_at", "workspace"):
        if (began := first.pop(session.key).at) < session.started_at:
            workspace.sessions.filter(pk=session.pk).update(started_at=began)
    Session.objects.bulk_create(
        (
            Session(workspace_id=workspace.pk, key=key, started_at=e.at, historical=e.historical, person=e.person)
            for key, e in first.items()
        ),
        ignore_conflicts=True,
    )
