"""What reading a history will cost, before anything is stored or asked.

The first questions are built and measured. The later ones depend on answers, so their number comes from averages.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Max

from learning.agents.limits import MOST_MESSAGE_CHARACTERS
from learning.capture.exclusions import is_excluded
from learning.capture.messages import TypedMessage
from learning.capture.replies import is_reply
from learning.capture.standing import is_standing
from learning.capture.typed import typed_text
from learning.judges import questions
from learning.judges.costs import LATIN_CHARACTERS_A_TOKEN, tokens_in
from learning.judges.economy import DRAFTS_A_CALL, brief
from learning.models import Message, Workspace
from learning.selectors.backlog import EVENTS_A_MESSAGE, FULL_ENOUGH, awaiting_judge, messages_waiting
from learning.selectors.facts import window_events
from learning.selectors.norms import norms_of
from learning.selectors.settings import calls_at_once, configured_judge
from learning.services.judging.calls import is_model
from learning.services.judging.capture import capture_questions
from learning.services.judging.claims import replies_waiting
from learning.services.judging.guards import guard_questions, unasked
from smlearn_base.words import Words

SECONDS_A_CALL = 20
USUAL_AT_ONCE = 4  # calls of an endpoint, which is the way to go on when no judge is at hand
PHRASES_AN_EVENT, CLAIMS_A_MESSAGE = 0.35, 0.3
GROUPS_A_ROOT = 1.8  # groups that earn a draft grow as the square root of the events
ROUNDS_A_REDRAFT = 30  # in a replay, a group is drafted again beside newer rules and as its evidence grows
EVENTS_A_DRAFT = 5
# Tokens of one item, in a question or an answer.
EVENT, CAPTURED, CLAIM, LABEL, PHRASE, RULE, DRAFT, GUARD = 48, 50, 16, 14, 12, 50, 70, 8
LONG_ID, FIELDS_FOR_CODE = 12, 38  # what a program gets and a model does not


@dataclass(frozen=True)
class Estimate:
    calls: int = 0
    tokens: int = 0

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.calls + other.calls, self.tokens + other.tokens)

    def minutes(self, at_once: int) -> int:
        return math.ceil(self.calls / at_once * SECONDS_A_CALL / 60)

    def words(self, at_once: int = 1) -> Words:
        return Words(
            "about {calls:call|calls}, {tokens:,} tokens and {minutes:minute|minutes}",
            calls=self.calls,
            tokens=round(self.tokens, -3) or self.tokens,
            minutes=self.minutes(at_once),
        )


def history_estimate(
    workspace: Workspace, typed: Sequence[TypedMessage], *, events: int = 0, replaying: bool = False
) -> Estimate:
    """Of these messages and so many events, with whatever waits already."""
    messages, replies = _rows(workspace, typed)
    at_once = calls_at_once(judge) if not replaying and (judge := configured_judge()) else 1
    captures = [payload for payload, _ in capture_questions(workspace, messages, replies, at_once)]
    unlabelled = awaiting_judge(window_events(workspace)).exclude(screened=True).count()
    demands = events + unlabelled + len(messages) * EVENTS_A_MESSAGE
    turns = sum(bool(each.context) for each in (*messages, *replies)) if captures else 0
    long_id = 0 if _is_for_model() else LONG_ID
    answers = len(messages) * EVENTS_A_MESSAGE * (CAPTURED + long_id) + turns * CLAIMS_A_MESSAGE * (CLAIM + long_id)
    reading = Estimate(len(captures), int(sum(_size("capture", payload) for payload in captures) + answers))
    rounds = 0
    if replaying and demands:
        rounds = math.ceil(len(messages) / FULL_ENOUGH + events / workspace.profile.thresholds.due_events * 2)
        reading += _times(max(0, rounds - len(captures)) if captures else 0, _size("capture", {}))
    standing = sum(is_standing(each.text) for each in messages)
    return reading + _learning(workspace, demands, standing, rounds)


def guards_estimate(workspace: Workspace) -> Estimate:
    asked = guard_questions(workspace, unasked(workspace))
    return Estimate(len(asked), sum(_size("guard", payload) + GUARD * len(payload["rules"]) for payload, _ in asked))


def _learning(workspace: Workspace, demands: float, standing: int, rounds: int) -> Estimate:
    """From events to rules: at one go, or over so many rounds."""
    known = workspace.intents.filter(provisional=False)
    owed = known.filter(draft=None, events__processed=False).annotate(uses=Count("events"))
    groups = owed.filter(uses__gte=workspace.profile.thresholds.events).count()
    if not (demands or groups):
        return Estimate()
    groups += round(min(demands / EVENTS_A_DRAFT, GROUPS_A_ROOT * math.sqrt(demands)) + standing / 2)
    phrases = known.count() + demands * PHRASES_AN_EVENT
    labels = max(rounds, math.ceil(demands / questions.LABEL_EVENTS))
    labelling = _times(labels, _size("label", {}) + _vocabulary(phrases * 0.6))
    rules = workspace.rules.count() + (groups / 3 if rounds else 0)
    norms = norms_of(workspace).lines
    # The instructions that a draft is shown depend on its subject. One of them stands for a subject here.
    subject = norms[len(norms) // 2] if norms else ""
    sample = questions.draft_payload(subject, [{"id": "", "raw": subject}], [], norms, [], workspace.profile)
    event, label = (EVENT, LABEL) if _is_for_model() else (EVENT + LONG_ID + FIELDS_FOR_CODE, LABEL + LONG_ID)
    drafts = round(groups * min(2, 1 + rounds / ROUNDS_A_REDRAFT))
    calls = min(drafts, drafts // DRAFTS_A_CALL + 1) if _is_for_model() and not rounds else drafts
    drafting = _times(calls, _size("draft", sample | {"norms": []}) + rules * RULE)
    shown = min(drafts * tokens_in(sample["norms"]), calls * tokens_in(norms))
    drafting += Estimate(0, shown + drafts * (EVENTS_A_DRAFT * event + DRAFT))
    if rounds:
        each_scan = _size("scan", {}) + _vocabulary(phrases * 0.6) + rules * RULE + tokens_in(sample["norms"])
        scanning = _times(rounds // workspace.profile.thresholds.scan_every, each_scan)
    else:
        scanning = _times(2, _size("scan", {}) + (_vocabulary(phrases) + groups * RULE) / 2)
    return labelling + drafting + scanning + Estimate(0, int(demands * (event + label)))


def _rows(workspace: Workspace, typed: Sequence[TypedMessage]) -> tuple[list[Message], list[Message]]:
    """The messages and the short replies, near enough to how they would be stored."""
    messages, replies = list(messages_waiting(workspace)), replies_waiting(workspace)
    stored_until = dict(workspace.messages.values_list("session").annotate(Max("at")))
    seen: set[object] = set()
    for each in typed:
        if each.id in seen or (each.session in stored_until and each.at <= stored_until[each.session]):
            continue
        if not (text := typed_text(each.text)[:MOST_MESSAGE_CHARACTERS]):
            continue
        context = each.context if is_reply(text) else ""
        row = Message(key=each.id, text=text, context=context, target=each.target)
        if not (is_excluded(text) or (each.session, text) in seen):
            messages.append(row)
        elif context and each.follows_turn:
            replies.append(row)
        seen |= {each.id, (each.session, text)}
    return messages, replies


def _vocabulary(phrases: float) -> float:
    examples = min(phrases * RULE, questions.EXAMPLES_ROOM / LATIN_CHARACTERS_A_TOKEN)
    return min(phrases * PHRASE, questions.PHRASES_ROOM / LATIN_CHARACTERS_A_TOKEN) + examples


def _size(kind: str, payload: dict[str, Any]) -> int:
    question = questions.whole_question("", kind, payload)
    return tokens_in(brief(question)[0] if _is_for_model() else question)


def _is_for_model() -> bool:
    """With no judge set, it is an agent's program that will be offered."""
    return (judge := configured_judge()) is None or is_model(judge)


def _times(calls: int, tokens_each: float) -> Estimate:
    return Estimate(calls, int(calls * tokens_each))
