"""Whichever way words came in, forgetting finds them."""

import asyncio
import json
import tempfile
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from mcp import Client

from learning import clock
from learning.agents.hook import handle
from learning.agents.hooks.payloads import Call
from learning.selectors.lists import events_json, rules_json, vetoes_json
from learning.selectors.wordings import wordings_of
from learning.services.deciding.proposals import proposal_decide
from learning.services.deciding.rules import rule_edit, rule_revoke
from learning.services.files.transcripts import transcripts_import
from learning.services.forgetting.forget import event_forget, message_forget, rule_forget
from learning.services.listening.mentor import mentor_teach
from learning.services.running.workspaces import workspace_register
from learning.services.storing.events import events_store
from smlearn_base.home import data_home
from smlearn_site.mcp_server import build_server
from tests.builders import ScriptedJudge, append, event, learn, learned_rule
from tests.capturing.samples import API_KEY, agent_line, places_holding, user_line, write_lines

MARKER = "quokka"


def by_hook(workspace, words):
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "h", "cwd": workspace.root, "prompt": words}
    handle(Call(json.dumps(payload).encode(), "claude-code", ""), str(data_home()))


def by_transcript(workspace, words):
    """The agent repeats them in other words, and uses them in a command."""
    used = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": f"grep -r {MARKER} ."}}
    answer = agent_line(used, {"type": "text", "text": f"No {MARKER} from now on."}) | {
        "timestamp": (clock.now() + timedelta(seconds=1)).isoformat()
    }
    following = user_line("could you sort the helpers too?", timestamp=(clock.now() + timedelta(seconds=2)).isoformat())
    with tempfile.TemporaryDirectory() as outside:
        transcripts_import(
            workspace, [write_lines(Path(outside, "s1.jsonl"), [user_line(words), answer, following])], print
        )


def by_ledger(workspace, words):
    append(workspace, *(event(day, raw=words, section=f"{MARKER} notes", target=f"{MARKER}-{day}") for day in range(3)))


def by_teaching(workspace, words):
    for proposal in mentor_teach(workspace, [words], original=f"- {words}", actor="person").plain:
        proposal_decide(proposal, "adopt", actor="person")


def by_editing(workspace, words):
    rule = learned_rule(workspace)
    rule_edit(rule, text=f"In tests too: {words}", actor="person")
    rule_edit(rule, text="Write the real type.", actor="person")


def by_mcp(workspace, words):
    async def record():
        async with Client(build_server(workspace.path)) as session:
            assert not (await session.call_tool("record_event", {"quotation": words, "type": "correction"})).is_error

    asyncio.run(record())


WAYS = (by_hook, by_transcript, by_ledger, by_teaching, by_editing, by_mcp)
SENTENCES = (
    f"Never name a {MARKER} in the logs",
    f'不要写 "{MARKER}"，以后都这样',
    f"Always drop the {MARKER} | its `a\\b` too",
)


def forget_the_marker(workspace):
    for one in workspace.events.filter(raw__contains=MARKER):
        event_forget(one, actor="person")
    for message in workspace.messages.filter(text__contains=MARKER):
        message_forget(message, actor="person")
    for rule in workspace.rules.all():
        if MARKER in str(wordings_of(rule)):
            rule_forget(rule, actor="person")


def assert_gone(workspace, folder):
    learn(workspace, event(), judge=(later := ScriptedJudge()))
    assert places_holding(MARKER, folder) == []
    assert MARKER not in str([later.questions, rules_json(workspace), vetoes_json(workspace), events_json(workspace)])


@pytest.mark.django_db(transaction=True)  # MCP tools run in threads of their own
def test_a_marker_planted_by_any_ways_in_is_found_nowhere_once_forgotten(tmp_path_factory, monkeypatch):
    monkeypatch.setattr("learning.agents.hooks.launch.launch", lambda *_, **__: None)

    @settings(max_examples=6)
    @given(
        st.lists(st.sampled_from(WAYS), min_size=1, unique=True),
        st.sampled_from(SENTENCES),
        st.sampled_from(["coding", "investor"]),
        st.booleans(),
    )
    @example(WAYS, SENTENCES[0], "coding", True)
    def check(ways, words, profile, judged):
        workspace = workspace_register(tmp_path_factory.mktemp("work"), profile_name=profile).workspace
        for way in ways:
            way(workspace, words)
        learn(workspace, judge=None if judged else "offline")
        assert places_holding(MARKER, workspace.path)
        forget_the_marker(workspace)
        assert_gone(workspace, workspace.path)

    check()


def test_a_rule_in_a_sentence_with_a_placeholder_put_in_is_forgotten_with_its_events(investor):
    said = {"raw": f"澄川微电的{MARKER}订单占比是多少", "norm": f"{{公司}}的{MARKER}订单占比是多少", "home": "deepdive"}
    learn(investor, *(event(day, **said) for day in (40, 20, 1)), judge="offline")
    rule_revoke(investor.rules.get(text__contains=MARKER), actor="person")
    for one in investor.events.all():
        event_forget(one, actor="person")
    assert_gone(investor, investor.path)


def test_a_secret_in_a_target_or_section_is_not_stored(coding):
    events_store(coding, [event(target=f"fix/{API_KEY}", section=API_KEY)])
    assert places_holding(API_KEY, coding.path) == []
