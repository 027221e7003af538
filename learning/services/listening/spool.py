"""Take in what hooks spooled: messages, the rules that sessions were given, the agent's turns and typed commands."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from pathlib import Path

from filelock import FileLock, Timeout

from learning.agents.limits import SESSION_OUTPUT_CHARACTERS
from learning.agents.local.foreign_records import foreign_records_drop
from learning.agents.local.local_files import SPOOL, leave_notice, own_folder
from learning.agents.local.records import Record, parse_record
from learning.agents.local.spool import spooled_files, spooled_record
from learning.capture.messages import CONTEXT_CHARACTERS, TypedMessage
from learning.capture.redact import redact
from learning.models import Session, Workspace
from learning.services.files.delivery import overflow_propose
from learning.services.files.transcripts import transcript_follow
from learning.services.listening.chat import typed_command_run
from learning.services.storing.messages import messages_store
from learning.services.storing.tallies import tallies_report
from learning.services.storing.transactions import locked
from smlearn_base.errors import Refused
from smlearn_base.words import Words

BATCH = 500  # records to a transaction
LOCK_SECONDS = 30
TURN_BREAK = "\n\n[next turn]\n\n"


def spool_read(workspace: Workspace) -> list[Words]:
    """A record's file is removed only once it is stored, and storing it twice is harmless."""
    if not workspace.has_files or not spooled_files(workspace.root):
        return []
    try:
        with FileLock(Path(own_folder(workspace.root, SPOOL)).with_suffix(".lock"), timeout=LOCK_SECONDS):
            return _drain(workspace)
    except Timeout:
        return [Words("another process is still reading the hooks' records")]


def _drain(workspace: Workspace) -> list[Words]:
    warnings = foreign_records_drop(Path(workspace.root))
    paths = spooled_files(workspace.root)
    for first in range(0, len(paths), BATCH):
        batch = paths[first : first + BATCH]
        warnings += spool_apply(workspace, [spooled_record(path) for path in batch])
        for path in batch:
            Path(path).unlink()
    return warnings


def spool_apply(workspace: Workspace, records: Sequence[object], *, person: str = "") -> list[Words]:
    """Returns what the person should hear: why a record was skipped, and what came of each command."""
    told: list[Words] = []
    checked = []
    for fields in records:
        try:
            checked.append(parse_record(fields))
        except Refused as refusal:
            told.append(refusal.words)
    for are_commands, run in groupby(checked, lambda record: record.kind == "command"):
        if not are_commands:
            _conversations_store(workspace, list(run), person)
            continue
        for record in run:
            for outcome in typed_command_run(workspace, record, person=person):
                told.append(outcome)
                if workspace.has_files:
                    leave_notice(workspace.root, outcome.in_language(workspace.profile.language))
    return told


def _conversations_store(workspace: Workspace, records: list[Record], person: str) -> None:
    messages = []
    heard: dict[str, dict[str, datetime]] = {}
    with locked(workspace):
        sessions: dict[str, Session] = {}
        for record in records:
            if record.session not in sessions:
                beginning = {"started_at": record.moment, "person": person}
                sessions[record.session], _ = workspace.sessions.get_or_create(key=record.session, defaults=beginning)
            session = sessions[record.session]
            if session.person != person:
                continue  # a team member cannot speak in another's session
            if record.kind == "message":
                if record.session not in heard:
                    stored = workspace.messages.filter(session=record.session)
                    heard[record.session] = dict(stored.values_list("key", "at"))
                messages.append(_message(record, session, heard[record.session]))
            _session_note(session, record)
            if record.guards:
                tallies_report(session, record.guards, record.moment)
        for session in sessions.values():
            session.save()
    messages_store(workspace, messages, person=person)
    # A path that a workstation names is never opened on the server.
    for record in {
        one.transcript: one for one in records if one.transcript and workspace.has_files and not person
    }.values():
        transcript_follow(sessions[record.session], Path(record.transcript), record.target)
    overflow_propose(workspace, {code for record in records for code in record.left_out}, where="session")


def _message(record: Record, session: Session, heard: dict[str, datetime]) -> TypedMessage:
    """`heard` has the ids and times of the session's messages so far, and gains this one."""
    key, turn_at = record.key, session.output_at
    follows_turn = bool(turn_at and turn_at <= record.moment and all(at < turn_at for at in heard.values()))
    if key in heard and (follows_turn or max(heard.values()) > heard[key]) and record.moment > max(heard.values()):
        key = f"{key}-{record.at:.3f}"  # the same words again, such as "still failing" about another turn
    heard.setdefault(key, record.moment)
    context = session.output.rpartition(TURN_BREAK)[2][-CONTEXT_CHARACTERS:]
    return TypedMessage(key, record.text, record.moment, record.session, record.target, context, follows_turn)


def _session_note(session: Session, record: Record) -> None:
    session.agent = session.agent or record.agent
    session.started_at = min(session.started_at, record.moment)
    session.ended = record.kind == "end" or (session.ended and record.kind == "turn")
    if record.given is not None:
        session.given = sorted({*(session.given or ()), *record.given})
    is_new_turn = record.kind == "turn" and not (session.output_at and record.moment <= session.output_at)
    text = redact(record.text, broad_trades=session.workspace.profile.broad_trades)
    if is_new_turn and not (text and session.output.endswith(text)):
        session.output = TURN_BREAK.join(filter(None, [session.output, text]))[-SESSION_OUTPUT_CHARACTERS:]
        session.output_at = record.moment
        session.checked = False
