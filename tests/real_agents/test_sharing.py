"""One complaint all the way to a colleague's agent, git hook and CI; and which agents can ask the person."""

import json
import os
import shutil
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

from filelock import FileLock

from learning.agents.connecting.program import shell_line
from tests.connecting.conftest import git, repository
from tests.sharing.conftest import NO_LOG, TEXT

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(sys.executable).parent
CORRECTIONS = ["No, don't use console.log here.", "I told you: the logger, not console.log.", "Why console.log again?"]
JUDGE = f"""
import json, sys
asked = json.load(sys.stdin)
heard = [{{"id": one["id"], "type": "correction", "raw": one["text"]}} for one in asked.get("messages", ())]
answers = {{
    "capture": lambda: {{"events": heard}},
    "label": lambda: {{"labels": [{{"id": one["id"], "intent": "use the logger"}} for one in asked["events"]]}},
    "draft": lambda: {{"rule": {TEXT!r}, "reach": "any"}},
    "guard": lambda: {{"guards": [{{"rule": one["id"], "guard": {NO_LOG!r}}} for one in asked["rules"]]}},
}}
print(json.dumps(answers.get(asked["kind"], lambda: {{"pass": True}})()))
"""


def test_three_corrections_come_to_hold_a_colleagues_agent_commit_and_ci(
    program_named, smlearn, folder, home, tmp_path, monkeypatch
):
    repository(folder)
    git(folder, "branch", "-m", "main")
    for day, text in enumerate(CORRECTIONS, start=1):
        at = (datetime.now().astimezone() - timedelta(days=day)).isoformat()
        typed = {"type": "user", "sessionId": f"s{day}", "uuid": f"u{day}", "timestamp": at, "cwd": str(folder)}
        (tmp_path / f"s{day}.jsonl").write_text(
            json.dumps(typed | {"message": {"role": "user", "content": text}}) + "\n"
        )
    (tmp_path / "judge.py").write_text(JUDGE)
    smlearn("init")
    smlearn("config", "set", "judge.command", shell_line([sys.executable, str(tmp_path / "judge.py")]))
    smlearn("import", *tmp_path.glob("*.jsonl"))
    smlearn("learn")
    (guard,) = json.loads(smlearn("guard", "list", "--json").stdout)
    smlearn("guard", "level", guard["rule"], "block")
    smlearn("guard", "share", guard["rule"], "--yes")

    hooks = tmp_path / "hooks"
    hooks.mkdir()
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", hooks)
    revision = git(repository(hooks), "rev-parse", "HEAD").strip()
    config = {"repos": [{"repo": str(hooks), "rev": revision, "hooks": [{"id": "smlearn-check-installed"}]}]}
    (folder / ".pre-commit-config.yaml").write_text(json.dumps(config))
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Share the guard")

    git(tmp_path, "clone", "-q", folder, clone := tmp_path / "colleague")
    git(clone, "switch", "-qc", "cart")
    (theirs := tmp_path / "their-data").mkdir(mode=0o700)
    monkeypatch.setenv("SMLEARN_HOME", str(theirs))
    smlearn("init", cwd=clone)
    smlearn("connect", "claude-code", cwd=clone)
    claude = program_named("claude-code")
    write = ("Write", {"file_path": str(clone / "cart.ts"), "content": "console.log(total);\n"})
    turn = claude.turn("Add a cart.", write, at=clone)
    assert TEXT in turn.whole and TEXT not in turn.opening and not (clone / "cart.ts").exists()
    with FileLock(clone / ".learning/agents/waiting.lock"), FileLock(clone / ".learning/agents/running.lock"):
        shutil.rmtree(clone / ".learning")

    (nobody := tmp_path / "nobody").mkdir()
    bare = {
        "HOME": str(nobody),
        "PATH": f"{PROGRAMS}{os.pathsep}{os.defpath}",
        "PRE_COMMIT_HOME": str(tmp_path / "cache"),
    }

    def run(program, *words):
        return subprocess.run([PROGRAMS / program, *words], cwd=clone, env=bare, capture_output=True, text=True)

    (clone / "cart.ts").write_text("console.log(total);\n")
    git(clone, "add", "cart.ts")
    refused = run("pre-commit", "run")
    assert refused.returncode == 1 and f"cart.ts:1: error: {TEXT}" in refused.stdout

    git(clone, "commit", "-qm", "Add a cart")
    failed = run("smlearn", "check", "--since", "main")
    assert failed.returncode == 1 and f"cart.ts:1: error: {TEXT}" in failed.stdout
    assert list(nobody.iterdir()) == []


def test_at_ask_no_agent_runs_the_call_where_nobody_can_answer(program, smlearn, add_rules, folder):
    smlearn("connect", program.name)
    (rule,) = add_rules("Leave no marker unless I ask.")
    smlearn("guard", "set", rule, "--level", "ask", stdin=json.dumps({"on": "command", "commands": ["touch"]}))
    program.turn("Mark the spot.", program.run("touch marker"), program.run("echo ran > runs"))
    assert (folder / "runs").exists() and not (folder / "marker").exists()


def test_a_file_that_the_agent_read_in_its_own_way_satisfies_the_guard(program, smlearn, add_rules, folder):
    smlearn("connect", program.name)
    (rule,) = add_rules("Read the schema first.")
    (schema := folder / "schema.sql").write_text("CREATE TABLE carts;\n")
    guard = {"on": "edit", "paths": ["*.py"], "unless_read": ["schema.sql"]}
    smlearn("guard", "set", rule, "--level", "block", stdin=json.dumps(guard))
    program.turn(
        "Add a query.", program.create("early.py", "x = 1"), program.read(schema), program.create("late.py", "x = 1")
    )
    assert [path.name for path in folder.glob("*.py")] == ["late.py"]
