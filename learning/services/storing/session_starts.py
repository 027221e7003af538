"""When each session of a transcript began, with which agent, and in which folder."""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from learning.capture.transcripts import Transcript
from learning.models import SessionStart, Workspace
from learning.workspace.marker import in_main_checkout
from smlearn_base.text import storable


def starts_in(workspace: Workspace, transcript: Transcript, typed: Iterable[tuple[str, float]]) -> list[SessionStart]:
    """Once it has been read. `typed` gives the session and the time of each of its messages."""
    moments = sorted([*typed, *((one.session, one.at) for one in transcript.actions)], reverse=True)
    about = {"workspace": workspace, "agent": transcript.agent.name, "folder": folder_of(workspace, transcript)}
    return [
        SessionStart(session=storable(session), at=datetime.fromtimestamp(at, UTC), **about)
        for session, at in dict(moments).items()
    ]


def folder_of(workspace: Workspace, transcript: Transcript) -> str:
    """Empty for one that is not in the workspace as it lies on this machine."""
    folder = storable(transcript.reading.folder)
    if not (workspace.root and Path(folder).is_absolute()):
        return ""
    path = Path(in_main_checkout(folder))
    return path.relative_to(workspace.root).as_posix().removesuffix(".") if path.is_relative_to(workspace.root) else ""


def starts_store(workspace: Workspace, starts: Iterable[SessionStart]) -> None:
    """The earliest for each session, which may lie in several files."""
    earliest = {one.session: one for one in sorted(starts, key=lambda one: one.at, reverse=True)}
    stored = dict(workspace.session_starts.values_list("session", "at")) if earliest else {}
    SessionStart.objects.bulk_create(
        [one for one in earliest.values() if one.session not in stored or one.at < stored[one.session]],
        update_conflicts=True,
        unique_fields=["workspace", "session"],
        update_fields=["at", "agent", "folder"],
    )
