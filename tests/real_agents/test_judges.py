"""The judge presets, through the real programs."""

import json
import os

import pytest

from learning.agents.adapters import AGENTS
from learning.judges.questions import label_payload, whole_question
from learning.profiles import load_profile

ANSWER = {"labels": [{"id": "s.1", "intent": "use uv"}]}


@pytest.mark.parametrize(("name", "verbose"), [("claude-code", False), ("claude-code", True), ("codex", False)])
def test_a_six_kilobyte_question_is_answered_in_calls_of_under_twenty(program_named, model, monkeypatch, name, verbose):
    program = program_named(name)
    if verbose:
        (program.user / ".claude.json").write_text('{"verbose": true}')
    events = [{"id": f"s.{number}", "raw": "Please add packages with uv, as I said. " * 2} for number in range(1, 21)]
    question = whole_question("Q-1", "label", label_payload(events, [], load_profile("coding")))
    assert 6_000 < len(json.dumps(question)) < 7_000
    model.steps = [("StructuredOutput", ANSWER) if name == "claude-code" else json.dumps(ANSWER)]
    for variable in list(os.environ):
        monkeypatch.delenv(variable)
    for variable, value in program.environment.items():
        monkeypatch.setenv(variable, value)

    assert AGENTS[name].judge()().ask(question).answer == ANSWER
    assert max(model.sizes) < 20_000
