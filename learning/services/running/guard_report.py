"""What a first look at past sessions needs: their actions, and guards for whatever code can test."""

from collections.abc import Callable, Sequence
from pathlib import Path

from learning.models import Workspace
from learning.selectors.settings import calls_at_once, configured_judge
from learning.services.files.sync import files_refresh
from learning.services.files.transcripts import transcripts_import
from learning.services.judging.guards import guards_draft, guards_draft_offline, unasked, unguarded
from learning.services.judging.questions import Asker
from learning.services.running.estimates import guards_estimate
from learning.services.storing.instructions import instructions_follow
from smlearn_base.words import Words

NO_JUDGE = Words(
    "With no judge, only instructions that spell out a command or a path in backticks get a guard. `smlearn config set "
    "judge.preset claude` (or codex) sets one up."
)


def guards_prepare(workspace: Workspace, transcripts: Sequence[Path], warn: Callable[[Words], None]) -> None:
    transcripts_import(workspace, transcripts, warn)
    instructions_follow(workspace)
    asker = Asker(workspace, None if workspace.demo else configured_judge())
    if asker.judge and (cost := guards_estimate(workspace)).calls:
        warn(Words("This takes the judge {cost}.", cost=cost.words(calls_at_once(asker.judge))))
        with asker.at_once():
            guards_draft(workspace, unasked(workspace), asker)
    if asker.failure:
        warn(Words("The judge drafted no guards: {failure}", failure=asker.failure))
    elif not asker.judge:
        warn(NO_JUDGE)
    instructions_prepare(workspace, warn)


def instructions_prepare(workspace: Workspace, warn: Callable[[Words], None]) -> None:
    """All that the verdicts need and that takes no judge: dates, stale names, and guards for the plain cases."""
    for note in instructions_follow(workspace, with_history=True):
        warn(note)
    guards_draft_offline(workspace, unguarded(workspace))
    files_refresh(workspace)
