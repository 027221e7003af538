"""A history read as a whole. What could start is put to the person, so nothing starts here."""

from dataclasses import replace
from datetime import datetime

from django.db.models import QuerySet

from learning import clock
from learning.engine.plan import Snapshot, plan_round
from learning.judges.questions import LABEL_EVENTS
from learning.models import Event, Workspace
from learning.selectors.backlog import awaiting_judge, messages_waiting
from learning.selectors.facts import snapshot
from learning.selectors.personal import with_personal
from learning.selectors.room import size_meter
from learning.selectors.settings import calls_at_once
from learning.services.changes import changing
from learning.services.judging.capture import capture_ask, capture_questions
from learning.services.judging.claims import replies_waiting
from learning.services.judging.comparisons import comparison_ask
from learning.services.judging.drafts import Drafts
from learning.services.judging.guards import guard_questions, unasked
from learning.services.judging.labels import labels_ask, labels_offline
from learning.services.judging.questions import Asker
from learning.services.judging.scans import scan_ask
from learning.services.rounds.batches import Batch
from learning.services.rounds.fates import Plan, fates_write
from smlearn_base.words import Words

TRIES = 2  # an answer that was refused is asked for once more, since much may hang on it


def offers_make(workspace: Workspace, asker: Asker, until: datetime) -> bool:
    """For a caller that holds the round lock. False when the judge stopped short; its answers so far are kept."""
    with clock.pinned(until):
        for step in (_demands_find, _rules_draft):
            for _ in range(TRIES):
                asker.unanswered.clear()
                is_done = step(workspace, asker)
                if not (asker.unanswered and asker.listening):
                    break
            if not (is_done and asker.listening):
                return False
    asker.silent = True
    with changing(workspace):
        with clock.pinned(until):
            known, plan = _plan(workspace, asker)
        fates_write(workspace, known, plan)
        workspace.events.filter(historical=True, processed=False).exclude(src="mentor").update(processed=True)
        workspace.sessions.filter(historical=True, counted=False).update(counted=True)
    return not asker.unanswered


def guards_provable(workspace: Workspace) -> bool:
    return workspace.profile.escalates and workspace.actions.exists()


def _demands_find(workspace: Workspace, asker: Asker) -> bool:
    """Each label question must see the phrases of the last, so they form a chain beside the other questions."""

    def label_meanwhile() -> None:
        kinds = {questions[0].kind for questions in asker.under_way.values()}
        read = _window(workspace).exclude(message__in=messages_waiting(workspace))
        least = LABEL_EVENTS if "capture" in kinds or messages_waiting(workspace).exists() else 1
        if "label" not in kinds and awaiting_judge(read).count() >= least:
            labels_ask(workspace, read, asker, most=LABEL_EVENTS)

    asker.tell(Words("Reading your messages"))
    waiting = list(messages_waiting(workspace).order_by("at", "pk"))
    at_once = calls_at_once(asker.judge) if asker.judge else 1
    with asker.at_once(label_meanwhile, always=True):
        for payload, subject in capture_questions(workspace, waiting, replies_waiting(workspace), at_once):
            asker.ask("capture", payload, subject)
        for payload, subject in guard_questions(workspace, unasked(workspace) if guards_provable(workspace) else ()):
            asker.ask("guard", payload, subject)
        if not asker.under_way:
            label_meanwhile()
    if not asker.unanswered:
        capture_ask(workspace, asker, most=None)  # what an answer left out
    return labels_ask(workspace, _window(workspace), asker) and not messages_waiting(workspace).exists()


def _rules_draft(workspace: Workspace, asker: Asker) -> bool:
    labels_offline(workspace, _window(workspace))  # what the judge passed on
    asker.tell(Words("Finding what you repeat"))
    with asker.at_once(always=True):
        scan_ask(workspace, asker)
    with asker.at_once(always=True):
        _plan(workspace, asker)
    was_silent, asker.silent = asker.silent, True
    _, plan = _plan(workspace, asker)
    asker.silent = was_silent
    drafts = dict(workspace.proposals.filter(status="open").exclude(intent=None).values_list("intent__phrase", "text"))
    # A single sentence that takes a demand back is only watched, but must be seen beside that demand.
    worded = workspace.intents.filter(phrase__in=[group.intent for group, fate in plan if fate.action == "watch"])
    drafts |= {one.phrase: one.draft["rule"] for one in worded.filter(draft__one_off=False) if one.draft}
    drafts |= {group.intent: fate.candidate.text for group, fate in plan if fate.action == "propose" and fate.candidate}
    asker.tell(Words("Comparing the rules"))
    with asker.at_once(always=True):
        comparison_ask(workspace, drafts, asker)
    return comparison_ask(workspace, drafts, asker)  # which now only tells whether it was answered


def _window(workspace: Workspace) -> QuerySet[Event]:
    return Batch.take(workspace, limited=False).window


def _plan(workspace: Workspace, asker: Asker) -> tuple[Snapshot, Plan]:
    known = replace(with_personal(snapshot(workspace, _window(workspace)), workspace), offering=True)
    return known, plan_round(known, Drafts(workspace, asker, known.vetoes), size_meter(workspace))
