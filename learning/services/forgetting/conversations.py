"""Emptying the forgotten messages, and what the agent said and did in answer. Called inside a change."""

from collections.abc import Sequence
from datetime import datetime

from learning.capture.quotations import Quotations
from learning.models import Event, Message, Session, Signal, StoredAction, Workspace
from learning.services.forgetting.rows import questions_withdraw
from learning.services.forgetting.sweep import emptied
from learning.services.forgetting.words import Forgetting


def messages_erase(forgetting: Forgetting, events: Sequence[Event], sources: Sequence[Message]) -> None:
    """Also the copies in the same session: one sent twice, or one that the agent recorded as an event itself."""
    workspace, sessions = forgetting.workspace, forgetting.sessions
    words = Quotations([*(event.raw for event in events), *(message.text for message in sources)])
    nearby = workspace.messages.filter(session__in=sessions).values_list("key", "text")
    keys = {message.key for message in sources} | {key for key, text in nearby if words.occur_in(text)}
    for message in workspace.messages.filter(key__in=keys):
        _reply_erase(workspace, message.session, message.at)
    for event in (event for event in events if not event.message_id):
        _reply_erase(workspace, event.session, event.at)
    workspace.messages.filter(key__in=keys).update(**emptied(Message))
    workspace.sessions.filter(key__in=sessions).update(**emptied(Session))
    workspace.questions.filter(kind="check", subject__session__in=list(sessions)).delete()
    forgetting.keys |= keys


def _reply_erase(workspace: Workspace, session: str, at: datetime) -> None:
    """It is likely to restate the words, in a form that no search would find."""
    later = workspace.messages.filter(session=session, at__gt=at).order_by("at")
    following = later.exclude(context="").first() or later.first()
    actions = workspace.actions.filter(session=session, at__gte=at)
    if following:
        later.filter(at__lte=following.at).update(context="")
        later.filter(context=following.context).update(context="")
        questions_withdraw(workspace, [following.key])
    if (actions.filter(at__lte=following.at) if following else actions).update(**emptied(StoredAction)):
        workspace.questions.filter(kind="guard").delete()


def conversations_erase(workspace: Workspace) -> None:
    workspace.messages.update(**emptied(Message))
    workspace.sessions.update(**emptied(Session))
    workspace.actions.update(**emptied(StoredAction))
    for rows in (workspace.bad_lines, workspace.questions, workspace.jobs, workspace.undos):
        rows.all().delete()
    Signal.objects.filter(rule__workspace=workspace).update(note="")
    for records in (workspace.rules, workspace.proposals, workspace.vetoes):
        for pk, imported in list(records.filter(imported__has_key="raw").values_list("pk", "imported")):
            records.filter(pk=pk).update(imported={name: each for name, each in imported.items() if name != "raw"})
