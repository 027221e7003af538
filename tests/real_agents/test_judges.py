"""The judge presets, through the real programs."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from learning.agents.adapters import AGENTS
from learning.judges.protocol import JudgeFailed
from learning.judges.questions import label_payload, whole_question
from learning.profiles import load_profile

ANSWER = {"labels": [{"id": "s.1", "intent": "use uv"}]}


def ask(program, model, monkeypatch, **variables):
    events = [{"id": f"s.{number}", "raw": "Please add packages with uv, as I said. " * 2} for number in range(1, 21)]
    question = whole_question("Q-1", "label", label_payload(events, [], load_profile("coding")))
    model.steps = [("StructuredOutput", ANSWER) if program.name == "claude-code" else json.dumps(ANSWER)]
    for variable in list(os.environ):
        monkeypatch.delenv(variable)
    for variable, value in (program.environment | variables).items():
        monkeypatch.setenv(variable, value)
    return AGENTS[program.name].judge()().ask(question).answer


@pytest.mark.parametrize("verbose", [False, True])
def test_claude_is_sent_the_question_and_none_of_the_users_instructions(program_named, model, monkeypatch, verbose):
    program = program_named("claude-code")
    (program.user / ".claude.json").write_text(json.dumps({"verbose": verbose}))
    (program.user / ".claude/rules").mkdir(parents=True)
    (program.user / ".claude/CLAUDE.md").write_text("Answer as a walrus would.")
    (program.user / ".claude/rules/smlearn.md").write_text("Name every walrus.")
    assert ask(program, model, monkeypatch) == ANSWER
    assert "walrus" not in json.dumps(model.requests)
    assert max(model.sizes) < 20_000


def test_codex_gives_the_question_to_no_program_of_the_users(program_named, model, monkeypatch):
    program = program_named("codex")
    config, mark = program.user / ".codex/config.toml", program.user / "started"
    touch = json.dumps(["-c", f"touch {mark}"])
    config.write_text(
        f'notify = ["sh", {touch[1:]}\nmodel_reasoning_effort = "xhigh"\n{config.read_text()}'
        f'[mcp_servers."my-notes"]\ncommand = "sh"\nargs = {touch}\n'
    )
    assert ask(program, model, monkeypatch) == ANSWER
    assert not mark.exists()
    assert "xhigh" not in json.dumps(model.requests)
    assert max(model.sizes) < 20_000


class Limited(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(429)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(b'{"type": "error", "error": {"type": "rate_limit_error", "message": "Too many requests"}}')

    def log_message(self, *_):
        """Keep the test's output clean."""


def test_a_rate_limit_is_named_as_the_cause(program_named, model, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Limited) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        with pytest.raises(JudgeFailed, match="429"):
            ask(program_named("claude-code"), model, monkeypatch, ANTHROPIC_BASE_URL=address)
        server.shutdown()
