"""learn-state.json in and out.

The postamble adds to the counters without our lock. A round therefore takes off what they read when it began,
and never sets them, so whatever was added meanwhile is still there for the next.
"""

import json
from collections.abc import Iterable
from typing import Any

from django.db.models import F

from learning import clock
from learning.models import ReadMark, Workspace
from learning.models.prepared import prepared
from learning.services.files.workspace_files import Renders, back_up
from learning.services.storing.transactions import locked
from learning.workspace.learn_state import COUNTERS, STATE, read_state, state_text
from learning.workspace.safe_files import inside, read_text
from smlearn_base.errors import Refused

MOST_LISTED = 200
_TRIES = 5


def state_read(workspace: Workspace) -> None:
    """Note the counters for the next round, and take over the postamble's counts of skipped and dropped messages."""
    text = read_text(inside(workspace.root, STATE))
    state = read_state(text)
    counters = {key: state[key] for key in (*COUNTERS, "learn_count")}
    noted = _noted(workspace, state)
    if not text.strip() or counters == noted or workspace.rounds.filter(status="running").exists():
        return
    with locked(workspace):
        if state["learn_count"] < workspace.round_count:
            return  # the export of the last round is still to come
        Workspace.objects.filter(pk=workspace.pk).update(
            round_count=state["learn_count"],  # the pack's inline rounds count too
            **{key: F(key) + max(state[key] - noted[key], 0) for key in ("skipped", "dropped")},
        )
        ReadMark.objects.update_or_create(
            workspace=workspace, path=STATE, defaults={"fingerprint": json.dumps(counters)}
        )
        workspace.refresh_from_db()


def state_export(workspace: Workspace, renders: Renders, *, overwrite: bool = False) -> None:
    for _ in range(_TRIES):
        found: str | None
        try:
            found = read_text(renders.layout.file(STATE))
            before = read_state(found if found.strip() else renders.last(STATE))
        except Refused:
            if not overwrite:
                return  # reading it warns
            back_up(workspace, STATE)
            found, before = None, read_state(renders.last(STATE))
        state = before | _exported(workspace, before)
        if state != before:
            state["ts"] = _later_than(before["ts"])
        unchanged = found if found and found.strip() and state == before else ""
        if renders.write(STATE, unchanged or state_text(state), found=found):
            return
    raise Refused("learn-state.json keeps changing")


def _noted(workspace: Workspace, state: dict[str, Any]) -> dict[str, int]:
    """The counters as last read, if no round has taken them off since."""
    marks = prepared(lambda its: its.read_marks.filter(path=STATE), workspace)
    noted = json.loads(marks[0].fingerprint) if marks else {}
    if noted.get("learn_count") == state["learn_count"]:
        return noted
    return dict.fromkeys(COUNTERS, 0) | {"learn_count": min(state["learn_count"], workspace.round_count)}


def _exported(workspace: Workspace, state: dict[str, Any]) -> dict[str, Any]:
    if not prepared(lambda its: its.rounds.filter(status="done").values("pk")[:1], workspace):
        return {}  # what a takeover found stands until the first round
    watched = prepared(_watched, workspace)
    phrases = prepared(_latest_phrases, workspace)
    exported: dict[str, Any] = {
        "vocab": phrases[::-1],
        "watch": [{"fingerprint": fingerprint, "count": len(events)} for fingerprint, events in watched],
    }
    if state["learn_count"] < workspace.round_count:
        noted = _noted(workspace, state)
        waiting = workspace.events.filter(processed=False).order_by("pk").values_list("key", flat=True)
        last = workspace.last_round_at
        exported |= {key: max(state[key] - noted[key], 0) for key in COUNTERS} | {
            "cursor": workspace.cursor or None,
            "last_learn": last.astimezone().strftime("%Y-%m-%dT%H:%M") if last else None,
            "learn_count": workspace.round_count,
            "carryover": list(waiting[:MOST_LISTED]),
        }
    return exported


def _watched(workspace: Workspace) -> Iterable[tuple[str, list[str]]]:
    watched = workspace.intents.exclude(waiting_for="").order_by("-rank", "pk")
    return watched.values_list("fingerprint", "watched_events")[:MOST_LISTED]


def _latest_phrases(workspace: Workspace) -> Iterable[str]:
    return workspace.intents.filter(provisional=False).order_by("-pk").values_list("phrase", flat=True)[:MOST_LISTED]


def _later_than(earlier: object) -> str:
    """`ts` is the postamble's optimistic lock, so it must change even within the same minute."""
    minute = clock.now().strftime("%Y-%m-%dT%H:%M")
    return clock.now().strftime("%Y-%m-%dT%H:%M:%S.%f") if str(earlier).startswith(minute) else minute
