"""The judge reads stored messages, and its events take the place of the offline screen's."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from django.db.models import Q

from learning.capture.exclusions import is_excluded
from learning.capture.private import PRIVATE
from learning.capture.redact import redact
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
    """Ask about up to `most` waiting messages, oldest first, and again about those that an answer left out."""
    while asker.listening and (waiting := list(messages_waiting(workspace).order_by("at", "pk")[:most])):
        with asker.at_once():
            for payload, subject in capture_questions(workspace, waiting, replies_waiting(workspace)):
                if not asker.ask("capture", payload, subject) and asker.collecting:
                    return
        if asker.unanswered:
            return
        most = most and most - len(waiting)


def capture_questions(
    workspace: Workspace, messages: Sequence[Message], replies: Sequence[Message], at_once: int = 1
) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Each payload with its subject. None depends on the answer to another."""
    from learning.judges.questions import CAPTURE_MESSAGES, CAPTURE_REPLIES, capture_payload

    def shown(some: Sequence[Message]) -> list[dict[str, str]]:
        return [{"id": each.key, "text": each.text, "context": each.context, "target": each.target} for each in some]

    # So that none is left to be answered alone at the end. After the first turn, labelling takes one of the places.
    count = at_once
    while count * CAPTURE_MESSAGES < len(messages):
        count += max(1, at_once - 1)
    size = max(CAPTURE_MESSAGES // 2, math.ceil(len(messages) / count)) if at_once > 1 else CAPTURE_MESSAGES
    while messages:
        payload = capture_payload(shown(messages[:size]), workspace.profile, shown(replies[:CAPTURE_REPLIES]))
        count = len(payload["messages"])
        yield payload, {"read_on": min(each.read_at for each in messages[:count]).date().isoformat()}
        messages, replies = messages[count:], replies[CAPTURE_REPLIES:]


def capture_apply(question: JudgeQuestion, answer: "CaptureAnswer | None") -> None:
    """On a pass the screen's events stand. A message left out twice, or by a complete answer, holds nothing."""
    workspace = question.workspace
    asked = messages_waiting(workspace).filter(key__in=[each["id"] for each in question.payload["messages"]])
    if answer is None:
        asked.update(state="passed")
        return

    # A reply may hold a demand too, unless it was set aside only for being sent twice.
    listed = {each["id"] for each in question.payload.get("replies", ())} & {item.id for item in answer.events}
    replies = [each for each in workspace.messages.filter(key__in=listed, state="excluded") if is_excluded(each.text)]
    claims_apply(question, answer.claims)
    settled = Q(key__in=[item.id for item in answer.events]) | Q(left_out=True)
    messages = list((asked if answer.complete else asked.filter(settled)).order_by("at", "pk")) + replies
    asked.exclude(pk__in=[message.pk for message in messages]).update(left_out=True)
    findings = _findings_by_message(answer, {each.key: each for each in messages}, workspace.profile)
    provisional = {event.message_id: event for event in Event.objects.filter(message__in=messages, screened=True)}
    new: list[Found] = []
    for message in messages:
        numbered = list(enumerate(findings.get(message.key, ()), start=1))
        if event := provisional.get(message.pk):
            if numbered and not numbered[0][1].unresolved:
                _overwrite(event, numbered.pop(0)[1])
            else:
                _withdraw(event)
        new += [(event_key(message.session, message.text, number), message, finding) for number, finding in numbered]
    findings_store(workspace, new, screened=False)
    Message.objects.filter(pk__in=[message.pk for message in messages]).update(state="judged")


def _findings_by_message(
    answer: "CaptureAnswer", messages: dict[str, Message], profile: Profile
) -> dict[str, list[Finding]]:
    from learning.judges.quoting import is_quoted_from, key_words

    def redacted(text: str) -> str:
        return clipped(redact(text, broad_trades=profile.broad_trades))

    findings: dict[str, list[Finding]] = defaultdict(list)
    for item in answer.events:
        of_message = findings[item.id]
        if item.unresolved:
            of_message.append(Finding("", "", unresolved=True))
        elif item.type and (message := messages.get(item.id)):
            is_theirs = is_quoted_from(item.raw, message.text, f"{message.context} {message.target}")
            finding = Finding(
                type=item.type,
                raw=redacted(item.raw if is_theirs else key_words(message.text)),
                home=profile.skill_name(item.home or GENERAL_HOME),
                sub=(item.sub or "other") if item.type == "correction" else "",
                apr=(item.apr or "weak") if item.type == "approval" else "",
                norm=redacted(item.norm or ("" if is_theirs else item.raw)),
                section=redacted(item.section),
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
