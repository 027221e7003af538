"""The questions that await an agent or a person as the judge."""

import math
from typing import Any

from learning.engine.plan import plan_round
from learning.judges.questions import CAPTURE_MESSAGES, LABEL_EVENTS
from learning.models import Workspace
from learning.selectors.facts import snapshot, window_events
from learning.services.batches import Batch
from learning.services.capture import capture_ask, capture_waiting
from learning.services.changes import files_held
from learning.services.checks import checks_ask
from learning.services.drafts import Drafts, rewrite_ask
from learning.services.labels import awaiting_judge, labels_ask, labels_offline
from learning.services.projection import size_meter
from learning.services.questions import Asker, question_json
from learning.services.scans import scan_ask, scan_is_due
from learning.services.trials import failed_mentor_rules


def questions_pending(workspace: Workspace) -> list[dict[str, Any]]:
    """Those that can be answered now. Later steps ask theirs when these are answered."""
    pending = workspace.questions.filter(status="pending")
    pending.update(status="outdated")
    asker = Asker(workspace, None, collecting=True)
    with files_held():
        capture_ask(workspace, asker, most=None)
        events = Batch.take(workspace, limited=False).window
        if not pending.exists() and labels_ask(workspace, events, asker):
            labels_offline(workspace, events)
            known = snapshot(workspace, events)
            plan_round(known, Drafts(workspace, asker, known.vetoes), size_meter(workspace))
            for rule in failed_mentor_rules(workspace):
                rewrite_ask(rule, asker)
            checks_ask(workspace, asker)
            if not pending.exists() and scan_is_due(workspace):
                scan_ask(workspace, asker)
    return [question_json(question) for question in pending.order_by("pk")]


def calls_needed(workspace: Workspace) -> int:
    """The most calls that capturing and labelling the backlog takes. Each group that qualifies adds one or two."""
    messages = capture_waiting(workspace)
    return calls_for(events=awaiting_judge(window_events(workspace)).count(), messages=messages)


def calls_for(*, events: int, messages: int) -> int:
    return math.ceil(messages / CAPTURE_MESSAGES) + math.ceil((events + messages) / LABEL_EVENTS)
