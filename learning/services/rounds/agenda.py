"""What a round asks, in order. A configured judge and an agent that collects questions get the same ones."""

from dataclasses import dataclass

from learning.engine.plan import Snapshot, plan_round
from learning.models import Workspace
from learning.models.prepared import reread
from learning.selectors.facts import snapshot
from learning.selectors.personal import with_personal
from learning.selectors.room import size_meter
from learning.selectors.scans import scan_is_due
from learning.selectors.trials import rules_to_reword
from learning.services.judging.capture import capture_ask
from learning.services.judging.checks import checks_ask
from learning.services.judging.drafts import Drafts, rewrite_ask
from learning.services.judging.labels import labels_ask, labels_offline
from learning.services.judging.placements import placements_ask
from learning.services.judging.questions import Asker
from learning.services.judging.scans import scan_ask
from learning.services.rounds.batches import Batch
from learning.services.rounds.fates import Plan
from learning.services.storing.placements import placements_update
from smlearn_base.words import Words

JUDGED_A_ROUND = 120  # messages, and events, that an automatic round sends to the judge


@dataclass(frozen=True)
class Asked:
    batch: Batch
    known: Snapshot
    plan: Plan
    revision: int  # of the workspace when the plan was made
    scanning: bool
    scanned: bool


def questions_put(workspace: Workspace, asker: Asker, trigger: str) -> Asked:
    most = JUDGED_A_ROUND if trigger == "due" else None
    asker.tell(Words("Reading messages"))
    if asker.listening:
        capture_ask(workspace, asker, most=most)
    asker.await_answers()

    batch = Batch.take(workspace, limited=trigger in ("due", "replay"), teaching=trigger == "mentor")
    asker.tell(Words("Labelling events"))
    labels_ask(workspace, batch.window, asker, most=most)
    asker.await_answers()
    if asker.listening or not asker.collecting:
        labels_offline(workspace, batch.window)

    asker.tell(Words("Checking rules"))
    checks_ask(workspace, asker)
    placements_ask(workspace, asker)
    placements_update(workspace)
    scanning = scan_is_due(workspace)
    scanned = scanning and scan_ask(workspace, asker)
    for rule in rules_to_reword(workspace) if asker.listening else ():
        rewrite_ask(rule, asker)

    asker.tell(Words("Grouping"))
    reread(workspace)
    revision = workspace.revision
    return Asked(batch, *plan_make(batch, asker), revision, scanning, scanned)


def plan_make(batch: Batch, asker: Asker) -> tuple[Snapshot, Plan]:
    workspace = batch.workspace
    known = with_personal(snapshot(workspace, batch.window), workspace)
    return known, plan_round(known, Drafts(workspace, asker, known.vetoes), size_meter(workspace))
