import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.engine.facts import Draft
from learning.judges.answers import ANSWERS, DraftAnswer, parse_answer
from learning.judges.protocol import BadAnswer
from learning.judges.schemas import answer_schema, strict_schema

ASKED = {
    "events": [{"id": "s.1"}, {"id": "s.2"}],
    "messages": [{"id": "m1"}],
    "rules": [{"id": "L-1"}, {"id": "L-2"}],
    "vocabulary": [{"intent": "utc"}, {"intent": "no local time"}],
}
GOOD = {
    "guard": {"guards": [{"rule": "L-1", "guard": {"on": "edit", "paths": ["dist/"]}}]},
    "label": {"labels": [{"id": "s.1", "intent": "Use UTC"}, {"id": "s.2", "intent": None}]},
    "draft": {"rule": "Use UTC.", "reach": "any", "contradicts": ["L-1"], "confidence": 0},
    "capture": {"events": [{"id": "m1", "type": "correction", "sub": "fmt", "raw": "use UTC"}]},
    "check": {"signals": [{"rule": "L-1", "applies": False, "satisfied": False}]},
    "scan": {"contradictions": [{"a": "L-1", "b": "L-2"}], "synonyms": [{"keep": "utc", "merge": "no local time"}]},
}


def draft(**fields):
    return parse_answer("draft", ASKED, {"rule": "Use UTC.", **fields}).as_draft()


@pytest.mark.parametrize("kind", ANSWERS)
def test_any_question_may_be_passed(kind):
    assert parse_answer(kind, ASKED, {"pass": True}) is None


@pytest.mark.parametrize("kind", ANSWERS)
def test_a_stored_answer_reads_the_same_again(kind):
    answer = parse_answer(kind, ASKED, GOOD[kind])
    assert parse_answer(kind, ASKED, json.dumps(answer.model_dump())) == answer


@pytest.mark.parametrize("wrapping", ["```json\n%s\n```", "Here it is:\n%s\nDone.", '<think>{"a"}</think>%s'])
def test_the_object_is_found_inside_what_models_put_around_it(wrapping):
    assert parse_answer("draft", ASKED, wrapping % '{"rule": "Use UTC."}').rule == "Use UTC."


@pytest.mark.parametrize("nothing", [None, False, "", " ", "None", "n/a", "无"])
def test_every_way_of_saying_nothing_is_nothing(nothing):
    optional = DraftAnswer.model_fields.keys() - {"rule", "home"}
    assert draft(**dict.fromkeys(optional, nothing), remark="extra") == Draft("Use UTC.")


@pytest.mark.parametrize("finding", ["the second one", True, 2, ["one", "two"]])
def test_a_violation_counts_in_any_form(finding):
    assert draft(violates=finding).violates


def test_an_empty_list_is_no_violation():
    assert not draft(violates=[]).violates


def test_small_slips_of_form_are_mended():
    assert draft(reach="Sector", contradicts="L-2") == Draft("Use UTC.", reach="sector", contradicts=("L-2",))


def test_false_is_kept_apart_from_unknown():
    signals = [{"rule": "L-1", "applies": True, "satisfied": False}, {"rule": "L-2", "applies": True}]
    assert [s.satisfied for s in parse_answer("check", ASKED, {"signals": signals}).signals] == [False, None]


def test_a_phrase_is_kept_as_given():
    assert [label.intent for label in parse_answer("label", ASKED, GOOD["label"]).labels] == ["Use UTC", None]


def test_characters_that_a_database_refuses_are_dropped():
    assert draft(rule="Use\x00 UTC\ud800.").rule == "Use UTC."


@pytest.mark.parametrize(
    ("kind", "raw", "cause"),
    [
        ("label", [], "JSON object"),
        ("label", '[{"pass": true}]', "not a JSON object"),
        ("label", '{"pass": true} {"labels": []}', "more than one"),
        ("label", '{"a":' * 50_000, "not valid JSON"),
        ("label", {"pass": "true"}, "labels"),
        ("label", {"labels": []}, "leaves out every event"),
        ("label", {"labels": [{"id": "other", "intent": "x"}]}, "no event 'other'"),
        ("label", {"labels": [{"id": "s.1", "intent": "x"}, {"id": "s.1", "intent": "y"}]}, "two intents"),
        ("label", {"labels": [{"id": "s.1", "intent": "x" * 301}]}, "300"),
        ("label", {"labels": [{"id": "s.1"}] * 201}, "200"),
        ("draft", {"rule": " "}, "rule"),
        ("draft", {"rule": "x" * 4001}, "4000"),
        ("draft", {"rule": "x", "reach": "everywhere"}, "reach"),
        ("draft", {"rule": "x", "confidence": 85}, "confidence"),
        ("draft", '{"rule": "x", "confidence": NaN}', "confidence"),
        ("draft", {"rule": "x", "same_as": "L-9"}, "no rule 'L-9'"),
        ("draft", {"rule": "x", "contradicts": ["L-9"]}, "no rule 'L-9'"),
        ("capture", {"events": [{"id": "m1", "type": "order"}]}, "type"),
        ("capture", {"events": [{"id": "m9"}]}, "no message"),
        ("check", {"signals": [{"rule": "L-9", "applies": True}]}, "no rule"),
        ("scan", {"remark": "fine"}, "none of the lists"),
        ("scan", {"contradictions": [{"a": "L-1", "b": "L-1"}]}, "itself"),
        ("scan", {"synonyms": [{"keep": "utc", "merge": "other"}]}, "no phrase"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_answer_is_refused_with_its_cause(kind, raw, cause):
    with pytest.raises(BadAnswer, match=cause):
        parse_answer(kind, ASKED, raw)


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2),
)


@given(st.dictionaries(st.sampled_from(list(DraftAnswer.model_fields)), values, max_size=3))
def test_any_draft_is_refused_or_can_be_stored(fields):
    with contextlib.suppress(BadAnswer):
        answer = parse_answer("draft", ASKED, {"rule": "x"} | fields)
        assert json.dumps(answer.model_dump(), allow_nan=False, ensure_ascii=False).encode()


def objects_in(schema):
    if "items" in schema:
        yield from objects_in(schema["items"])
    if "properties" in schema:
        yield schema
        for part in schema["properties"].values():
            yield from objects_in(part)


@pytest.mark.parametrize("kind", ANSWERS)
def test_a_strict_schema_requires_every_property_and_allows_no_other(kind):
    found = list(objects_in(strict_schema(answer_schema(kind))))
    assert found
    assert all(each["required"] == list(each["properties"]) and not each["additionalProperties"] for each in found)
