import shlex
import signal
import sys

import pytest

from tests.faults.sites import DEMANDS

# Logs the kind of each question. At the first draft it kills the command that asked.
KILLING_JUDGE = """
import json, os, pathlib, sys
question, log = json.load(sys.stdin), pathlib.Path(sys.argv[1])
with log.open("a") as file:
    print(question["kind"], file=file)
if question["kind"] == "label":
    print(json.dumps({"labels": [{"id": event["id"], "intent": event["raw"]} for event in question["events"]]}))
elif log.read_text().count("draft") == 1:
    os.kill(os.getppid(), 9)
else:
    print(json.dumps({"rule": question["intent"], "reach": "any"} if question["kind"] == "draft" else {"pass": True}))
"""


@pytest.mark.parametrize(
    ("work", "step"),
    [
        ("importing", 'INSERT INTO "learning_badline"'),
        ("learning", "after os.rename .learning/learned-rules.md"),
        ("learning", "before os.rename .learning/proposals/"),
        ("rendering", "before os.rename .learning/agents/briefing.json"),
        ("archiving", 'UPDATE "learning_badline"'),
        ("revoking", 'INSERT INTO "learning_veto"'),
        ("revoking", "after open .learning/overlays/"),
        ("revoking", "before os.rename AGENTS.md"),
    ],
)
def test_work_killed_at_a_step_is_healed_by_the_next_command(trial_of, work, step):
    trial = trial_of(work)
    trial.kill_at(min(number for number, name in trial.steps.items() if name.startswith(step)))


def test_a_round_killed_while_its_judge_works_keeps_the_answers_that_it_had(site, tmp_path):
    log = tmp_path / "questions"
    site.run("config", "set", "judge.command", shlex.join([sys.executable, "-S", "-c", KILLING_JUDGE, str(log)]))
    site.append(site.demand(DEMANDS[2], "docs"))
    assert site.attempt("learn").code == -signal.SIGKILL
    site.run("learn")
    assert log.read_text().count("label") == 1
    assert DEMANDS[2] in site.active_rules().values()


def kill_before(site, copy, step, *words):
    site.save(copy)
    steps = site.run(*words, kill_at=0, watched=str(site.base)).steps
    site.restore(copy)
    assert site.attempt(*words, kill_at=steps.index(step) + 1, watched=str(site.base)).code == -signal.SIGKILL


def test_the_copy_that_a_killed_backup_left_in_another_folder_is_swept(site, tmp_path):
    kill_before(site, tmp_path / "copy", "before os.rename mine.sqlite3", "backup", site.base / "mine.sqlite3")
    assert list(site.base.glob(".smlearn-*/copy.sqlite3")) and not (site.base / "mine.sqlite3").exists()
    site.run("status")
    assert not list(site.base.rglob(".smlearn-*"))


def test_a_killed_restore_over_a_damaged_database_leaves_no_copy_and_revives_no_token(site, tmp_path):
    site.run("team", "token", "add")
    saved = site.run("backup", tmp_path).stdout.strip()
    site.run("team", "token", "revoke", 1)
    for file in site.home.glob("smlearn.sqlite3*"):
        file.write_bytes(b"not a database" * 100)

    kill_before(site, tmp_path / "copy", "before os.rename data/smlearn.sqlite3", "backup", "--restore", saved)
    assert site.attempt("status").code == 1, "an empty database took its place"
    assert not list(site.base.rglob(".smlearn-*"))

    site.run("backup", "--restore", saved)
    assert site.rows("SELECT revoked_at IS NOT NULL FROM team_token") == [(1,)]


def test_the_copy_of_the_settings_that_a_killed_connect_left_is_gone_after_any_command(site, tmp_path):
    kill_before(site, tmp_path / "copy", "before os.rename work/.cursor/mcp.json", "connect", "cursor")
    assert list(site.folder.glob(".cursor/.mcp.json.*.tmp"))
    site.run("status")
    assert not list(site.base.rglob("*.tmp"))
