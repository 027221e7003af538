"""What waits for a round or a judge, and whether a round is due."""

import math
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from learning import clock
from learning.judges.questions import CAPTURE_MESSAGES, LABEL_EVENTS
from learning.models import Event, JudgeCall, Message, Workspace
from learning.models.prepared import prepared, reread
from learning.selectors.facts import new_events, new_sessions, window_events
from learning.selectors.personal import placements_await_judge
from learning.selectors.scans import norms_changed
from learning.selectors.settings import judge_state
from learning.selectors.trials import trials_due
from smlearn_base.words import Words

PROVISIONAL = ("", "offline")
CHECKUP = "checkup"  # the workspace's option that tells of the last one


def awaiting_judge(events: QuerySet[Event]) -> QuerySet[Event]:
    return events.exclude(type="approval").filter(labelled_by__in=PROVISIONAL, label_passed=False)


RETRY_AFTER = timedelta(minutes=10)
LONGEST_WAIT = timedelta(hours=23)
# Averages of replays of real histories. An event's share covers labelling, drafts and scans.
EVENTS_A_MESSAGE, EVENTS_A_CALL, TOKENS_A_MESSAGE, TOKENS_AN_EVENT = 0.25, 4, 170, 900
FULL_ENOUGH = CAPTURE_MESSAGES * 3 // 4  # messages that are worth a call of their own


def capture_waiting(workspace: Workspace) -> int:
    """How many messages no judge has read."""
    return messages_waiting(workspace).count()


def messages_waiting(workspace: Workspace) -> QuerySet[Message]:
    return workspace.messages.filter(state__in=("new", "screened"))


def mentor_inbox_is_clear(workspace: Workspace) -> bool:
    return not prepared(
        lambda its: its.proposals.filter(status="open", kind="mentor", evidence__src="mentor")[:1], workspace
    )


def round_due(workspace: Workspace) -> bool:
    if workspace.paused or _awaits_checkup_answer(workspace):
        return False
    return thresholds_met(workspace) or _judge_has_work(workspace)


def _awaits_checkup_answer(workspace: Workspace) -> bool:
    """A newcomer has agreed to one reading, and not to learning that goes on by itself."""
    is_unanswered = CHECKUP in workspace.options and not workspace.options[CHECKUP].get("answered")
    return is_unanswered and not workspace.round_count and not workspace.sessions.filter(historical=False).exists()


def thresholds_met(workspace: Workspace) -> bool:
    reread(workspace)
    limits = workspace.profile.thresholds
    new = new_events(workspace)
    return (
        workspace.round_wanted
        or new_sessions(workspace).count() >= limits.due_sessions
        or new.exclude(src="mentor").count() >= limits.due_events
        or new.filter(standing=True).exclude(src="mentor").exclude(type="approval").exists()
        or new.filter(note__icontains="rule-conflict").exists()
        or (new.filter(src="mentor").exists() and mentor_inbox_is_clear(workspace))
        or _has_waited_a_day(workspace)
        or trials_due(workspace)
        or norms_changed(workspace)
    )


def _has_waited_a_day(workspace: Workspace) -> bool:
    """Too little for a threshold is still read within a day."""
    limit = clock.now() - LONGEST_WAIT
    if clock.is_replaying() or (workspace.last_round_at or workspace.created_at) > limit:
        return False
    unread = messages_waiting(workspace).filter(at__lt=limit).exists() and judge_state().configured
    return unread or new_events(workspace).exclude(src="mentor").filter(at__lt=limit).exists()


def _judge_has_work(workspace: Workspace) -> bool:
    """Questions that earlier rounds left open are put again, when the judge may be up to them."""
    state = judge_state()
    if workspace.demo or not state.configured or state.resting or not state.automatic_calls_left:
        return False
    if state.error and JudgeCall.objects.filter(at__gt=timezone.now() - RETRY_AFTER).exclude(error="").exists():
        return False
    return (
        awaiting_judge(window_events(workspace).filter(processed=True)).exists()
        or workspace.intents.filter(waiting_for="judge").exists()
        or placements_await_judge(workspace)
        or capture_waiting(workspace) >= FULL_ENOUGH
    )


def calls_needed(workspace: Workspace) -> int:
    """The most calls that capturing and labelling the backlog takes. Each group that qualifies adds one or two."""
    messages = capture_waiting(workspace)
    return calls_for(events=awaiting_judge(window_events(workspace)).count(), messages=messages)


def calls_for(*, events: int, messages: int) -> int:
    return math.ceil(messages / CAPTURE_MESSAGES) + math.ceil((events + messages) / LABEL_EVENTS)


@dataclass(frozen=True)
class Cost:
    """Of judging a backlog, from the first reading to the drafts."""

    messages: int
    events: int
    calls: int
    tokens: int

    @property
    def words(self) -> Words:
        return Words(
            "{messages:,} messages and {events:,} events await the judge: about {calls:call|calls} and "
            "{tokens:,} tokens.",
            messages=self.messages,
            events=self.events,
            calls=self.calls,
            tokens=self.tokens,
        )

    def duration(self, calls_a_day: int) -> Words:
        if not calls_a_day:
            return Words("Automatic calls are off, so it waits for a manual round.")
        days = math.ceil(self.calls / calls_a_day)
        return Words(
            "At {calls_a_day} automatic calls a day that takes up to {days:day|days}; a manual round does it at once.",
            calls_a_day=calls_a_day,
            days=days,
        )


def cost_for(*, events: int, messages: int) -> Cost:
    demands = events + messages * EVENTS_A_MESSAGE
    calls = math.ceil(messages / FULL_ENOUGH) + math.ceil(demands / EVENTS_A_CALL)
    return Cost(messages, events, calls, int(round(messages * TOKENS_A_MESSAGE + demands * TOKENS_AN_EVENT, -2)))


def backlog_cost(workspace: Workspace) -> Cost:
    unlabelled = awaiting_judge(window_events(workspace)).exclude(screened=True)
    return cost_for(events=unlabelled.count(), messages=capture_waiting(workspace))
