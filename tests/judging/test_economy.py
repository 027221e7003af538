import pytest

from learning.judges.economy import apart, brief, with_real_ids
from learning.judges.questions import capture_payload, whole_question
from learning.judges.schemas import closed_schema
from learning.profiles import load_profile


def test_a_model_gets_short_ids_and_its_answer_gets_the_real_ones_back():
    messages = [
        {"id": f"t-long-{number}", "text": "use uv", "target": target} for number, target in enumerate(["a", "a", ""])
    ]
    replies = [{"id": "t-long-9", "text": "thanks", "context": "Done."}]
    question = whole_question("Q-1", "capture", capture_payload(messages, load_profile("coding"), replies))
    short, ids = brief(question)
    assert [(one["id"], one.get("target")) for one in short["messages"]] == [("m1", "a"), ("m2", None), ("m3", "")]
    assert closed_schema(short)["properties"]["events"]["items"]["properties"]["id"]["enum"] == ["m1", "m2", "m3", "r1"]
    answer = with_real_ids({"events": [{"id": "m2"}, {"id": "m7"}, 5], "claims": [{"id": "r1"}]}, ids)
    assert answer == {"events": [{"id": "t-long-1"}, {"id": "m7"}, 5], "claims": [{"id": "t-long-9"}]}
    assert question["messages"][1]["target"] == "a", "the stored question is as it was"


@pytest.mark.parametrize("answer", [[], {"pass": True}, {"drafts": "g1"}, {"drafts": [3, {"id": ["g1"]}]}])
def test_an_answer_to_several_drafts_may_have_any_shape(answer):
    assert apart(answer, 2) == [None, None]
