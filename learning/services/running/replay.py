"""A replay: history is fed in time order, the clock follows it, and rounds run as they fall due."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from typing import Any

from learning import clock
from learning.capture.messages import TypedMessage
from learning.guards.actions import Action
from learning.judges.protocol import Judge, JudgeFailed, Question, Reply
from learning.models import Workspace
from learning.selectors.backlog import FULL_ENOUGH, capture_waiting, messages_waiting, thresholds_met
from learning.selectors.lists import proposals_json, rules_json, vetoes_json, watch_json
from learning.selectors.settings import FAILURES_TO_PAUSE, configured_judge
from learning.services.changes import changing
from learning.services.judging.questions import Asker
from learning.services.rounds.lock import round_lock
from learning.services.rounds.steps import MANUAL_WAIT_SECONDS, guards_settle, personal_round, round_hold
from learning.services.running.scratch import scratch_copy
from learning.services.storing.actions import actions_store
from learning.services.storing.events import events_store
from learning.services.storing.messages import messages_store
from learning.services.storing.transactions import LEARNER, files_held
from learning.services.storing.writes import round_want

LONGEST_FILLING = timedelta(days=14)
Item = dict[str, Any] | TypedMessage


def replay(
    workspace: Workspace,
    events: Sequence[dict[str, Any]],
    messages: Sequence[TypedMessage] = (),
    *,
    dry_run: bool = False,
    on_progress: Callable[[int, int], None] | None = None,
    person: str = "",
    judge: Judge | None = None,
    actions: Sequence[Action] = (),
    stored_answers_only: bool = False,
) -> dict[str, Any]:
    """What the workspace holds as of the last event. `judge` stands in for the user's own."""
    items: list[Item] = sorted([*events, *messages], key=_moment)
    with ExitStack() as stack:
        # The copy holds the events within the window, and the window will reach back from the first item.
        with clock.pinned(min([clock.now(), *map(_moment, items[:1])])):
            learner = stack.enter_context(scratch_copy(workspace)) if dry_run else workspace
        before = set(learner.rules.values_list("code", flat=True))
        known = {_identity(item) for listed in _lists(learner).values() for item in listed}
        rounds = _Rounds(learner, judge)
        learning = _Rounds(learner, _Unasked()) if stored_answers_only and rounds.judge else rounds
        if items:
            with round_lock(learner, wait=MANUAL_WAIT_SECONDS), _rendered_at_the_end(learner):
                _feed(learner, items, learning, person, on_progress or (lambda done, total: None))
                learner.rules.exclude(code__in=before).update(delivered_at=clock.now())
                if not dry_run:
                    actions_store(learner, actions)
                    guards_settle(learner, rounds.asker())
            if not dry_run:
                personal_round(learner, rounds.asker())
        lists = _lists(learner)
        added = [item["id"] for listed in lists.values() for item in listed if _identity(item) not in known]
        return lists | {
            "learned": _learned(learner, before),
            "added": added,
            "judge_error": learning.failure,
            "unjudged": capture_waiting(learner),
        }


def _lists(workspace: Workspace) -> dict[str, list[dict[str, Any]]]:
    return {
        "rules": rules_json(workspace),
        "proposals": proposals_json(workspace),
        "vetoes": vetoes_json(workspace),
        "watch": watch_json(workspace),
    }


def _identity(item: dict[str, Any]) -> tuple[str, int]:
    """A watched group that has grown counts as taught by this history."""
    return item["id"], len(item["events"]) if "waiting_for" in item else 0


@contextmanager
def _rendered_at_the_end(workspace: Workspace) -> Iterator[None]:
    try:
        with files_held():
            yield
    finally:
        with changing(workspace):
            pass


class _Unasked:
    """Stands where the judge stood in a preview, so that what it did not answer then stays unanswered."""

    name = "preview"

    def ask(self, question: Question) -> Reply:
        raise JudgeFailed("it did not answer during the preview")


class _Rounds:
    def __init__(self, workspace: Workspace, judge: Judge | None) -> None:
        self.workspace, self.accounted = workspace, judge is None
        self.judge = judge or (None if workspace.demo else configured_judge())
        self.failure, self.failures_in_a_row = "", 0

    def asker(self) -> Asker:
        asker = Asker(self.workspace, self.judge, accounted=self.accounted)
        asker.silent = self.failures_in_a_row >= FAILURES_TO_PAUSE
        return asker

    def are_filling(self) -> bool:
        """Whether a round would put a half-empty question, which the next sessions are about to fill."""
        waiting = messages_waiting(self.workspace)
        if not self.judge or not 0 < waiting.count() < FULL_ENOUGH:
            return False
        return not waiting.filter(at__lt=clock.now() - LONGEST_FILLING).exists()

    def run(self) -> bool:
        """Whether it read or changed anything."""
        asker = self.asker()
        given_up = asker.silent
        round_ = round_hold(self.workspace, asker, "replay", LEARNER)
        if not given_up:
            self.failures_in_a_row = self.failures_in_a_row + 1 if asker.failure else 0
        self.failure = asker.failure or self.failure
        return round_.changed or bool(round_.audit["events"]["count"])


def _feed(
    workspace: Workspace, items: list[Item], rounds: _Rounds, person: str, on_progress: Callable[[int, int], None]
) -> None:
    session_ends = {_session(item): position for position, item in enumerate(items, 1)}
    fed = 0
    horizon = clock.horizon()
    last = next((moment for moment in map(_moment, reversed(items)) if moment <= horizon), clock.now())
    earlier = workspace.rounds.filter(trigger="replay").order_by("pk").last()
    for end in sorted(session_ends.values()):
        chunk, fed = items[fed:end], end
        with clock.pinned(min(_moment(chunk[-1]), last), replaying=True):
            events = [item for item in chunk if isinstance(item, dict)]
            typed = [item for item in chunk if isinstance(item, TypedMessage)]
            added = events_store(workspace, events, historical=True, person=person).added if events else 0
            added += messages_store(workspace, typed, historical=True, person=person) if typed else 0
            earlier = None if added else earlier
            if earlier and clock.now() < earlier.started_at and fed < len(items):
                continue  # a run that was interrupted has been here, and its clock must not go back
            if earlier and earlier.status != "done":
                earlier = None
                rounds.run()
            while not rounds.are_filling() and thresholds_met(workspace) and rounds.run():
                pass
            while fed == len(items) and rounds.run():
                pass
        on_progress(fed, len(items))
    if workspace.events.filter(at__range=(last, clock.horizon())).exclude(at=last).exists():
        round_want(workspace)  # which brings the watch pool back to the present
    # Messages are kept from when they were read, not from when they were typed.
    read = workspace.messages.filter(key__in=[item.id for item in items if isinstance(item, TypedMessage)])
    read.update(read_at=clock.now())


def _moment(item: Item) -> datetime:
    return item.at if isinstance(item, TypedMessage) else datetime.fromisoformat(item["ts"]).astimezone()


def _session(item: Item) -> str:
    return item.session if isinstance(item, TypedMessage) else item["session"]


def _learned(workspace: Workspace, before: set[str]) -> list[dict[str, Any]]:
    return [
        {
            "id": rule.code,
            "at": rule.created_at.astimezone().isoformat(timespec="minutes"),
            "text": rule.text,
            "saved": rule.evidence.filter(at__gt=rule.created_at).count(),
        }
        for rule in workspace.rules.order_by("created_at", "code")
        if rule.code not in before
    ]
