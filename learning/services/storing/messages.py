"""Stores what people typed, once and redacted, and erases it when its time is up."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import islice

from django.utils import timezone

from learning import clock
from learning.capture.exclusions import is_excluded
from learning.capture.messages import TRANSCRIPT_MARK, TypedMessage, clean_context, clean_message
from learning.capture.redact import redact_name
from learning.capture.replies import is_reply
from learning.capture.screen import Finding, screen
from learning.capture.subjects import Subjects
from learning.capture.twins import SAME_MOMENT, Twins
from learning.capture.typed import typed_text
from learning.models import Message, Session, Workspace
from learning.selectors.norms import known_targets
from learning.services.storing.capture_events import event_key, findings_store
from learning.services.storing.transactions import locked
from smlearn_base.text import storable

RETENTION = timedelta(days=90)
BATCH = 500


def messages_store(
    workspace: Workspace, messages: Iterable[TypedMessage], *, historical: bool = False, person: str = ""
) -> int:
    """Store those not seen before, with the offline screen's provisional events, and return how many they were."""
    added = 0
    profile, subjects = workspace.profile, _subjects(workspace)
    twins = Twins()
    # A replay pins the clock in the past, but the 90 days run from the real reading.
    read_at = timezone.now() if historical else clock.now()
    for batch in _unseen(workspace, messages):
        screened = []
        for message in batch:
            if not (text := clean_message(typed_text(message.text), broad_trades=profile.broad_trades)):
                continue
            excluded = is_excluded(text)
            context = clean_context(message.context, broad_trades=profile.broad_trades) if is_reply(text) else ""
            row = Message(
                workspace_id=workspace.pk,
                key=storable(message.id),
                text=text,
                context=context,
                awaits_claim=bool(context) and message.follows_turn,
                at=message.at.astimezone(),
                session=storable(message.session),
                target=redact_name(subjects.of(message) if subjects else message.target),
                person=person,
                historical=historical,
                state="excluded" if excluded else "new",
                read_at=read_at,
            )
            screened.append((row, None if excluded else screen(text, profile)))
        if screened:
            with locked(workspace):
                added += _insert(workspace, screened, twins)
    return added


def messages_expire(workspace: Workspace) -> None:
    """Erase messages and the agent's words after 90 days. Their ids stay, so that they are not read in again."""
    limit = clock.now() - RETENTION
    workspace.messages.filter(read_at__lt=limit).exclude(state="erased").update(text="", context="", state="erased")
    workspace.sessions.filter(output_at__lt=limit).exclude(output="").update(output="")
    workspace.questions.filter(kind="check", asked_at__lt=limit).delete()
    workspace.questions.filter(kind="capture", subject__read_on__lte=limit.date().isoformat()).delete()


def _subjects(workspace: Workspace) -> Subjects | None:
    if workspace.profile.session_as_target:
        return None  # the target is the branch, which the message names
    latest = workspace.messages.order_by("-at").values_list("target", flat=True)
    return Subjects(known_targets(workspace), lambda session: latest.filter(session=session).first() or "")


def _unseen(workspace: Workspace, messages: Iterable[TypedMessage]) -> Iterator[list[TypedMessage]]:
    seen: set[str] = set()
    stream = iter(messages)
    while batch := list(islice(stream, BATCH)):
        seen.update(_stored_keys(workspace, [storable(message.id) for message in batch]))
        unseen = []
        for message in batch:
            if (key := storable(message.id)) not in seen:
                seen.add(key)
                unseen.append(message)
        yield unseen


def _stored_keys(workspace: Workspace, keys: list[str]) -> set[str]:
    return set(workspace.messages.filter(key__in=keys).values_list("key", flat=True))


def _insert(workspace: Workspace, screened: Sequence[tuple[Message, Finding | None]], twins: Twins) -> int:
    sessions = {row.session for row, _ in screened}
    stored_keys = set()
    stored: Counter[tuple[str, bool]] = Counter()
    for key, session, text in workspace.messages.filter(session__in=sessions).values_list("key", "session", "text"):
        stored_keys.add(key)
        stored[event_key(session, text), key.startswith(TRANSCRIPT_MARK)] += 1
    stored_keys |= _stored_keys(workspace, [row.key for row, _ in screened])  # by another process, meanwhile
    forgotten = dict(workspace.events.filter(session__in=sessions).values_list("key", "forgotten"))
    if times := [row.at for row, _ in screened if row.key.startswith(TRANSCRIPT_MARK)]:
        around = workspace.messages.filter(at__range=(min(times) - SAME_MOMENT, max(times) + SAME_MOMENT))
        twins.know_hooked(around.exclude(key__startswith=TRANSCRIPT_MARK).values_list("at", "text"))

    rows, found = [], []
    for row, finding in screened:
        words, from_transcript = event_key(row.session, row.text), row.key.startswith(TRANSCRIPT_MARK)
        twin = (words, not from_transcript)
        if row.key in stored_keys or forgotten.get(words):
            continue
        if twins.pair(twin, stored=stored[twin]):
            continue
        if from_transcript and not stored[twin] and twins.was_hooked(row.at, row.text):
            continue
        if stored[twin] or stored[words, from_transcript] or words in forgotten:
            row.state = "excluded"  # sent twice
        elif finding:
            row.state = "screened"
            found.append((words, row, finding))
        if row.state == "excluded" and not row.awaits_claim:
            row.context = ""
        stored[words, from_transcript] += 1
        rows.append(row)
    Message.objects.bulk_create(rows)
    _sessions_add(workspace, rows)
    findings_store(workspace, found, screened=True)
    return len(rows)


def _sessions_add(workspace: Workspace, rows: Sequence[Message]) -> None:
    earliest = {row.session: row for row in sorted(rows, key=lambda row: row.at, reverse=True)}
    Session.objects.bulk_create(
        [
            Session(workspace=workspace, key=key, started_at=row.at, person=row.person, historical=row.historical)
            for key, row in earliest.items()
        ],
        ignore_conflicts=True,
    )
