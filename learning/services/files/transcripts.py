"""Reading transcripts into the database: whole on import, and a live session's from where the last reading stopped."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from learning.agents.hooks.phrases import parse_phrase
from learning.capture.messages import TypedMessage
from learning.capture.transcripts import Transcript, with_side_transcripts
from learning.guards.actions import Action
from learning.models import Session, SessionStart, Workspace
from learning.selectors.actions import keeps_actions, transcript_mark
from learning.services.storing.actions import BATCH, actions_store
from learning.services.storing.messages import messages_store
from learning.services.storing.session_starts import folder_of, starts_in, starts_store
from learning.workspace.safe_files import stamp
from smlearn_base.words import Words

BEFORE_THE_START = timedelta(minutes=1)  # a resumed or forked conversation's file opens with its past


def transcripts_import(workspace: Workspace, paths: Sequence[Path], warn: Callable[[Words], None]) -> int:
    """Returns how many messages were new."""
    return messages_store(workspace, messages_storing_actions(workspace, paths, warn), historical=True)


def messages_storing_actions(
    workspace: Workspace, paths: Sequence[Path], warn: Callable[[Words], None]
) -> Iterator[TypedMessage]:
    """The transcripts' messages. Their actions are stored on the way."""
    actions: list[Action] = []
    starts: list[SessionStart] = []
    for path in with_side_transcripts(paths):
        transcript = Transcript(path, with_actions=keeps_actions(workspace))
        typed = []
        for message in transcript.messages(warn):
            typed.append((message.session, message.at.timestamp()))
            yield message
        starts += starts_in(workspace, transcript, typed)
        actions += transcript.actions
        if len(actions) >= BATCH:
            actions_store(workspace, actions)
            actions.clear()
    actions_store(workspace, actions)
    starts_store(workspace, starts)


def transcript_follow(session: Session, main: Path, target: str) -> None:
    """The session's new actions, and what the person typed where no prompt hook saw it."""
    workspace, since = session.workspace, session.started_at - BEFORE_THE_START
    for path in with_side_transcripts([main]):
        mark, _ = workspace.read_marks.get_or_create(path=transcript_mark(session.key, path.name))
        if (now := stamp(path)) in (mark.fingerprint, ""):
            continue
        offset = mark.offset if mark.offset <= path.stat().st_size else 0
        transcript = Transcript(path, offset=offset, with_actions=keeps_actions(workspace))
        unseen = [
            replace(message, session=session.key, target=target, follows_turn=False)
            for message in transcript.messages(lambda _warning: None)
            if message.aside and message.at >= since and not parse_phrase(message.text)
        ]
        messages_store(workspace, unseen)
        if path == main and not offset and (folder := folder_of(workspace, transcript)):
            began = {"session": session.key, "at": session.started_at, "agent": session.agent, "folder": folder}
            starts_store(workspace, [SessionStart(workspace=workspace, **began)])
        for action in transcript.actions:
            action.session = session.key
        actions_store(workspace, (action for action in transcript.actions if action.at >= since.timestamp()))
        workspace.read_marks.filter(pk=mark.pk).update(offset=transcript.reading.turn_offset, fingerprint=now)
