"""The look and the reading. A message is stored only once the person has agreed that the judge may read it."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from pathlib import Path

from django.db.models import Max

from learning import clock
from learning.capture.messages import TypedMessage
from learning.judges.choose import PRESETS
from learning.judges.presets import Preset
from learning.judges.protocol import Judge
from learning.models import JudgeQuestion, Workspace
from learning.selectors.backlog import CHECKUP
from learning.services.files.sync import files_refresh
from learning.services.files.transcripts import messages_storing_actions
from learning.services.judging.calls import Called
from learning.services.judging.questions import Asker
from learning.services.rounds.lock import round_lock
from learning.services.rounds.offers import guards_provable, offers_make
from learning.services.rounds.steps import MANUAL_WAIT_SECONDS
from learning.services.running.estimates import Estimate, guards_estimate, history_estimate
from learning.services.running.guard_report import instructions_prepare
from learning.services.storing.messages import messages_store
from learning.services.storing.transactions import locked
from smlearn_base.words import Words

LATEST_WEEKS = 3  # offered to those who would rather not pay for all of it


@dataclass(frozen=True)
class Look:
    workspace: Workspace
    typed: list[TypedMessage]
    until: datetime  # the history's last moment

    def latest(self, weeks: int | None) -> list[TypedMessage]:
        days = min(self.workspace.profile.thresholds.window_days, 7 * weeks if weeks else 10**5)
        return [each for each in self.typed if each.at >= self.until - timedelta(days=days)]

    def estimate(self, weeks: int | None = None) -> Estimate:
        with clock.pinned(self.until):
            reading = history_estimate(self.workspace, self.latest(weeks))
        return reading + guards_estimate(self.workspace) if guards_provable(self.workspace) else reading

    @property
    def is_long(self) -> bool:
        return len(self.latest(LATEST_WEEKS)) < len(self.latest(None))


class Reading(Asker):
    """Tells how far it has come, and holds what was spent."""

    def __init__(self, workspace: Workspace, judge: Judge, on_progress: Callable[[int, Words], None]) -> None:
        super().__init__(workspace, judge)
        self.on_progress, self.step = on_progress, Words("Reading your messages")

    def tell(self, progress: Words) -> None:
        self.step = progress
        self.on_progress(self.calls, progress)

    def _take(self, questions: list[JudgeQuestion], called: Called) -> None:
        super()._take(questions, called)
        self.on_progress(self.calls, self.step)


def checkup_look(
    workspace: Workspace,
    transcripts: Sequence[Path],
    warn: Callable[[Words], None],
    *,
    remark: Words | None = None,
    named: Sequence[Path] = (),
) -> Look:
    """`remark` tells what was left out, and `named` are the transcripts if the person chose them."""
    horizon = clock.horizon()
    typed = [each for each in messages_storing_actions(workspace, transcripts, warn) if each.at <= horizon]
    instructions_prepare(workspace, warn)
    last_event = workspace.events.filter(at__lte=horizon).aggregate(last=Max("at"))["last"]
    look = Look(workspace, typed, max((each.at for each in typed), default=last_event or clock.now()))
    moments = [each.at.astimezone().date().isoformat() for each in typed]
    checkup_note(
        workspace,
        sessions=workspace.session_starts.count() if transcripts else 0,
        messages=len(typed),
        first=min(moments, default=""),
        last=max(moments, default=""),
        remark=remark.as_json() if remark else {},
        named=[str(path.resolve()) for path in named],
    )
    return look


def costs_note(look: Look, whole: Estimate | None = None) -> None:
    """For the page, which makes its offer without reading the transcripts again."""
    whole = whole or look.estimate()
    shorter = asdict(look.estimate(LATEST_WEEKS)) if whole.calls and look.is_long else None
    checkup_note(look.workspace, estimate=asdict(whole), latest=shorter)


def checkup_read(look: Look, reading: Reading, *, weeks: int | None = None) -> bool:
    """Whether the judge got to the end. Run again, it goes on from the stored answers."""
    workspace = look.workspace
    with round_lock(workspace, wait=MANUAL_WAIT_SECONDS):
        checkup_note(workspace, finished=False)
        try:
            messages_store(workspace, look.latest(weeks), historical=True)
            finished = offers_make(workspace, reading, look.until)
            checkup_note(workspace, finished=finished)
        finally:
            costs_note(look)
            files_refresh(workspace)
    return finished


def checkup_note(workspace: Workspace, **facts: object) -> None:
    with locked(workspace, shows_in_files=False):
        workspace.options[CHECKUP] = workspace.options.get(CHECKUP, {}) | facts
        workspace.save(update_fields=["options"])


def judges_at_hand() -> list[type[Preset]]:
    """The agents' programs that are on PATH. None is run to find out."""
    return [preset for preset in PRESETS.values() if shutil.which(preset.command.split()[0])]
