"""The stand-ins accept the flags that the makers document, and no others."""

import pytest

from learning.judges.choose import judge_from
from learning.judges.protocol import JudgeFailed

CLAUDE = """
import argparse
flags = argparse.ArgumentParser(allow_abbrev=False)
for name in ("-p", "--safe-mode", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"):
    flags.add_argument(name, action="store_true", required=True)
flags.add_argument("--output-format", choices=["json"], required=True)
flags.add_argument("--tools", choices=[""], required=True)
flags.add_argument("--json-schema", type=json.loads, required=True)
flags.add_argument("--settings", type=json.loads, required=True)
flags.add_argument("--system-prompt", required=True)
flags.add_argument("--model")
seen = {"flags": vars(flags.parse_args()), "prompt": sys.stdin.read(), "files": os.listdir()}
usage = {"input_tokens": 7, "cache_read_input_tokens": 100, "output_tokens": 20}
print(json.dumps({"subtype": "success", "is_error": False, "result": "", "structured_output": seen, "usage": usage}))
"""

CODEX = """
import argparse
flags = argparse.ArgumentParser(allow_abbrev=False)
flags.add_argument("command", choices=["exec"])
for name in ("--ephemeral", "--skip-git-repo-check"):
    flags.add_argument(name, action="store_true", required=True)
flags.add_argument("--sandbox", choices=["read-only"], required=True)
flags.add_argument("--disable", action="append")
flags.add_argument("-c", action="append")
for name in ("-C", "--output-schema", "-o"):
    flags.add_argument(name, required=True)
flags.add_argument("--model")
assert sys.argv.pop() == "-"
given = flags.parse_args()
seen = {"flags": vars(given), "prompt": sys.stdin.read(), "files": os.listdir(given.C)}
with open(given.o, "w") as reply:
    json.dump(seen | {"schema": json.load(open(given.output_schema))}, reply)
print("thinking\\ntokens used\\n1,234", file=sys.stderr)
"""


def test_claude_runs_with_tools_and_hooks_off(question, stand_in):
    stand_in("claude", CLAUDE)
    reply = judge_from({"judge.preset": "claude", "judge.model": "small"}).ask(question)
    flags = reply.answer["flags"]
    assert flags["settings"] == {"disableAllHooks": True}
    assert flags["json_schema"] == question["answer_schema"]
    assert flags["model"] == "small"
    assert (reply.input_tokens, reply.output_tokens) == (107, 20)


def test_codex_runs_with_shell_search_and_hooks_off(question, stand_in):
    stand_in("codex", CODEX)
    reply = judge_from({"judge.preset": "codex"}).ask(question)
    flags = reply.answer["flags"]
    assert (flags["disable"], flags["c"][0], flags["model"]) == (["hooks", "shell_tool"], "web_search=disabled", None)
    assert reply.answer["schema"]["additionalProperties"] is False
    assert reply.input_tokens == 1234


@pytest.mark.parametrize(("preset", "source"), [("claude", CLAUDE), ("codex", CODEX)], ids=["claude", "codex"])
def test_the_persons_words_go_on_stdin_and_never_into_an_argument(question, stand_in, preset, source):
    stand_in(preset, source)
    seen = judge_from({"judge.preset": preset}).ask(question).answer
    assert seen["prompt"].startswith(question["instructions"])
    assert "时间用 UTC" in seen["prompt"]
    assert "时间用 UTC" not in str(seen["flags"])
    assert seen["files"] == []


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ({"subtype": "success", "is_error": True, "result": "Not logged in"}, "Not logged in"),
        ({"subtype": "error_max_structured_output_retries", "is_error": False}, "structured_output_retries"),
        ({"subtype": "success", "is_error": False, "result": "Sorry"}, "not a JSON object"),
    ],
)
def test_a_failure_that_claude_prints_is_no_answer(question, stand_in, result, cause):
    stand_in("claude", f"print(json.dumps({result!r}))")
    with pytest.raises(JudgeFailed, match=cause):
        judge_from({"judge.preset": "claude"}).ask(question)


@pytest.mark.parametrize("preset", ["claude", "codex"])
def test_a_version_that_lacks_a_flag_says_so(question, stand_in, preset):
    stand_in(preset, "sys.exit('error: unknown option')")
    with pytest.raises(JudgeFailed, match="unknown option"):
        judge_from({"judge.preset": preset}).ask(question)
