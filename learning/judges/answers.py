"""The six kinds of answer. An answer is untrusted: it is bounded here, and may only name what it was asked about."""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    create_model,
    model_validator,
)

from learning.engine.facts import Draft
from learning.guards.fields import FIELDS, MOMENTS
from learning.judges.protocol import BadAnswer, read_object

NAME_CHARACTERS = 300
TEXT_CHARACTERS = 4_000
LIST_ITEMS = 200

# How models say "nothing" in a text field. Read as text, `"violates": "none"` would block a rule for good.
_UNSAID = frozenset({"", "none", "null", "n/a", "-", "无"})
_NOTHING = _UNSAID | {"false", "no", "没有", "否"}
_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]")


def _text(value: object) -> object:
    return _UNSTORABLE.sub("", value).strip() if isinstance(value, str) else value


def _finding(value: object) -> object:
    """A finding is asked for as a quotation, but may come as `true`, a number or several quotations."""
    if isinstance(value, list) and all(isinstance(part, str | int) for part in value):
        value = "; ".join(map(str, value))
    return _text(str(value) if isinstance(value, int) else value)


def _word(value: object) -> object:
    return value.strip().lower().replace("_", "-") if isinstance(value, str) else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


Name = Annotated[str, Field(max_length=NAME_CHARACTERS), BeforeValidator(_text)]
Text = Annotated[str, Field(max_length=TEXT_CHARACTERS), BeforeValidator(_text)]
Finding = Annotated[str, Field(max_length=TEXT_CHARACTERS), BeforeValidator(_finding)]
Names = Annotated[list[Name], Field(max_length=LIST_ITEMS), BeforeValidator(_listed)]
_ANY_CASE = BeforeValidator(_word)
_BOUNDED = Field(max_length=LIST_ITEMS)


class Answer(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _leave_out_blanks(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if not cls._is_blank(name, value)}

    @classmethod
    def _is_blank(cls, name: str, value: object) -> bool:
        field = cls.model_fields.get(name)
        if field is None or value is None:
            return True
        if field.annotation in (bool, bool | None):
            return isinstance(value, str) and not field.is_required() and value.strip().lower() in _UNSAID
        if isinstance(value, str):
            said = str(_text(value)).lower().rstrip(".。")
            return not said if field.is_required() or name == "home" else said in _NOTHING
        return value is False

    def check_against(self, payload: Mapping[str, Any]) -> None:
        """Refuse an answer that names something which the question did not hold."""


class Label(Answer):
    id: Text
    intent: Name | None = None
    also: Name = ""


class Rename(Answer):
    intent: Name
    to: Name


class LabelAnswer(Answer):
    labels: Annotated[list[Label], _BOUNDED]
    renames: Annotated[list[Rename], _BOUNDED] = []

    def check_against(self, payload: Mapping[str, Any]) -> None:
        _some_of([label.id for label in self.labels], _ids(payload, "events"), "event")
        if len({label.id for label in self.labels}) < len(set(self.labels)):
            raise BadAnswer("the answer gives one event two intents")


_FINDING: TypeAdapter[str] = TypeAdapter(Finding)


class DraftAnswer(Answer):
    rule: Text
    reach: Annotated[Literal["any", "sector", "target"], _ANY_CASE] = "any"
    sector: Name = ""
    trigger: Name = ""
    violates: Finding = ""
    covered: Finding = ""
    same_as: Name = ""
    contradicts: Names = []
    norm_conflict: Finding = ""
    outline: Names = []
    home: Name = ""
    confidence: Annotated[float, Field(ge=0, le=1)] | None = None
    personal: bool = False
    one_off: bool = False
    includes: Names = []

    @model_validator(mode="before")
    @classmethod
    def _refusal_is_a_finding(cls, answer: Any) -> Any:
        """A model may decline to word what it finds forbidden. That is an answer, and it blocks."""
        if (
            isinstance(answer, dict)
            and not answer.get("rule")
            and _FINDING.validate_python(answer.get("violates") or "")
        ):
            return answer | {"rule": "(not worded)"}
        return answer

    def check_against(self, payload: Mapping[str, Any]) -> None:
        _only(filter(None, [self.same_as, *self.contradicts, *self.includes]), _ids(payload, "rules"), "rule")

    def as_draft(self) -> Draft:
        names = ("contradicts", "outline", "includes")
        lists = {name: tuple(dict.fromkeys(filter(None, getattr(self, name)))) for name in names}
        return Draft(**self.model_dump() | lists)


class Captured(Answer):
    id: Text
    type: Annotated[Literal["question", "follow-up", "correction", "redirect", "approval"] | None, _ANY_CASE] = None
    sub: Annotated[Literal["fmt", "src", "method", "evid", "other"] | None, _ANY_CASE] = None
    apr: Annotated[Literal["weak", "strong"] | None, _ANY_CASE] = None
    raw: Text = ""
    norm: Name = ""
    home: Name = ""
    section: Name = ""
    unresolved: bool = False


class Claim(Answer):
    id: Text
    wording: Annotated[Literal["sure", "plain", "hedged"], _ANY_CASE]
    held: bool
    activity: Name = ""


def _sound_claims(given: object) -> list[Claim]:
    """Claims are a by-product, so one that is malformed must not cost the answer its events."""
    sound = []
    for item in given[:LIST_ITEMS] if isinstance(given, list) else ():
        with suppress(ValidationError):
            sound.append(Claim.model_validate(item))
    return sound


class CaptureAnswer(Answer):
    events: Annotated[list[Captured], _BOUNDED]
    complete: bool = False  # the messages that it does not list hold nothing
    claims: Annotated[list[Claim], BeforeValidator(_sound_claims)] = []

    def check_against(self, payload: Mapping[str, Any]) -> None:
        replies = _ids(payload, "replies")
        _only([event.id for event in self.events if event.id not in replies], _ids(payload, "messages"), "message")


class Signal(Answer):
    rule: Name
    applies: bool
    satisfied: bool | None = None
    ignored: bool = False
    note: Text = ""


class CheckAnswer(Answer):
    signals: Annotated[list[Signal], _BOUNDED]

    def check_against(self, payload: Mapping[str, Any]) -> None:
        _only((signal.rule for signal in self.signals), _ids(payload, "rules"), "rule")


class Contradiction(Answer):
    a: Name
    b: Name
    why: Text = ""


class Synonym(Answer):
    keep: Name
    merge: Name


class Duplicate(Answer):
    keep: Name
    merge: Name


class NormConflict(Answer):
    rule: Name
    norm: Text


class Covered(Answer):
    rule: Name
    line: Text


class ScanAnswer(Answer):
    contradictions: Annotated[list[Contradiction], _BOUNDED] = []
    duplicates: Annotated[list[Duplicate], _BOUNDED] = []
    synonyms: Annotated[list[Synonym], _BOUNDED] = []
    norm_conflicts: Annotated[list[NormConflict], _BOUNDED] = []
    covered: Annotated[list[Covered], _BOUNDED] = []

    def check_against(self, payload: Mapping[str, Any]) -> None:
        if not self.model_fields_set:
            raise BadAnswer("the answer has none of the lists")
        rule_pairs = [(found.a, found.b) for found in self.contradictions]
        rule_pairs += [(found.keep, found.merge) for found in self.duplicates]
        phrase_pairs = [(found.keep, found.merge) for found in self.synonyms]
        rules = [found.rule for found in self.norm_conflicts] + [found.rule for found in self.covered]
        _only([*rules, *(code for pair in rule_pairs for code in pair)], _ids(payload, "rules"), "rule")
        _only((phrase for pair in phrase_pairs for phrase in pair), _ids(payload, "vocabulary", "intent"), "phrase")
        if any(first == second for first, second in rule_pairs + phrase_pairs):
            raise BadAnswer("the answer pairs something with itself")


# Only for the schema. A guard is checked where it is stored, so that a bad one costs no other its place.
_GUARD_FIELDS: dict[str, Any] = {"on": (Literal[tuple(MOMENTS)], ...)} | {
    name: (list[str] if field.type is list else field.type, field.type()) for name, field in FIELDS.items()
}
GuardFields = create_model("GuardFields", **_GUARD_FIELDS)


class DraftedGuard(Answer):
    rule: Name
    guard: Annotated[Any, PlainValidator(lambda given: given, json_schema_input_type=GuardFields)] = None


class GuardAnswer(Answer):
    guards: Annotated[list[DraftedGuard], _BOUNDED]
    contradictions: Annotated[list[Contradiction], _BOUNDED] = []

    def check_against(self, payload: Mapping[str, Any]) -> None:
        _only((one.rule for one in self.guards), _ids(payload, "rules"), "rule")


ANSWERS: dict[str, type[Answer]] = {
    "label": LabelAnswer,
    "draft": DraftAnswer,
    "capture": CaptureAnswer,
    "check": CheckAnswer,
    "scan": ScanAnswer,
    "guard": GuardAnswer,
}


def parse_answer(kind: str, payload: Mapping[str, Any], raw: object) -> Any:
    """The answer as the model of its kind, or None for a pass. `raw` is a decoded object or a reply's text."""
    given = read_object(raw) if isinstance(raw, str) else raw
    if not isinstance(given, dict):
        raise BadAnswer("the answer must be a JSON object")
    if given.get("pass") is True:
        return None
    try:
        answer = ANSWERS[kind].model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
        raise BadAnswer("not a {kind} answer, {cause}", kind=kind, cause=cause) from None
    answer.check_against(payload)
    return answer


def _ids(payload: Mapping[str, Any], listing: str, key: str = "id") -> set[str]:
    return {item[key] for item in payload.get(listing, ())}


def _only(named: Iterable[str], asked: Collection[str], what: str) -> None:
    for name in named:
        if name not in asked:
            raise BadAnswer("the question holds no {what} {name!r}", what=what, name=name[:80])


def _some_of(named: Collection[str], asked: Collection[str], what: str) -> None:
    _only(named, asked, what)
    if asked and not named:
        raise BadAnswer("the answer leaves out every {what}", what=what)
