"""Turns what the screen or the judge found in messages into events."""

import functools
import hashlib
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import F

from learning.capture.quota import within_quota
from learning.capture.screen import Finding
from learning.engine.facts import NO_HOME
from learning.models import Event, Message, Workspace
from learning.selectors.norms import skill_known
from learning.services.storing.events import events_store

NEAR_A_WATCHED_GROUP = 0.4
WATCHED_SENTENCES = 200

Found = tuple[str, Message, Finding]  # the event's id first


def event_key(session: str, text: str, number: int = 1) -> str:
    """The id comes from the words, so a message sent twice, or seen twice, is one event."""
    digest = hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:10]
    return f"{session}.m{digest}" + (f"-{number}" if number > 1 else "")


def findings_store(workspace: Workspace, found: Sequence[Found], *, screened: bool) -> list[Found]:
    """Store those that the quota allows, and count the others. Call it inside `locked`."""
    resolved = [each for each in found if not each[2].unresolved]
    kept = _within_quota(workspace, resolved)
    by_origin: dict[tuple[bool, str], list[Found]] = defaultdict(list)
    for each in kept:
        by_origin[each[1].historical, each[1].person].append(each)
    for (historical, person), batch in by_origin.items():
        events_store(
            workspace,
            [_ledger_fields(workspace, *each) for each in batch],
            historical=historical,
            person=person,
            screened=screened,
            messages={key: message for key, message, _ in batch},
        )
    if len(kept) < len(found):
        Workspace.objects.filter(pk=workspace.pk).update(
            skipped=F("skipped") + len(found) - len(resolved), dropped=F("dropped") + len(resolved) - len(kept)
        )
        workspace.refresh_from_db(fields=["skipped", "dropped"])
    return kept


def _ledger_fields(workspace: Workspace, key: str, message: Message, finding: Finding) -> dict[str, Any]:
    fields = {
        "v": 1,
        "id": key,
        "ts": message.at.astimezone().isoformat(timespec="seconds"),
        "session": message.session,
        "skill": NO_HOME,  # a message does not tell which skill was running
        "home": skill_known(workspace, finding.home),
        "target": message.target,
        "section": finding.section,
        "type": finding.type,
        "sub": finding.sub,
        "apr": finding.apr,
        "src": "live",
        "raw": finding.raw,
        "norm": finding.norm,
    }
    return {name: value for name, value in fields.items() if value}


def _within_quota(workspace: Workspace, found: list[Found]) -> list[Found]:
    profile = workspace.profile
    if not profile.thresholds.quota:
        return found

    @functools.cache
    def watched() -> list[str]:
        events = workspace.events.filter(intent__waiting_for__in=("events", "days", "targets", "follow-ups"))
        return list(events.order_by("-intent__rank", "pk").values_list("raw", flat=True)[:WATCHED_SENTENCES])

    def is_awaited(finding: Finding) -> bool:
        from learning.judges.similarity import similarity

        return any(similarity(finding.raw, raw) >= NEAR_A_WATCHED_GROUP for raw in watched())

    by_session: dict[str, list[Found]] = defaultdict(list)
    for each in found:
        by_session[each[1].session].append(each)
    held: dict[str, list[Finding]] = defaultdict(list)
    captured = Event.objects.filter(workspace=workspace, session__in=by_session, message__isnull=False)
    for session, kind, raw, home in captured.values_list("session", "type", "raw", "home"):
        held[session].append(Finding(kind, raw, home))
    kept: list[Found] = []
    for session, batch in by_session.items():
        verdicts = within_quota([each[2] for each in batch], held[session], profile, is_awaited=is_awaited)
        kept += [each for each, is_kept in zip(batch, verdicts, strict=True) if is_kept]
    return kept
