"""The questions that await an agent or a person as the judge."""

from typing import Any

from learning.models import Workspace
from learning.services.judging.guards import guards_ask
from learning.services.judging.questions import Asker, question_json
from learning.services.rounds.agenda import questions_put


def questions_pending(workspace: Workspace, *, with_guards: bool = False) -> list[dict[str, Any]]:
    """Those that can be answered now. Later steps ask theirs when these are answered."""
    pending = workspace.questions.filter(status="pending")
    pending.update(status="outdated")
    questions_put(workspace, asker := Asker(workspace, None, collecting=True), "manual")
    if with_guards:
        guards_ask(workspace, asker)
    return [question_json(question) for question in pending.order_by("pk")]
