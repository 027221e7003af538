"""A round: ask the judge with no transaction open, then commit, whole or not at all, what its answers allow."""

from contextlib import suppress
from datetime import timedelta

from django.db.models import Max

from learning import clock
from learning.models import Round, Workspace
from learning.selectors.backlog import round_due
from learning.selectors.facts import new_events, new_sessions
from learning.selectors.personal import ids_elsewhere, own_workspaces, sharing_of
from learning.selectors.settings import configured_judge
from learning.services.changes import changing
from learning.services.deciding.proposals import queued_proposals_start
from learning.services.files.ledger import ledger_archive
from learning.services.files.reports import proposals_archive
from learning.services.files.sync import files_refresh
from learning.services.judging.guards import guards_ask, guards_draft_offline
from learning.services.judging.placements import placements_ask
from learning.services.judging.questions import Asker
from learning.services.judging.scans import scan_offline
from learning.services.rounds.agenda import plan_make, questions_put
from learning.services.rounds.audits import audit_write
from learning.services.rounds.batches import Batch
from learning.services.rounds.fates import Plan, fates_write
from learning.services.rounds.lock import round_lock
from learning.services.rounds.mentions import mentions_apply
from learning.services.rounds.sharing import wordings_share
from learning.services.rounds.trials import idle_trials_release, trials_settle
from learning.services.rounds.work import running
from learning.services.storing.actions import actions_expire
from learning.services.storing.clock_jumps import future_dates_mend
from learning.services.storing.messages import messages_expire
from learning.services.storing.personal_evidence import evidence_gather
from learning.services.storing.transactions import LEARNER, locked, within_round
from smlearn_base.errors import Busy
from smlearn_base.words import Words

MANUAL_WAIT_SECONDS = 20


def round_take(workspace: Workspace, *, trigger: str, actor: str, round_: Round | None = None) -> Round:
    """Wait for the workspace's turn, then hold a round on what has been read so far."""
    with round_lock(workspace, wait=0 if trigger == "due" else MANUAL_WAIT_SECONDS):
        if round_:
            round_.refresh_from_db()
            if not round_.is_unfinished:
                return round_
        return round_with_files(workspace, trigger, actor, round_)


def round_with_files(workspace: Workspace, trigger: str, actor: str, round_: Round | None) -> Round:
    judge = None if workspace.demo else configured_judge()
    if workspace.is_personal:
        evidence_gather()
    round_ = round_hold(workspace, asker := Asker(workspace, judge, automatic=trigger == "due"), trigger, actor, round_)
    wordings_share(workspace, asker.next_for(workspace))
    guards_settle(workspace, asker.next_for(workspace))
    personal_round(workspace, asker)
    ledger_archive(workspace)
    if trigger != "due":
        proposals_archive(workspace)
    return round_


def guards_settle(workspace: Workspace, asker: Asker) -> None:
    """After a round's commit, so that a rule has its guard before the next session starts."""
    if asker.expects_answers:
        guards_ask(workspace, asker)
    elif workspace.profile.escalates:
        guards_draft_offline(workspace)
    files_refresh(workspace)


def personal_round(workspace: Workspace, asker: Asker) -> None:
    """After a workspace's round, one in the personal workspace if that has anything new to go on."""
    if workspace.scratch or not sharing_of(workspace) or not (personal := evidence_gather()) or not round_due(personal):
        return
    with suppress(Busy), round_lock(personal):  # otherwise it stays due
        round_hold(personal, asker := asker.next_for(personal), "shared", LEARNER)
        guards_settle(personal, asker.next_for(personal))
        for other in own_workspaces():
            if other.placements.filter(withheld="unchecked").exists():
                placements_ask(other, asker.next_for(other))
                files_refresh(other)
    workspace.refresh_from_db()


def round_hold(workspace: Workspace, asker: Asker, trigger: str, actor: str, round_: Round | None = None) -> Round:
    """The round itself, for a caller that holds the round lock."""
    interrupted = workspace.rounds.filter(status="running").exclude(pk=round_.pk if round_ else 0)
    interrupted.update(status="failed", error=Words("interrupted before it could commit; nothing was lost").en)
    round_ = round_ or Round(trigger=trigger, actor=actor)
    round_.workspace, round_.status, round_.started_at = workspace, "running", clock.now()
    round_.save()
    with running(round_), within_round(round_):
        _learn(round_, asker)
    return round_


def _learn(round_: Round, asker: Asker) -> None:
    workspace = round_.workspace
    with locked(workspace):
        # Cleared first, so that an answer which arrives during this round gets another.
        workspace.round_wanted = False
        workspace.save(update_fields=["round_wanted"])
        workspace.questions.filter(status="pending").update(status="outdated")
    if not clock.is_replaying():
        future_dates_mend(workspace)
        with clock.pinned(workspace.believed_now()):
            messages_expire(workspace)
            actions_expire(workspace)
    last_session = workspace.sessions.aggregate(last=Max("pk"))["last"] or 0
    asked = questions_put(workspace, asker, round_.trigger)
    batch, known, plan = asked.batch, asked.known, asked.plan

    asker.silent = True
    with changing(workspace):
        idle_trials_release(workspace)
        queued = workspace.proposals.filter(status="queued").exists()
        queued_proposals_start(workspace)
        if queued or workspace.revision != asked.revision + 1 or known.ids_elsewhere != ids_elsewhere(workspace, "L"):
            # Something changed meanwhile, a veto perhaps, so decide again from the stored answers.
            known, plan = plan_make(batch, asker)
        fates_write(workspace, known, plan)
        mentions_apply(workspace, batch.events)
        trials_settle(workspace)
        queued_proposals_start(workspace)
        if asked.scanning:
            scan_offline(workspace, judged=asked.scanned)
        new_sessions(workspace).filter(pk__lte=last_session).update(counted=True)
        _close(round_, batch, plan, asker.failure)


def _close(round_: Round, batch: Batch, plan: Plan, judge_failure: str) -> None:
    workspace = round_.workspace
    workspace.cursor = batch.events.order_by("pk").values_list("key", flat=True).last() or workspace.cursor
    batch.events.update(processed=True, round=round_)
    workspace.questions.filter(status="outdated", asked_at__lt=clock.now() - timedelta(days=1), answer=None).delete()
    workspace.round_count += 1
    workspace.last_round_at = clock.now()
    # Only a backlog that this round's limit left: events that came meanwhile wait for their threshold.
    filled = round_.events.count() >= workspace.profile.thresholds.round_events
    workspace.round_wanted |= filled and new_events(workspace).exclude(src="mentor").exists()
    audit_write(round_, plan)
    workspace.skipped = workspace.dropped = 0
    workspace.save()
    round_.number, round_.status, round_.finished_at = workspace.round_count, "done", clock.now()
    round_.error, round_.progress = judge_failure, {}
    round_.save()
