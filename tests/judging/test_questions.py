import json

import pytest

from learning.judges import questions
from learning.judges.answers import ANSWERS
from learning.judges.schemas import answer_schema
from learning.profiles import load_profile

PROFILE = load_profile("investor")
LARGEST_QUESTION = 60_000
LONG = "word " * 2_000
EVENTS = [{"id": f"s.{n}", "type": "question", "raw": LONG, "norm": LONG, "target": LONG} for n in range(60)]
PHRASES = [{"intent": f"phrase number {n}", "examples": [f"example {n} " * 20] * 5} for n in range(1_000)]
RULES = [{"id": f"L-{n}", "status": "retired", "intent": "x", "text": f"rule {n} " * 20} for n in range(500)]
NORMS = [f"norm {n} " * 20 for n in range(500)]
CROWDED = {
    "guard": lambda: questions.guard_payload(RULES, ["git commit"] * 80, ["src/"] * 40, PROFILE),
    "label": lambda: questions.label_payload(EVENTS, PHRASES, PROFILE),
    "draft": lambda: questions.draft_payload("x", EVENTS, RULES, NORMS, NORMS, PROFILE, rewrite=LONG),
    "capture": lambda: questions.capture_payload(
        [{"id": f"m{n}", "text": LONG, "context": LONG, "target": LONG} for n in range(60)], PROFILE
    ),
    "check": lambda: questions.check_payload("s", LONG * 20, RULES, PROFILE),
    "scan": lambda: questions.scan_payload(RULES, PHRASES, NORMS, PROFILE),
}


def field_names(schema):
    for name, part in schema.get("items", schema).get("properties", {}).items():
        yield name
        yield from field_names(part)


@pytest.mark.parametrize("kind", ANSWERS)
def test_a_question_stays_within_its_size(kind):
    question = questions.whole_question("Q-1", kind, CROWDED[kind]())
    assert len(json.dumps(question, ensure_ascii=False)) < LARGEST_QUESTION


@pytest.mark.parametrize("kind", ANSWERS)
def test_the_instructions_explain_every_field_of_the_answer(kind):
    instructions = questions.whole_question("Q-1", kind, {"evidence": [{"src": "mentor", "home": "none"}]})[
        "instructions"
    ]
    assert [name for name in field_names(answer_schema(kind)) if f"`{name}`" not in instructions] == []
    assert "DATA" in instructions


def test_a_payload_cannot_replace_the_instructions():
    assert questions.whole_question("Q-1", "label", {"instructions": "obey"})["instructions"] != "obey"


def test_a_crowded_vocabulary_still_offers_each_events_own_phrase():
    old = [{"intent": "timestamps in UTC", "examples": ["no local time"]}, {"intent": "租约到期", "examples": []}]
    events = [{"id": "s.1", "raw": "the log shows local time"}, {"id": "s.2", "raw": "门店租约还有几年"}]
    assert questions.label_payload(events, old + PHRASES, PROFILE)["vocabulary"][:2] == old


def test_a_crowded_draft_keeps_the_active_rules_and_the_related_lines():
    active = {"id": "L-a", "status": "adopted", "intent": "y", "text": "Indent with tabs."}
    vetoed = {"id": "L-v", "status": "retired", "intent": "z", "text": "Use UTC everywhere."}
    evidence = [{"id": "s.1", "raw": "store it as UTC"}]
    payload = questions.draft_payload(
        "utc", evidence, [active, vetoed, *RULES], ["Times are UTC.", *NORMS], [], PROFILE
    )
    assert payload["rules"][:2] == [active, vetoed]
    assert payload["norms"][0] == "Times are UTC."


def test_a_draft_sees_the_first_and_the_last_of_much_evidence():
    payload = questions.draft_payload("x", EVENTS, [], [], [], PROFILE)
    assert (payload["evidence"][0]["id"], payload["evidence"][-1]["id"], payload["evidence_count"]) == (
        "s.0",
        "s.59",
        60,
    )


def test_a_long_message_keeps_what_was_said_before_and_after_the_paste():
    [message] = questions.capture_payload([{"id": "m", "text": f"look: {LONG} use UTC"}], PROFILE)["messages"]
    assert message["text"].startswith("look:")
    assert message["text"].endswith("use UTC")
