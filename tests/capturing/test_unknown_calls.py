import pytest

from learning.capture.transcripts import Transcript
from tests.capturing.samples import user_line, write_lines


@pytest.mark.parametrize(
    ("block", "warnings"),
    [
        ({"type": "tool_invocation", "tool": "shell", "parameters": {"command": "make lint"}}, 1),
        ({"type": "tool_use", "id": "1", "name": "Terminal", "input": {"cmd": ["make", "lint"]}}, 1),
        ({"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "make lint"}}, 0),
        ({"type": "hook_progress", "toolUseID": "1", "command": "notify"}, 0),
        ({"type": "text", "text": "Nothing to run."}, 0),
    ],
)
def test_tool_calls_in_an_unknown_form_are_reported(tmp_path, block, warnings):
    lines = [user_line("Lint it."), {"type": "assistant", "message": {"content": [block]}}]
    heard = []
    assert len(list(Transcript(write_lines(tmp_path / "a.jsonl", lines)).messages(heard.append))) == 1
    assert sum("form that SM Learn does not know" in words.en for words in heard) == len(heard) == warnings
