"""The judge reads what the agent wrote in a session, and says how each rule fared."""

from contextlib import suppress
from datetime import timedelta

from django.db.models import Q, QuerySet

from learning import clock
from learning.errors import Refused
from learning.judges.answers import CheckAnswer
from learning.judges.questions import check_payload
from learning.models import JudgeQuestion, Session, Workspace
from learning.selectors.facts import active_rules, window_start
from learning.services.judging.asking import Asking
from learning.services.storing.signals import signal_record

SESSIONS_A_ROUND = 10
QUIET = timedelta(hours=6)  # not every agent says when a session ends


def sessions_to_check(workspace: Workspace) -> QuerySet[Session]:
    over = Q(ended=True) | Q(output_at__lt=clock.now() - QUIET)
    recent = workspace.sessions.filter(over, started_at__gte=window_start(workspace), checked=False)
    return recent.exclude(output="").order_by("started_at")


def checks_ask(workspace: Workspace, asker: Asking) -> None:
    if not asker.listening:
        return
    for session in sessions_to_check(workspace)[:SESSIONS_A_ROUND]:
        given = active_rules(workspace).filter(
            code__in=session.given or (), in_force_at__lte=session.output_at or clock.now()
        )
        if rules := [{"id": rule.code, "text": rule.text} for rule in given]:
            payload = check_payload(session.key, session.output, rules, workspace.profile)
            asker.ask("check", payload, {"session": session.key})
        else:
            workspace.sessions.filter(pk=session.pk).update(checked=True, output="")


def check_apply(question: JudgeQuestion, answer: CheckAnswer | None) -> None:
    workspace, key = question.workspace, question.subject["session"]
    workspace.sessions.filter(key=key).update(checked=True, output="")
    at = workspace.sessions.filter(key=key).values_list("output_at", flat=True).first()
    for found in answer.signals if answer else ():
        rule = workspace.rules.filter(code=found.rule).first()
        if rule and found.applies and (found.satisfied is not None or found.ignored):
            with suppress(Refused):  # it stopped since the question was asked
                signal_record(
                    rule,
                    session=key,
                    source="judge",
                    satisfied=found.satisfied,
                    ignored=found.ignored,
                    at=at,
                    note=found.note or "",
                )
