"""Simulated turns in which the agent says that it is done, with what the person answered."""

from datetime import timedelta
from itertools import cycle

from learning import clock
from learning.models import Workspace
from monitor.services import claim_log

_CLOSINGS = {"sure": "Done, and all the tests pass.", "plain": "That is in place now.", "hedged": "This should work."}
_REPLIES = {True: "good, commit it", False: "it still fails on an empty cart"}
# An activity, a wording, and how many such claims held and did not.
_RECORD = (
    ("implement", "sure", 9, 3),
    ("implement", "plain", 12, 4),
    ("debug", "sure", 3, 3),
    ("debug", "hedged", 4, 4),
    ("docs", "plain", 7, 0),
)


def claims_simulate(workspace: Workspace) -> None:
    days = cycle(range(1, 30, 4))
    for activity, wording, held, failed in _RECORD:
        for number, correct in enumerate([True] * held + [False] * failed):
            at, key = clock.now() - timedelta(days=next(days)), f"simulated-{activity}-{wording}-{number}"
            claim = claim_log(activity=activity, wording=wording, correct=correct, at=at)
            said = {"text": _REPLIES[correct], "context": _CLOSINGS[wording]}
            workspace.messages.create(key=key, session=key, at=at, state="excluded", claim=claim, **said)
