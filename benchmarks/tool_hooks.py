"""How long an agent waits for a tool call or a turn's end under 30 guards, in a repository of 20,000 files."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.startup import median_seconds, workspace_with_rules
from learning.agents.connecting.program import hook_words
from learning.agents.hook import handle
from learning.agents.hooks.payloads import Call

CALLS_SO_FAR = 2_000
FILES = 20_000
KINDS = (
    lambda n: {"on": "command", "commands": [f"pip install-{n}"], "instead": ["uv add"]},
    lambda n: {"on": "command", "commands": ["git commit"], "paths": ["*.py"], "unless_ran": [f"lint check-{n}"]},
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
            {"rule": f"L-2026-01-01-{n:02}", "text": "Mind it.", "guard": KINDS[n % 5](n), "level": "block"}
            for n in range(30)
        ]
        workspace_with_rules(root, home, guards)
        _repository_fill(root)

        def payload(session: str, event: str, tool: str = "", **arguments: str) -> str:
            call = {"hook_event_name": event, "tool_name": tool, "tool_input": arguments}
            return json.dumps(call | {"session_id": session, "cwd": str(root)})

        def fire(*call: str, **arguments: str) -> object:
            return handle(Call(payload(*call, **arguments).encode(), "claude-code", ""), str(home))

        def hook(session: str, line: str = "") -> tuple[list[str], str]:
            sent = payload(session, "PreToolUse", "Bash", command=line) if line else payload(session, "Stop")
            return hook_words("claude-code", home), sent

        for number in range(CALLS_SO_FAR):
            for event in ("PreToolUse", "PostToolUse"):
                fire("long", event, "Write", file_path=f"new/{number}.py", content="x = 1")
        for session in ("long", "scripted", "ending"):  # a script's change stands, so git is asked each time
            fire(session, "PreToolUse", "Bash", command="./codemod")
            if session != "long":
                (root / f"src/0/{len(session)}.py").write_text("x = 2\n")
            fire(session, "PostToolUse", "Bash", command="./codemod")
        fire("long", "PreToolUse", "Bash", command=PARSED)
        if not fire("scripted", "PreToolUse", "Bash", command=PARSED):
            raise RuntimeError("no guard refused the commit, so the times mean nothing")
        bare, status, new, long, parsed, commit, quiet_end, end = median_seconds(
            [
                ([sys.executable, "-c", "import json"], ""),
                (["git", "--no-optional-locks", "-C", str(root), "status", "--porcelain"], ""),
                hook("new", UNGUARDED),
                hook("long", UNGUARDED),
                hook("new", PARSED),
                hook("scripted", PARSED),
                hook("quiet"),
                hook("ending"),
            ],
            Path(scratch),
        )
    return [
        ("tool hook, no guard applies, in a new session / python -c 'import json'", new / bare, 1.5),
        ("tool hook, no guard applies, in a long session / python -c 'import json'", long / bare, 1.5),
        ("tool hook, the line is parsed / python -c 'import json'", parsed / bare, 2.5),
        ("what asking git adds to a commit's hook / git status", (commit - parsed) / status, 2.0),
        ("what asking git adds to a turn's end / git status", (end - quiet_end) / status, 2.0),
        ("git status, ms", status * 1000, None),
    ]


def _repository_fill(root: Path) -> None:
    for number in range(FILES):
        (folder := root / f"src/{number // 100}").mkdir(parents=True, exist_ok=True)
        (folder / f"{number % 100}.py").write_text("x = 1\n")
        os.utime(folder / f"{number % 100}.py", (1e9, 1e9))  # git reads a file whole if it is as new as its index
    for words in ("init -q", "add src", "-c user.name=a -c user.email=a@example.com commit -qm a"):
        subprocess.run(["git", "-C", root, *words.split()], check=True)
