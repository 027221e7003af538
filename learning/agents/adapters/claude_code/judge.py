"""`claude -p` as the judge."""

import json
from contextlib import suppress
from typing import Any

from learning.judges.presets import ROLE, Preset, prompt_of
from learning.judges.programs import scratch
from learning.judges.protocol import BadAnswer, JudgeFailed, Question, Reply, excerpt, read_object, token_count

DEFAULT_MODEL = "sonnet"  # the account's own default may be its largest and dearest
# Left to itself it retries a refused call for longer than we wait, and we could only say that it timed out.
_FEW_RETRIES = {"CLAUDE_CODE_MAX_RETRIES": "2"}
_CLAUDE_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class ClaudeJudge(Preset):
    key, command, provider = "claude", "claude -p", "Anthropic"
    parallel = 4

    def ask(self, question: Question) -> Reply:
        words = [
            *("claude", "-p", "--output-format", "json"),
            *("--json-schema", json.dumps(question["answer_schema"])),
            *("--system-prompt", ROLE, "--model", self.model or DEFAULT_MODEL),
            *("--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
            *("--settings", '{"disableAllHooks":true}', "--no-session-persistence"),
        ]
        with scratch() as place:
            finished = place.run(words, prompt_of(question), self.seconds, _FEW_RETRIES)
        try:
            result = _result_in(finished.stdout)
        except BadAnswer:
            finished.require_success()
            raise
        if result.get("subtype") != "success" or result.get("is_error"):
            said = excerpt(str(result.get("result") or result.get("subtype") or finished.stdout))
            raise JudgeFailed("claude reported an error: {said}", said=said)
        finished.require_success()
        answer = result.get("structured_output") or read_object(str(result.get("result", "")))
        usage = result.get("usage")
        return Reply(answer, token_count(usage, *_CLAUDE_INPUT), token_count(usage, "output_tokens"))


def _result_in(printed: str) -> dict[str, Any]:
    """With the user's `verbose` setting on, it prints an array of every message, and the result is one of them."""
    with suppress(ValueError, RecursionError):
        messages = json.loads(printed)
        for message in messages if isinstance(messages, list) else ():
            if isinstance(message, dict) and message.get("type") == "result":
                return message
    return read_object(printed)
