"""A round: ask the judge with no transaction open, then commit, whole or not at all, what its answers allow."""

from datetime import timedelta

from django.utils import timezone

from learning import clock
from learning.engine.plan import plan_round
from learning.errors import Busy
from learning.models import JudgeCall, Round, Workspace
from learning.selectors.facts import new_events, new_sessions, snapshot, window_events
from learning.services.audits import audit_write
from learning.services.batches import Batch, mentor_inbox_is_clear
from learning.services.capture import capture_ask, capture_waiting
from learning.services.changes import LEARNER, changing, files_held, locked, within_round
from learning.services.checks import checks_ask
from learning.services.drafts import Drafts, rewrite_ask
from learning.services.fates import Plan, fates_write
from learning.services.intake import ledger_archive, workspace_read
from learning.services.labels import awaiting_judge, labels_ask, labels_offline
from learning.services.mentions import mentions_apply
from learning.services.messages import messages_expire
from learning.services.projection import size_meter
from learning.services.proposals import queued_proposals_start
from learning.services.questions import Asker
from learning.services.reports import proposals_archive
from learning.services.round_lock import round_lock
from learning.services.scans import norms_changed, scan_ask, scan_is_due, scan_offline
from learning.services.settings import configured_judge, judge_state
from learning.services.trials import failed_mentor_rules, idle_trials_release, trials_due, trials_settle
from learning.words import Words

JUDGED_A_ROUND = 100  # messages, and events, that an automatic round sends to the judge
RETRY_AFTER = timedelta(minutes=10)
MANUAL_WAIT_SECONDS = 20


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


def rounds_run_due(workspace: Workspace) -> list[Round]:
    """Further rounds drain a backlog; one that takes in nothing new is the last."""
    rounds: list[Round] = []
    workspace_read(workspace)
    try:
        with round_lock(workspace):
            while round_due(workspace):
                rounds.append(_run_with_files(workspace, "due", LEARNER, None))
                if not (rounds[-1].audit["events"]["count"] or rounds[-1].questions.filter(status="answered").exists()):
                    break
    except Busy:
        pass
    return rounds


def round_run(workspace: Workspace, *, trigger: str = "manual", actor: str, round_: Round | None = None) -> Round:
    workspace_read(workspace)
    with round_lock(workspace, wait=0 if trigger == "due" else MANUAL_WAIT_SECONDS):
        if round_:
            round_.refresh_from_db()
            if round_.status not in ("queued", "running"):
                return round_
        return _run_with_files(workspace, trigger, actor, round_)


def _run_with_files(workspace: Workspace, trigger: str, actor: str, round_: Round | None) -> Round:
    judge = None if workspace.demo else configured_judge()
    round_ = round_hold(workspace, Asker(workspace, judge, automatic=trigger == "due"), trigger, actor, round_)
    with files_held():
        ledger_archive(workspace)
        if trigger != "due":
            proposals_archive(workspace)
    return round_


def round_hold(workspace: Workspace, asker: Asker, trigger: str, actor: str, round_: Round | None = None) -> Round:
    """The round itself, for a caller that holds the round lock."""
    interrupted = workspace.rounds.filter(status="running").exclude(pk=round_.pk if round_ else 0)
    interrupted.update(status="failed", error="interrupted before it could commit; nothing was lost")
    round_ = round_ or Round(trigger=trigger, actor=actor)
    round_.workspace, round_.status, round_.started_at = workspace, "running", clock.now()
    round_.attempts += 1
    round_.save()
    try:
        with within_round(round_):
            _learn(round_, asker)
    except BaseException as error:
        failed = {"status": "failed", "error": str(error) or type(error).__name__, "finished_at": clock.now()}
        workspace.rounds.filter(pk=round_.pk, status="running").update(**failed)
        raise
    return round_


def _learn(round_: Round, asker: Asker) -> None:
    workspace = round_.workspace
    most = JUDGED_A_ROUND if round_.trigger == "due" else None
    with locked(workspace):
        # Cleared first, so that an answer which arrives during this round gets another.
        workspace.round_wanted = False
        workspace.save(update_fields=["round_wanted"])
        workspace.questions.filter(status="pending").update(status="outdated")
    with files_held():
        asker.tell(Words("Reading messages", "正在读取消息"))
        if not clock.is_replaying():
            messages_expire(workspace)
        if asker.listening:
            capture_ask(workspace, asker, most=most)
        batch = Batch.take(workspace, limited=round_.trigger in ("due", "replay"), teaching=round_.trigger == "mentor")
        asker.tell(Words("Labelling events", "正在标注事件"))
        labels_ask(workspace, batch.window, asker, most=most)
        labels_offline(workspace, batch.window)

        asker.tell(Words("Checking rules", "正在检查规则"))
        checks_ask(workspace, asker)
        scanning = scan_is_due(workspace)
        scanned = scanning and scan_ask(workspace, asker)
        for rule in failed_mentor_rules(workspace) if asker.listening else ():
            rewrite_ask(rule, asker)

        asker.tell(Words("Grouping", "正在聚类"))
        workspace.refresh_from_db()
        revision = workspace.revision
        known = snapshot(workspace, batch.window)
        plan = plan_round(known, Drafts(workspace, asker, known.vetoes), size_meter(workspace))

    asker.silent = True
    with changing(workspace):
        idle_trials_release(workspace)
        queued = workspace.proposals.filter(status="queued").exists()
        queued_proposals_start(workspace)
        if queued or workspace.revision != revision + 1:
            # Something changed meanwhile, a veto perhaps, so decide again from the stored answers.
            known = snapshot(workspace, batch.window)
            plan = plan_round(known, Drafts(workspace, asker, known.vetoes), size_meter(workspace))
        fates_write(workspace, known, plan)
        mentions_apply(workspace, batch.events)
        trials_settle(workspace)
        queued_proposals_start(workspace)
        if scanning:
            scan_offline(workspace, judged=scanned)
        _close(round_, batch, plan, asker.failure)


def _close(round_: Round, batch: Batch, plan: Plan, judge_failure: str) -> None:
    workspace = round_.workspace
    workspace.cursor = batch.events.order_by("pk").values_list("key", flat=True).last() or workspace.cursor
    batch.events.update(processed=True, round=round_)
    new_sessions(workspace).update(counted=True)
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
