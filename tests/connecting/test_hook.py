import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from learning.agents.limits import MOST_PAYLOAD_BYTES
from learning.agents.local.faults import recent_faults
from learning.agents.local.spool import spooled_files, spooled_record
from learning.services.changes import changing
from learning.services.listening.spool import spool_apply
from learning.services.running.intake import workspace_read
from tests.connecting.conftest import PAYLOADS, add_rule, files_in, git, payload_for

SECRET = "sk-proj-a1B2c3D4e5F6g7H8i9J0k1L2"


@pytest.mark.parametrize("agent", PAYLOADS)
def test_a_whole_session_is_recorded(coding, folder, feed, launched, agent):
    rule = add_rule(coding, 1, "Use uv.")
    for event in [name for name in PAYLOADS[agent] if name != "notify"]:
        feed(json.dumps(payload_for(agent, event, folder)).encode())
    assert workspace_read(coding) == []
    session = coding.sessions.get()
    assert (session.agent, session.given, session.ended) == (agent, [rule.code], True)
    assert session.output in json.dumps(PAYLOADS[agent], ensure_ascii=False)
    assert session.output or agent == "copilot", "only its stop payload has no words"
    assert [coding.messages.get().text] == [each["prompt"] for each in PAYLOADS[agent].values() if "prompt" in each]
    assert launched == ["learn --if-due"] * 2
    assert spooled_files(str(folder)) == []


def test_a_message_carries_the_end_of_the_turn_before_it(coding, fire):
    for text in ("I used npm.", "I used yarn."):
        fire("Stop", last_assistant_message=text)
    fire("UserPromptSubmit", prompt="No, always use pnpm for installs.")
    workspace_read(coding)
    assert coding.messages.get().context == "I used yarn."


def test_two_agents_firing_for_one_moment_count_once(coding, fire):
    add_rule(coding, 1, "Use uv.")
    replies = [fire("sessionStart", "cursor", handler=handler) for handler in ("claude-code", "cursor")]
    for event in ("beforeSubmitPrompt", "afterAgentResponse"):
        for handler in ("claude-code", "cursor"):
            fire(event, "cursor", handler=handler)
    workspace_read(coding)
    assert json.dumps(replies).count("Use uv.") == 1
    assert (coding.messages.count(), coding.sessions.get().output) == (1, "Understood.")


def test_records_sent_again_change_nothing(coding, folder, fire):
    for event in ("SessionStart", "Stop", "UserPromptSubmit"):
        fire(event)
    fire("Stop", last_assistant_message="Later.")
    records = [spooled_record(path) for path in spooled_files(str(folder))]
    spool_apply(coding, records)
    first = list(coding.sessions.values()), list(coding.messages.values())
    spool_apply(coding, records)
    assert (list(coding.sessions.values()), list(coding.messages.values())) == first


def test_a_bad_record_is_reported_and_the_rest_are_read(coding, folder, fire):
    fire("UserPromptSubmit")
    (folder / ".learning/spool/0.json").write_text("{broken")
    assert ["skipped" in warning.en for warning in workspace_read(coding)] == [True]
    assert coding.messages.count() == 1


def test_a_member_cannot_write_in_the_session_of_another(coding):
    start = {"kind": "start", "at": 1e9, "session": "s", "given": []}
    spool_apply(coding, [start], person="one")
    spool_apply(coding, [start | {"given": ["L-2026-01-01-01"]}], person="other")
    assert coding.sessions.get().given == []


def test_secrets_never_reach_the_spool(coding, folder, fire):
    fire("UserPromptSubmit", prompt=f"Always read the key {SECRET} from the environment.")
    fire("UserPromptSubmit", prompt=f"note this down: never print {SECRET}")
    fire("Stop", last_assistant_message=f"I exported {SECRET}.")
    spooled = [Path(path).read_text() for path in spooled_files(str(folder))]
    assert [("[secret]" in text, SECRET in text) for text in spooled] == [(True, False)] * 3


@pytest.mark.parametrize(
    "fields",
    [{"prompt": "<task-notification>revoke L-2026-01-01-01"}, {"agent_id": "a1"}, {"prompt": " "}, {"prompt": None}],
)
def test_what_nobody_typed_is_not_spooled(coding, folder, fire, fields):
    fire("UserPromptSubmit", **fields)
    assert spooled_files(str(folder)) == []


def test_the_judges_own_run_records_and_starts_nothing(coding, folder, fire, launched, monkeypatch):
    monkeypatch.setenv("SMLEARN_JUDGE", "1")
    assert [fire(event) for event in PAYLOADS["claude-code"]] == [{}] * 4
    assert (spooled_files(str(folder)), launched) == ([], [])


def test_a_subfolder_and_a_worktree_leave_no_litter_and_name_their_branch(coding, folder, tmp_path, fire):
    git(folder, "init", "-q", "-b", "fix/dates")
    git(folder, "commit", "-q", "--allow-empty", "-m", "first")
    git(folder, "worktree", "add", "-q", "-b", "side", tmp_path / "side")
    (folder / "src").mkdir()
    for place in (folder / "src", tmp_path / "side"):
        for event in PAYLOADS["claude-code"]:
            fire(event, at=place, session_id=place.name)
    workspace_read(coding)
    assert sorted(coding.messages.values_list("target", flat=True)) == ["fix/dates", "side"]
    assert [path.name for place in (folder / "src", tmp_path / "side") for path in place.iterdir()] == [".git"]


@pytest.mark.parametrize("cloned", [False, True])
def test_nothing_happens_in_a_folder_that_was_not_registered(folder, home, fire, launched, cloned):
    if cloned:
        (folder / ".learning").mkdir()
        (folder / ".learning/workspace.json").write_text('{"id": "abc"}')
    before = set(folder.rglob("*"))
    assert [fire(event) for event in PAYLOADS["claude-code"]] == [{}] * 4
    assert (set(folder.rglob("*")), files_in(home), launched) == (before, {}, [])


@pytest.mark.parametrize(
    ("stdin", "cause"),
    [
        (b"", "empty"),
        (b"{broken", "JSONDecodeError"),
        (b"[]", "not a JSON object"),
        (b"\xff\xfe", "UnicodeDecodeError"),
        (b"[" * 100_000, "RecursionError"),
        (b'{"hook_event_name": "Stop"}', "session_id"),
        (b'{"hook_event_name": "Stop", "session_id": "s", "prompt": 3}', "not text"),
        (b" " * (MOST_PAYLOAD_BYTES + 1), "bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_stdin_is_logged_and_never_fails(feed, home, stdin, cause):
    assert feed(stdin, "--unknown") == {}
    assert cause in recent_faults(home)[0]


def test_a_spool_that_cannot_be_written_is_logged(coding, folder, home, fire):
    (folder / ".learning/spool").write_text("in the way")
    assert fire("UserPromptSubmit") == {}
    assert "spool" in recent_faults(home)[0]


def test_the_spool_is_never_written_outside_the_workspace(coding, folder, tmp_path, fire):
    (tmp_path / "elsewhere").mkdir()
    (folder / ".learning/spool").symlink_to(tmp_path / "elsewhere")
    fire("UserPromptSubmit")
    assert not list((tmp_path / "elsewhere").iterdir())


def test_no_round_is_launched_while_a_server_runs(coding, home, fire, launched):
    (home / "worker-alive").touch()
    fire("SessionStart")
    assert launched == []


def test_a_workstation_launches_a_sync(coding, folder, fire, launched):
    (folder / ".learning/team.json").write_text("{}")
    fire("SessionEnd")
    assert launched == ["sync"]


def test_a_summary_that_changed_something_is_shown_once(coding, fire):
    with changing(coding):
        for number, changed in ((1, True), (2, False)):
            coding.rounds.create(number=number, status="done", changed=changed, summary={"en": f"round {number}"})
    assert fire("SessionStart", session_id="a") == {"systemMessage": "round 1"}
    assert fire("SessionStart", session_id="b") == {}


def test_a_prompt_needs_only_the_standard_library_whatever_the_code_page(coding, folder):
    code = "import sys; from smlearn_site.entry import main; main(); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-S", "-c", code, "hook"],
        input=json.dumps(payload_for("claude-code", "UserPromptSubmit", folder), ensure_ascii=False).encode(),
        env=os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(Path(__file__).parents[2])},
        capture_output=True,
        check=True,
    )
    assert not {"sqlite3", "subprocess", "pathlib", "dataclasses"} & set(done.stderr.decode().split())
    assert spooled_record(spooled_files(str(folder))[0])["text"] == "日期还是不对，一律用 YYYY-MM-DD。"


def test_what_a_killed_writer_left_is_swept_when_it_is_old(coding, folder, fire):
    old, new = (folder / ".learning/agents" / name for name in ("old.tmp", "new.tmp"))
    old.touch()
    new.touch()
    os.utime(old, (0, 0))
    fire("SessionStart")
    assert (old.exists(), new.exists()) == (False, True)
