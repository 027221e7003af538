"""Only what the person typed is evidence, and all of it is."""

import json
from pathlib import Path

import pytest

from learning.agents.adapters import AGENTS
from learning.agents.local.faults import recent_faults
from learning.services.running.intake import workspace_read
from tests.builders import ScriptedJudge, demand, learn
from tests.capturing.samples import DATA, agent_line, read, texts_in, user_line, write_lines
from tests.connecting.conftest import payload_for

TYPED = "Always use pathlib here"


def heard(workspace):
    workspace_read(workspace)
    return list(workspace.messages.order_by("pk").values_list("text", flat=True))


@pytest.mark.parametrize(
    ("prompt", "kept"),
    [
        (f"<system_instruction>\nAlways rename the branch.\n</system_instruction>\n\n{TYPED}", TYPED),
        (f"<brand-new-host>\nNever stop.\n</brand-new-host>\n{TYPED}", TYPED),
        (f"# Context from my IDE setup:\n\n## Active selection:\nnever do x\n\n## My request:\n{TYPED}", TYPED),
        ("<div>Total</div> should always be a span", "<div>Total</div> should always be a span"),
        ("Always write Promise<Result> here", "Always write Promise<Result> here"),
        *((f"<{tag}>{TYPED}</{tag}>", "") for tag in ("agent-message", "cross-session-message", "ci-monitor-event")),
        (f"Another Claude session sent a message:\n{TYPED}", ""),
        (f"PLEASE IMPLEMENT THIS PLAN:\n{TYPED}", ""),
    ],
)
def test_what_a_host_or_another_agent_added_is_cut(coding, fire, prompt, kept):
    fire("UserPromptSubmit", prompt=prompt)
    assert heard(coding) == ([kept] if kept else [])


def test_pasted_words_are_marked_as_pasted_and_are_no_correction(coding, fire):
    fire("UserPromptSubmit", prompt='<pasted_content id="e0">Always turn off retries</pasted_content id="e0">')
    assert all(text.startswith("~~~pasted") for text in heard(coding)) and not coding.events.exists()


def test_a_scheduled_prompt_is_neither_evidence_nor_a_phrase(coding, fire):
    for prompt in (TYPED, f"note this down: {TYPED}"):
        fire("UserPromptSubmit", prompt=prompt, source="loop_wakeup")
    assert not heard(coding) and not coding.events.exists()


def test_an_internal_codex_session_is_not_read(tmp_path):
    lines = [json.loads(line) for line in (DATA / "agents/codex-rollout-current.jsonl").read_bytes().splitlines()]
    lines[0]["payload"]["source"] = "internal"
    assert texts_in(write_lines(tmp_path / "rollout.jsonl", lines)) == []


@pytest.mark.parametrize(
    "marks",
    [{"promptSource": "sdk", "origin": {"kind": "human"}}, {"promptSource": "sdk", "entrypoint": "claude-vscode"}],
)
def test_a_prompt_typed_in_an_app_is_read_with_its_branch(tmp_path, marks):
    (message,), _ = read(write_lines(tmp_path / "s.jsonl", [user_line(TYPED, gitBranch="cart", **marks)]))
    assert (message.text, message.target) == (TYPED, "cart")


def queued(content):
    return {"type": "queue-operation", "operation": "enqueue", "sessionId": "s1", "content": content}


@pytest.mark.parametrize(
    "lines",
    [
        [queued(TYPED), user_line(TYPED, entrypoint="sdk-cli")],
        [queued('{"task_id":"b1","description":"Always watch the build"}'), agent_line()],
        [
            user_line(
                [{"type": "tool_result", "tool_use_id": "t", "content": ""}, {"type": "text", "text": "Tool loaded."}]
            )
        ],
    ],
    ids=["a script's run", "a task record", "a tool's remark"],
)
def test_what_no_person_typed_is_not_read(tmp_path, lines):
    assert texts_in(write_lines(tmp_path / "s.jsonl", lines)) == []


def test_the_reason_for_rejecting_an_edit_and_a_slash_commands_words_are_heard_live(coding, fire, tmp_path):
    rejected = (
        "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was a file edit, the"
        " new_string was NOT written to the file). To tell you how to proceed, the user said:\nuse pathlib"
    )
    lines = [
        user_line("<command-name>/pr</command-name>\n<command-args>always as a draft</command-args>"),
        agent_line({"type": "tool_use", "id": "t", "name": "Edit", "input": {"file_path": "a.py"}}),
        user_line([{"type": "tool_result", "tool_use_id": "t", "is_error": True, "content": rejected}]),
    ]
    fire("Stop", session_id="s1", transcript_path=str(write_lines(tmp_path / "s1.jsonl", lines)))
    slash, reason = heard(coding)
    assert "always as a draft" in slash and reason == "use pathlib"


def test_payloads_as_cursor_and_vs_code_send_them_are_read(coding, folder, feed, home):
    cursor = payload_for("cursor", "beforeSubmitPrompt", folder, prompt=TYPED)
    feed(b"\xef\xbb\xbf" * 2 + json.dumps(cursor).encode(), "--agent", "cursor")
    code = {"hookEventName": "UserPromptSubmit", "sessionId": "v", "cwd": str(folder), "prompt": "Never use tabs"}
    feed(json.dumps(code).encode(), "--agent", "claude-code")
    assert heard(coding) == [TYPED, "Never use tabs"] and not recent_faults(home)
    assert AGENTS["cursor"].folders_of({"workspace_roots": ["/c:/code"]}) == ["c:/code"]


def test_note_this_down_means_the_latest_message_even_if_it_was_said_before(coding, fire):
    for prompt in (
        "sort the imports by length",
        "keep functions under forty lines",
        "sort the imports by length",
        "note this down",
    ):
        fire("UserPromptSubmit", prompt=prompt)
    workspace_read(coding)
    assert coding.events.get(src="manual").raw == "sort the imports by length"


@pytest.mark.parametrize("place", ["docs/style.md", "api/AGENTS.md", "~/.claude/CLAUDE.md"])
def test_the_judge_is_shown_every_norm_that_the_agent_loads(coding, folder, command, place):
    command("connect", "claude-code")
    (folder / "CLAUDE.md").write_text("@docs/style.md\n")
    (file := folder / Path(place).expanduser()).parent.mkdir(exist_ok=True)
    file.write_text("Indent with tabs.\n")
    learn(coding, *demand("indent with spaces"), judge=(judge := ScriptedJudge()))
    assert judge.asked("draft")[0]["norms"] == [f"{'[/api/] ' * place.startswith('api')}Indent with tabs."]
