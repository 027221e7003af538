"""How long an agent waits before a tool call in a workspace with 30 guards, against a bare interpreter."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.startup import median_seconds, workspace_with_rules
from learning.agents.connecting.program import hook_words
from learning.agents.hook import handle
from learning.agents.hooks.payloads import Call

CALLS_SO_FAR = 2_000
KINDS = (
    lambda n: {"on": "command", "commands": [f"pip{n} install"], "instead": ["uv add"]},
    lambda n: {"on": "command", "commands": ["git commit"], "paths": ["*.py"], "unless_ran": [f"lint{n} check"]},
    lambda n: {"on": "edit", "paths": [f"migrations{n}/"], "existing": True},
    lambda n: {"on": "edit", "paths": ["*.ts"], "matching": rf"console\.log{n}\("},
    lambda n: {"on": "finish", "paths": [f"src{n}/"], "unless_edited": ["tests/"]},
)
UNGUARDED = "ls -la docs | head -20"
PARSED = "cd api && git add -A && git commit -m \"$(cat <<'EOF'\nRound to cents\nEOF\n)\""


def measure() -> list[tuple[str, float, float | None]]:
    with tempfile.TemporaryDirectory() as scratch:
        home, root = Path(scratch, "home"), Path(scratch, "work")
        guards = [
            {"rule": f"L-2026-01-01-{n:02}", "text": "Mind it.", "guard": KINDS[n % 5](n), "level": "remind"}
            for n in range(30)
        ]
        workspace_with_rules(root, home, guards)

        def payload(session: str, event: str, tool: str, **arguments: str) -> str:
            call = {"hook_event_name": event, "tool_name": tool, "tool_input": arguments}
            return json.dumps(call | {"session_id": session, "cwd": str(root)})

        def play(session: str, tool: str, **arguments: str) -> object:
            calls = [payload(session, event, tool, **arguments).encode() for event in ("PreToolUse", "PostToolUse")]
            before, _ = (handle(Call(call, "claude-code", ""), str(home)) for call in calls)
            return before

        for session, calls in (("new", 1), ("long", CALLS_SO_FAR)):
            for number in range(calls):
                play(session, "Write", file_path=f"src/{number}.py", content="x = 1")
            if not play(session, "Bash", command=PARSED):
                raise RuntimeError("no guard refused the commit, so the times mean nothing")
        cases = [(session, line) for session in ("new", "long") for line in (UNGUARDED, PARSED)]
        hooks = [
            (hook_words("claude-code", home), payload(one, "PreToolUse", "Bash", command=line)) for one, line in cases
        ]
        bare, *seconds = median_seconds([([sys.executable, "-c", "import json"], ""), *hooks], Path(scratch))
    return [
        (
            f"tool hook, {'no guard applies' if line == UNGUARDED else 'the line is parsed'}, in a {session} session"
            " / python -c 'import json'",
            taken / bare,
            2.5 if line == UNGUARDED else 4.0,
        )
        for (session, line), taken in zip(cases, seconds, strict=True)
    ]
