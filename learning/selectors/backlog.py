"""What waits for a round or a judge, and whether a round is due."""

import math
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from learning.judges.questions import CAPTURE_MESSAGES, LABEL_EVENTS
from learning.models import Event, JudgeCall, Message, Workspace
from learning.selectors.facts import new_events, new_sessions, window_events
from learning.selectors.scans import norms_changed
from learning.selectors.settings import judge_state
from learning.selectors.trials import trials_due

PROVISIONAL = ("", "offline")


def awaiting_judge(events: QuerySet[Event]) -> QuerySet[Event]:
    return events.exclude(type="approval").filter(labelled_by__in=PROVISIONAL, label_passed=False)


RETRY_AFTER = timedelta(minutes=10)


def capture_waiting(workspace: Workspace) -> int:
    """How many messages no judge has read."""
    return messages_waiting(workspace).count()


def messages_waiting(workspace: Workspace) -> QuerySet[Message]:
    return workspace.messages.filter(state__in=("new", "screened"))


def mentor_inbox_is_clear(workspace: Workspace) -> bool:
    return not workspace.proposals.filter(status="open", kind="mentor", evidence__src="mentor").exists()


def round_due(workspace: Workspace) -> bool:
    return not workspace.paused and (thresholds_met(workspace) or _judge_has_work(workspace))


def thresholds_met(workspace: Workspace) -> bool:
    workspace.refresh_from_db()
    limits = workspace.profile.thresholds
    new = new_events(workspace)
    return (
        workspace.round_wanted
        or new_sessions(workspace).count() >= limits.due_sessions
        or new.exclude(src="mentor").count() >= limits.due_events
        or new.filter(standing=True).exclude(src="mentor").exclude(type="approval").exists()
        or new.filter(note__icontains="rule-conflict").exists()
        or (new.filter(src="mentor").exists() and mentor_inbox_is_clear(workspace))
        or trials_due(workspace)
        or norms_changed(workspace)
    )


def _judge_has_work(workspace: Workspace) -> bool:
    """Questions that earlier rounds left open are put again, when the judge may be up to them."""
    state = judge_state()
    if workspace.demo or not state.configured or state.paused or not state.automatic_calls_left:
        return False
    if state.error and JudgeCall.objects.filter(at__gt=timezone.now() - RETRY_AFTER).exclude(error="").exists():
        return False
    return (
        awaiting_judge(window_events(workspace).filter(processed=True)).exists()
        or workspace.intents.filter(waiting_for="judge").exists()
        or capture_waiting(workspace) >= workspace.profile.thresholds.due_events
    )


def calls_needed(workspace: Workspace) -> int:
    """The most calls that capturing and labelling the backlog takes. Each group that qualifies adds one or two."""
    messages = capture_waiting(workspace)
    return calls_for(events=awaiting_judge(window_events(workspace)).count(), messages=messages)


def calls_for(*, events: int, messages: int) -> int:
    return math.ceil(messages / CAPTURE_MESSAGES) + math.ceil((events + messages) / LABEL_EVENTS)
