"""The payloads of the six kinds of question. Each stays within a set size however much the workspace has learned."""

import functools
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from learning.engine.facts import ACTIVE, NO_HOME
from learning.guards.actions import Action
from learning.instructions.bearing import is_material
from learning.judges.protocol import Question
from learning.judges.quoting import condensed
from learning.judges.schemas import answer_schema
from learning.judges.similarity import most_related_first
from learning.judges.wording import wording_of
from learning.profiles.schema import Profile

LABEL_EVENTS = 25
CAPTURE_MESSAGES = 80
CAPTURE_REPLIES = 60
GUARD_RULES = 80
DRAFT_EVENTS = 8
PHRASE_EXAMPLES = 2

# Characters of one piece of text.
SENTENCE = 400
FIELD = 120
RULE = 600
MESSAGE = 1_500
CONTEXT = 300
REPLY = 200
OUTPUT = 12_000

# Characters of one list, as JSON.
PHRASES_ROOM = 12_000
EXAMPLES_ROOM = 2_000
MESSAGES_ROOM = 24_000
RULES_ROOM = 16_000
NORMS_ROOM = 4_000
SKILL_QUESTIONS_ROOM = 3_000

_EVENT_FIELDS = (
    *("ts", "session", "skill", "home", "target", "sector", "scene", "section", "task", "type", "sub", "src", "disp"),
    *("mrule", "intent"),
)
_STEADIEST_FIRST = (
    *("language", "target_is", "skills", "placeholders", "constraints", "norms", "skill_questions", "commands"),
    *("folders", "rules", "vocabulary"),
)
_LANGUAGES = {"en": "English", "zh": "Chinese"}

Record = Mapping[str, Any]
Payload = dict[str, Any]
Item = TypeVar("Item")


def whole_question(code: str, kind: str, payload: Record) -> Question:
    """A question that explains itself to any judge. What never changes comes first, so that a provider can cache it."""
    instructions = "\n".join(map(_instructions, ("common", kind, *_further_parts(kind, payload))))
    about = {"kind": kind, "instructions": instructions, "answer_schema": answer_schema(kind)}
    fields = [name for name in (*_STEADIEST_FIRST, *payload) if name in payload and name not in (*about, "id")]
    return about | {name: payload[name] for name in fields} | {"id": code}


def _further_parts(kind: str, payload: Record) -> list[str]:
    """The instructions that only some questions of a kind need."""
    if kind != "draft":
        return {"capture": ["claims"], "guard": ["guard-contradictions"]}.get(kind, [])
    evidence = payload.get("evidence", ())
    needed = {
        "draft-questions": any(event.get("type") in ("question", "follow-up") for event in evidence),
        "draft-redirects": any(event.get("type") == "redirect" for event in evidence),
        "draft-mentor": any(event.get("src") == "mentor" for event in evidence),
        "draft-homeless": all(event.get("home") == NO_HOME for event in evidence),
        "draft-confidence": "least_confidence" in payload or "held" in payload,
        "draft-rewrite": "rewrite" in payload and "for_team" not in payload,
        "draft-team": "for_team" in payload,
    }
    return [name for name, is_needed in needed.items() if is_needed]


def label_payload(events: Sequence[Record], vocabulary: Sequence[Record], profile: Profile) -> Payload:
    asked = [_event(event) for event in events[:LABEL_EVENTS]]
    return _setting(profile) | {"vocabulary": _phrases(vocabulary, _sentences(asked)), "events": asked}


def draft_payload(
    intent: str,
    evidence: Sequence[Record],
    rules: Sequence[Record],
    norms: Sequence[str],
    skill_questions: Sequence[str],
    profile: Profile,
    rewrite: str = "",
) -> Payload:
    shown = [_event(event) for event in _spread(evidence, DRAFT_EVENTS)]
    topic = [intent, *_sentences(shown)]
    payload = _setting(profile) | {
        "intent": intent,
        "evidence": shown,
        "evidence_count": len(evidence),
        "constraints": [constraint.text for constraint in profile.constraints],
        "rules": _rules(rules, topic),
        "norms": _norms(norms, topic),
        "skill_questions": _lines(skill_questions, topic, SKILL_QUESTIONS_ROOM),
        "skills": _homes(profile),
    }
    return payload | ({"rewrite": _clipped(rewrite, RULE)} if rewrite else {})


def capture_payload(messages: Sequence[Record], profile: Profile, replies: Sequence[Record] = ()) -> Payload:
    """`replies` seldom hold a demand, but may tell whether the agent's work was done."""
    asked = [
        {
            "id": message["id"],
            "target": _clipped(message.get("target") or "", FIELD),
            "context": (message.get("context") or "")[-CONTEXT:],
            "text": _clipped(condensed(message["text"]), MESSAGE),
        }
        for message in messages[:CAPTURE_MESSAGES]
    ]
    asked = asked[: len(_fitting(range(len(asked)), asked.__getitem__, MESSAGES_ROOM))]
    payload = _setting(profile) | {
        "skills": _homes(profile),
        "placeholders": [*profile.placeholders],
        "messages": asked,
    }
    shown = [
        {"id": reply["id"], "context": reply["context"][-REPLY:], "text": _clipped(reply["text"], REPLY)}
        for reply in replies[:CAPTURE_REPLIES]
    ]
    return payload | ({"replies": shown} if shown else {})


def check_payload(
    session: str, output: str, rules: Sequence[Record], profile: Profile, actions: Sequence[Action] = ()
) -> Payload:
    shown = _clipped(output, OUTPUT)
    payload = _setting(profile) | {"session": session, "rules": _rules(rules, [shown]), "output": shown}
    if not actions:
        return payload | {"output_is_cut": shown != output}
    from learning.guards.usage import digest

    lines, is_cut = digest(actions)
    return payload | {"actions": lines, "output_is_cut": is_cut or shown != output}


def guard_payload(
    rules: Sequence[Record], commands: Sequence[str], folders: Sequence[str], profile: Profile
) -> Payload:
    shown = [dict(rule) | {"text": _clipped(rule["text"], RULE)} for rule in rules[:GUARD_RULES]]
    return _setting(profile) | {"commands": [*commands], "folders": [*folders], "rules": shown}


def scan_payload(
    rules: Sequence[Record], vocabulary: Sequence[Record], norms: Sequence[str], profile: Profile
) -> Payload:
    # Where not everything fits, the newest entries and their neighbours are those that no earlier scan has seen.
    shown = _rules(rules, [rule["text"] for rule in rules[-LABEL_EVENTS:]])
    return _setting(profile) | {
        "rules": shown,
        "vocabulary": _phrases(vocabulary, [phrase["intent"] for phrase in vocabulary[-LABEL_EVENTS:]]),
        "norms": _norms(norms, [rule["text"] for rule in shown]),
    }


@functools.cache
def _instructions(name: str) -> str:
    return (Path(__file__).with_name("instructions") / f"{name}.md").read_text(encoding="utf-8")


def _setting(profile: Profile) -> Payload:
    return {"language": _LANGUAGES[profile.language], "target_is": profile.target_is}


def _homes(profile: Profile) -> list[str]:
    return [name for name, skill in profile.skills.items() if skill.kind != "no-home"]


def _event(event: Record) -> Payload:
    lengths = dict.fromkeys(_EVENT_FIELDS, FIELD) | {"raw": SENTENCE, "norm": FIELD, "note": FIELD}
    return {"id": event["id"]} | {
        name: _clipped(str(event[name]), most) for name, most in lengths.items() if event.get(name)
    }


def _sentences(events: Iterable[Record]) -> list[str]:
    return [f"{event.get('raw', '')} {event.get('norm', '')}" for event in events]


def _phrases(vocabulary: Sequence[Record], topic: Sequence[str]) -> list[Payload]:
    """Every phrase that fits, since a paraphrase shares no letters with its own. Examples go to the most related."""
    phrases: list[Payload] = [
        {**phrase, "examples": [_clipped(example, FIELD) for example in phrase.get("examples", ())[:PHRASE_EXAMPLES]]}
        for phrase in vocabulary
    ]
    if _size(phrases) <= EXAMPLES_ROOM:
        return phrases
    order = most_related_first([" ".join([phrase["intent"], *phrase["examples"]]) for phrase in phrases], topic)
    kept = _fitting(order, lambda index: phrases[index] | {"examples": []}, PHRASES_ROOM)
    explained = set(_fitting(kept, lambda index: phrases[index]["examples"], EXAMPLES_ROOM))
    return [phrases[index] | ({} if index in explained else {"examples": []}) for index in sorted(kept)]


def _rules(rules: Sequence[Record], topic: Sequence[str]) -> list[Payload]:
    shown = [dict(rule) | {"text": _clipped(rule["text"], RULE)} for rule in rules]
    if _size(shown) <= RULES_ROOM:
        return shown
    order = most_related_first([f"{rule['text']} {rule.get('intent', '')}" for rule in shown], topic)
    # The closest go in whatever their status; after them, a rule in force matters more than a dead one.
    closest, others = order[:LABEL_EVENTS], order[LABEL_EVENTS:]
    others.sort(key=lambda index: shown[index].get("status") not in ACTIVE)
    return [shown[index] for index in sorted(_fitting(closest + others, shown.__getitem__, RULES_ROOM))]


def _norms(lines: Sequence[str], topic: Sequence[str]) -> list[str]:
    """Of more than fit, the closest to the topic. Reference material goes in only if it is about that."""
    if _size(lines) > NORMS_ROOM:
        asked = {term for one in topic for term in wording_of(one).terms}
        lines = [line for line in lines if not is_material(line) or _is_mostly_about(line, asked)]
    return _lines(lines, topic, NORMS_ROOM)


def _is_mostly_about(line: str, terms: set[str]) -> bool:
    own = wording_of(line).terms
    return 2 * len(own & terms) >= max(len(own), 1)


def _lines(lines: Sequence[str], topic: Sequence[str], room: int) -> list[str]:
    shown = [_clipped(line, SENTENCE) for line in dict.fromkeys(lines)]
    if _size(shown) <= room:
        return shown
    return [shown[index] for index in sorted(_fitting(most_related_first(shown, topic), shown.__getitem__, room))]


def _fitting(order: Iterable[int], item_at: Callable[[int], object], room: int) -> list[int]:
    kept = []
    for index in order:
        room -= _size(item_at(index)) + len(", ")
        if room < 0:
            break
        kept.append(index)
    return kept


def _spread(items: Sequence[Item], most: int) -> Sequence[Item]:
    """An even sample from the first to the last."""
    if len(items) <= most:
        return items
    return [items[step * (len(items) - 1) // (most - 1)] for step in range(most)]


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False))


def _clipped(text: str, most: int) -> str:
    """Cut from the middle: people put their demand before or after what they paste."""
    if len(text) <= most:
        return text
    half = (most - len(" […] ")) // 2
    return f"{text[:half]} […] {text[-half:]}"
