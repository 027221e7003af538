"""The checkup as the worker runs it for the pages."""

from pathlib import Path

from learning.capture.finding import Found, find_transcripts
from learning.models import Job
from learning.selectors.backlog import CHECKUP
from learning.selectors.settings import configured_judge
from learning.services.files.ledger import shortened
from learning.services.running.checkups.reading import Reading, checkup_look, checkup_read, costs_note
from smlearn_base.words import Words


def checkup_job(job: Job, *, agreed: bool = False, weeks: int | None = None) -> list[Words]:
    workspace, warnings = job.workspace, list[Words]()
    job.report(0, 0, Words("Reading past sessions"))
    if named := [path for path in map(Path, workspace.options.get(CHECKUP, {}).get("named", ())) if path.is_file()]:
        look = checkup_look(workspace, named, warnings.append, named=named)
    else:
        found = find_transcripts(Path(workspace.root)) if workspace.has_files else Found()
        look = checkup_look(workspace, found.paths, warnings.append, remark=found.remark)
    if not (agreed and (judge := configured_judge())):
        costs_note(look)
        return shortened(warnings)
    expected = look.estimate(weeks).calls
    reading = Reading(workspace, judge, lambda calls, step: job.report(calls, max(expected, calls + 1), step))
    if checkup_read(look, reading, weeks=weeks):
        return []
    return [Words("The model did not get to the end: {cause}", cause=reading.refusal)]
