"""The judge reads what the agent did and wrote in a session, and says how each rule fared."""

from contextlib import suppress
from datetime import timedelta

from django.db.models import Q, QuerySet

from learning import clock
from learning.judges.answers import CheckAnswer
from learning.judges.questions import check_payload
from learning.models import JudgeQuestion, Session, Workspace
from learning.selectors.actions import acted_sessions, keeps_actions, transcript_mark
from learning.selectors.facts import window_start
from learning.selectors.personal import rules_in_force
from learning.services.judging.asking import Asking
from learning.services.storing.signals import signal_record
from smlearn_base.errors import Refused

SESSIONS_A_ROUND = 10
MERE_REPLY = 300  # characters; a session that did nothing and said less has nothing to see
QUIET = timedelta(hours=6)  # not every agent says when a session ends


def sessions_to_check(workspace: Workspace) -> QuerySet[Session]:
    over = Q(ended=True) | Q(output_at__lt=clock.now() - QUIET)
    recent = workspace.sessions.filter(over, started_at__gte=window_start(workspace), checked=False)
    return recent.exclude(output="", output_at=None).order_by("started_at")


def checks_ask(workspace: Workspace, asker: Asking) -> None:
    if not asker.listening:
        return
    for session in sessions_to_check(workspace)[:SESSIONS_A_ROUND]:
        given = rules_in_force(workspace).filter(
            code__in=session.given or (), in_force_at__lte=session.output_at or clock.now()
        )
        unguarded = given.exclude(guards__level__in=("observe", "remind", "ask", "block"))
        rules = [{"id": rule.code, "text": rule.text} for rule in unguarded]
        actions = next(acted_sessions(workspace, [session.key]), [])
        was_watched = (
            keeps_actions(workspace)
            and workspace.read_marks.filter(path__startswith=transcript_mark(session.key)).exists()
        )
        if rules and (actions or len(session.output) > (MERE_REPLY if was_watched else 0)):
            payload = check_payload(session.key, session.output, rules, workspace.profile, actions)
            asker.ask("check", payload, {"session": session.key, "until": str(session.output_at)})
        else:
            workspace.sessions.filter(pk=session.pk, output_at=session.output_at).update(checked=True, output="")


def check_apply(question: JudgeQuestion, answer: CheckAnswer | None) -> None:
    workspace, key = question.workspace, question.subject["session"]
    at = None
    if session := workspace.sessions.filter(key=key).first():
        # The session may have been resumed since, and its new turns are still to be judged.
        at, asked = session.output_at, question.payload["output"]
        session.checked = question.subject.get("until", str(at)) == str(at)
        session.output = "" if session.checked else session.output.removeprefix(asked)
        session.save(update_fields=["checked", "output"])
    for found in answer.signals if answer else ():
        rule = rules_in_force(workspace).filter(code=found.rule).first()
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
