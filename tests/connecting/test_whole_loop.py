"""A scripted agent runs the very commands that `connect` installed, with no server running."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from learning.agents.connecting.program import shell_line
from learning.agents.local.faults import recent_faults
from tests.connecting.conftest import payload_for

RULE = "Install packages with pnpm."
CORRECTIONS = ["No, use pnpm here.", "不对，这里用 pnpm", "I told you: pnpm, not npm.", "Why npm again? We use pnpm."]


def wait_for(condition, home):
    deadline = time.monotonic() + 180
    while not condition():
        assert not recent_faults(home) and time.monotonic() < deadline, recent_faults(home)
        time.sleep(0.1)


def test_from_repeated_corrections_to_an_adopted_rule_and_its_revoke(smlearn, folder, home):
    smlearn("connect", "claude-code")
    judge = shell_line([sys.executable, str(Path(__file__).with_name("stand_in_judge.py"))])
    smlearn("config", "set", "judge.command", judge)
    hooks = json.loads((folder / ".claude/settings.local.json").read_text())["hooks"]
    environment = {name: value for name, value in os.environ.items() if name != "SMLEARN_HOME"}
    rule_file = folder / ".claude/rules/smlearn.md"

    def fire(event, session, **fields):
        payload = json.dumps(payload_for("claude-code", event, folder, session_id=session, **fields))
        line = hooks[event][0]["hooks"][0]["command"]
        done = subprocess.run(line, shell=True, input=payload, env=environment, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout or "{}")

    def rules():
        with closing(sqlite3.connect(home / "smlearn.sqlite3", timeout=60)) as database:
            return database.execute("SELECT code, status FROM learning_rule").fetchall()

    for number, correction in enumerate(CORRECTIONS):
        fire("UserPromptSubmit", f"before-{number}", prompt=correction)
    for path in sorted((folder / ".learning/spool").iterdir())[:2]:  # a rule needs two calendar days
        record = json.loads(path.read_bytes())
        path.write_text(json.dumps(record | {"at": record["at"] - 2 * 24 * 3600}))
    fire("SessionEnd", "before-3")
    wait_for(lambda: RULE in (folder / ".learning/agents/briefing.json").read_text(encoding="utf-8"), home)
    ((code, status),) = rules()
    assert status == "trial" and rule_file.read_text().count(RULE) == 1

    shown = []
    # Holding the background runs' turn makes them one run, which keeps this test short.
    with FileLock(folder / ".learning/agents/running.lock"):
        for number in range(5):
            shown.append(fire("SessionStart", f"trial-{number}").get("systemMessage", ""))
            fire("Stop", f"trial-{number}", last_assistant_message="I added it with pnpm.")
            fire("SessionEnd", f"trial-{number}")
    assert [code in summary for summary in shown] == [True, False, False, False, False]
    wait_for(lambda: rules() == [(code, "adopted")], home)

    fire("UserPromptSubmit", "later", prompt=f"撤销 {code}")
    assert RULE not in rule_file.read_text()
    wait_for(lambda: list((folder / ".learning/agents").glob("notices/*.txt")), home)
    assert rules() == [(code, "retired")]
    assert RULE not in rule_file.read_text() + (folder / ".learning/learned-rules.md").read_text()
    assert (
        f"Revoked “Install packages with pnpm.” ({code})"
        in fire("UserPromptSubmit", "later", prompt="thanks")["systemMessage"]
    )
