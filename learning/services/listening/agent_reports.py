"""What an agent tells us through MCP: events, signals, answers, and that it has fetched a task's rules."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from django.db.models import Q

from learning import clock
from learning.agents.grounding import is_grounded, sentences_around
from learning.capture.redact import redact
from learning.engine.facts import GENERAL_HOME
from learning.models import Event, JudgeQuestion, Message, Rule, Workspace
from learning.selectors.norms import skill_known
from learning.selectors.vouching import AGENT, REPORTED
from learning.services.judging.questions import question_answer
from learning.services.storing.events import event_record
from learning.services.storing.transactions import history_add, locked
from smlearn_base.words import Words

RECENT = timedelta(hours=12)
MOST_MESSAGES = 50
MOST_QUOTED_CHARACTERS = 320


def only_open_session(workspace: Workspace) -> str:
    """For a call that no hook announced. Empty if several are open, since a guess could overwrite another's report."""
    since = clock.now() - RECENT
    spoken_in = workspace.messages.filter(at__gte=since).values("session")
    live = workspace.sessions.filter(ended=False, historical=False).exclude(agent="")
    keys = live.filter(Q(started_at__gte=since) | Q(key__in=spoken_in)).values_list("key", flat=True)[:2]
    return keys[0] if len(keys) == 1 else ""


def event_report(workspace: Workspace, fields: Mapping[str, str], *, session: str) -> Event:
    """Words that a hook saw typed take the place of the screen's guess at them. Any others are marked as hearsay."""
    fields = {**fields, "skill": skill_known(workspace, fields["skill"]) or GENERAL_HOME}
    with locked(workspace):
        recent = workspace.messages.filter(at__gte=clock.now() - RECENT, historical=False).exclude(state="excluded")
        for message in recent.order_by("-at")[:MOST_MESSAGES]:
            if 0 < len(typed := sentences_around(fields["raw"], message.text)) <= MOST_QUOTED_CHARACTERS:
                section = fields["section"] if is_grounded(fields["section"], message.text) else ""
                event = message_classify(message, {**fields, "raw": typed, "section": section})
                break
        else:
            event = event_record(workspace, {**fields, "note": REPORTED}, session=session)
        reason = Words("An agent recorded an event.")
        history_add(workspace, "event-recorded", actor=AGENT, reason=reason, after={"event": event.key})
    return event


def message_classify(message: Message, fields: Mapping[str, str]) -> Event:
    """Record the message's event in place of the screen's guess, unless a judge has done so. Call inside `locked`."""
    workspace = message.workspace
    if judged := message.events.filter(screened=False).first():
        return judged
    placed = {**fields, "target": message.target or fields["target"]}
    event = event_record(workspace, placed, session=message.session, person=message.person)
    for guess in message.events.exclude(pk=event.pk):
        event.rules.add(*guess.rules.all())
        event.proposals.add(*guess.proposals.all())
        event.vetoes.add(*guess.vetoes.all())
        guess.delete()
    if event.screened:  # the screen had found the very same words
        event.skill = event.home = workspace.profile.skill_name(fields["skill"])
        event.src, event.given_intent = fields.get("src", "live"), redact(fields.get("intent", ""))
        event.screened = event.processed = False
    event.message, message.state = message, "judged"
    event.save()
    message.save(update_fields=["state"])
    return event


def answer_report(question: JudgeQuestion, answer: object) -> None:
    workspace = question.workspace
    with locked(workspace):
        question_answer(question, answer, actor=AGENT)
        # A capture answer words the events, so it could put anything in the person's mouth.
        asked = [each["id"] for each in question.payload["messages"]] if question.kind == "capture" else []
        for message in workspace.messages.filter(key__in=asked):
            for event in message.events.filter(screened=False):
                source = f"{message.text}\n{message.target}"
                if not all(is_grounded(text, source) for text in (event.raw, event.norm, event.section)):
                    workspace.events.filter(pk=event.pk).update(note=REPORTED)


def given_note(workspace: Workspace, rules: Sequence[Rule], *, session: str) -> None:
    with locked(workspace):
        row, _ = workspace.sessions.get_or_create(key=session, defaults={"started_at": clock.now()})
        row.given = sorted({*(row.given or ()), *(rule.code for rule in rules)})
        row.save(update_fields=["given"])
