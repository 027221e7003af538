"""Starting rounds, once everything that came for the workspace is read."""

from learning.models import Round, Workspace
from learning.selectors.backlog import (
    round_due,
)
from learning.selectors.personal import personal_workspace
from learning.selectors.settings import configured_judge
from learning.selectors.trials import trials_due
from learning.services.judging.questions import Asker
from learning.services.rounds.lock import round_lock
from learning.services.rounds.steps import personal_round, round_take, round_with_files
from learning.services.running.intake import workspace_read
from learning.services.storing.transactions import LEARNER
from smlearn_base.errors import Busy


def rounds_run_due(workspace: Workspace) -> list[Round]:
    """Further rounds drain a backlog; one that takes in nothing new is the last."""
    rounds: list[Round] = []
    workspace_read(workspace)
    try:
        with round_lock(workspace):
            while round_due(workspace):
                rounds.append(round_with_files(workspace, "due", LEARNER, None))
                if not (rounds[-1].audit["events"]["count"] or rounds[-1].questions.filter(status="answered").exists()):
                    break
    except Busy:
        pass
    if not rounds and (personal := personal_workspace()) and trials_due(personal):
        personal_round(workspace, Asker(workspace, None if workspace.demo else configured_judge(), automatic=True))
    return rounds


def round_run(workspace: Workspace, *, trigger: str = "manual", actor: str, round_: Round | None = None) -> Round:
    workspace_read(workspace)
    return round_take(workspace, trigger=trigger, actor=actor, round_=round_)
