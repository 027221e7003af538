"""The judge reads stored messages, and its events take the place of the offline screen's."""

from collections import defaultdict
from typing import TYPE_CHECKING

from learning.capture.exclusions import own_words
from learning.capture.private import PRIVATE
from learning.capture.redact import redact_typed
from learning.capture.screen import Finding, clipped
from learning.capture.standing import is_standing
from learning.engine.facts import GENERAL_HOME
from learning.models import Event, JudgeQuestion, Message, Workspace
from learning.profiles.schema import Profile
from learning.selectors.backlog import messages_waiting
from learning.services.judging.asking import Asking
from learning.services.judging.claims import claims_apply, replies_waiting
from learning.services.storing.capture_events import Found, event_key, findings_store
from learning.services.storing.vocabulary import unused_phrases_drop

if TYPE_CHECKING:
    from learning.judges.answers import CaptureAnswer


def capture_ask(workspace: Workspace, asker: Asking, *, most: int | None) -> None:
    """Ask about up to `most` waiting messages, oldest first, until a question goes unanswered."""
    from learning.judges.questions import CAPTURE_MESSAGES, capture_payload

    asked = 0
    previous: list[Message] = []
    while most is None or asked < most:
        size = CAPTURE_MESSAGES if most is None else min(CAPTURE_MESSAGES, most - asked)
        batch = list(messages_waiting(workspace).order_by("at", "pk")[:size])
        if not batch or batch == previous:
            return
        payload = capture_payload(
            [{"id": each.key, "text": each.text, "context": each.context, "target": each.target} for each in batch],
            workspace.profile,
            replies_waiting(workspace),
        )
        subject = {"read_on": min(each.read_at for each in batch).date().isoformat()}
        if not asker.ask("capture", payload, subject):
            return
        asked += len(batch)
        previous = batch


def capture_apply(question: JudgeQuestion, answer: "CaptureAnswer | None") -> None:
    """On a pass the screen's events stand. A message that the answer leaves out goes on waiting."""
    workspace = question.workspace
    asked = messages_waiting(workspace).filter(key__in=[each["id"] for each in question.payload["messages"]])
    if answer is None:
        asked.update(state="passed")
        return

    claims_apply(question, answer.claims)
    messages = list(asked.filter(key__in=[item.id for item in answer.events]).order_by("at", "pk"))
    findings = _findings_by_message(answer, {each.key: each.text for each in messages}, workspace.profile)
    provisional = {event.message_id: event for event in Event.objects.filter(message__in=messages, screened=True)}
    new: list[Found] = []
    for message in messages:
        numbered = list(enumerate(findings[message.key], start=1))
        if event := provisional.get(message.pk):
            if numbered and not numbered[0][1].unresolved:
                _overwrite(event, numbered.pop(0)[1])
            else:
                _withdraw(event)
        new += [(event_key(message.session, message.text, number), message, finding) for number, finding in numbered]
    findings_store(workspace, new, screened=False)
    Message.objects.filter(pk__in=[message.pk for message in messages]).update(state="judged")


def _findings_by_message(answer: "CaptureAnswer", texts: dict[str, str], profile: Profile) -> dict[str, list[Finding]]:
    findings: dict[str, list[Finding]] = defaultdict(list)
    for item in answer.events:
        of_message = findings[item.id]
        if item.unresolved:
            of_message.append(Finding("", "", unresolved=True))
        elif item.type and item.id in texts:
            finding = Finding(
                type=item.type,
                raw=clipped(redact_typed(item.raw) or own_words(texts[item.id])),
                home=profile.skill_name(item.home or GENERAL_HOME),
                sub=(item.sub or "other") if item.type == "correction" else "",
                apr=(item.apr or "weak") if item.type == "approval" else "",
                norm=clipped(redact_typed(item.norm or "")),
                section=clipped(redact_typed(item.section or "")),
            )
            if finding not in of_message and finding.raw and PRIVATE not in finding.raw:
                of_message.append(finding)
    return {key: sorted(each, key=lambda finding: finding.unresolved) for key, each in findings.items()}


def _overwrite(event: Event, finding: Finding) -> None:
    """The row stays, and with it its place in any rule's or proposal's evidence."""
    for name in ("type", "raw", "home", "sub", "apr", "norm", "section"):
        setattr(event, name, getattr(finding, name))
    event.standing = is_standing(finding.raw)
    event.screened = event.processed = False
    former = event.intent_id
    if event.type == "approval" or event.labelled_by == "offline":
        event.intent, event.labelled_by = None, ""
    event.save()
    unused_phrases_drop(event.workspace, [former] if former else [])


def _withdraw(event: Event) -> None:
    """An event that a record rests on, or that the person has placed in a group, outlives the judge's doubt."""
    if not (event.rules.exists() or event.proposals.exists() or event.vetoes.exists() or event.labelled_by == "person"):
        event.delete()
        unused_phrases_drop(event.workspace, [event.intent_id] if event.intent_id else [])
