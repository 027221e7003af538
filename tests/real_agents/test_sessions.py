"""Capture, delivery, revoking and the MCP server, as each real agent sees them."""

import json

import pytest

from learning.agents.local.callers import CALLERS
from tests.real_agents.programs import KINDS

RULE = "Keep money in Decimal."
TYPED = "No, we never use floats for prices here."


def test_a_prompt_is_stored_once_a_rule_arrives_a_tool_answers_and_a_revoke_takes_it_away(
    program, smlearn, add_rules, folder
):
    smlearn("connect", program.name)
    (code,) = add_rules(RULE)

    # Codex asks the model before its MCP servers are up, so the model idles until ours is offered.
    def ask_once_offered(request):
        if "rules_for_task" in json.dumps(request["tools"]) or len(program.model.requests) > 30:
            return program.mcp("rules_for_task")
        program.model.steps.append(ask_once_offered)
        return program.run("sleep 1")

    turn = program.turn(TYPED, ask_once_offered)
    assert list((folder / ".learning" / CALLERS).iterdir()) == [], "a hook announced the call, and the server knew it"
    assert turn.whole.count(RULE) > 1, "the tool's answer holds the rule"

    smlearn("import", "--find")
    assert [message["text"] for message in json.loads(smlearn("messages", "--json").stdout)] == [TYPED]
    probes = json.loads(smlearn("doctor", "--json").stdout)
    assert [probe for probe in probes if probe["level"] != "ok" and program.name in probe["text"]] == []

    program.turn(f"revoke {code}")
    # Copilot shows the person nothing from a hook, so its model is asked to pass the news on.
    assert RULE not in program.turn("Go on.").opening.replace(f"Revoked “{RULE}”", "")


@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_a_scripts_prompt_is_not_the_persons(program_named, smlearn, add_rules, name):
    program = program_named(name)
    smlearn("config", "set", "capture.scripts", "false")
    smlearn("connect", name)
    add_rules(RULE)
    assert program.turn(TYPED).opening.count(RULE) == 1
    assert json.loads(smlearn("messages", "--json").stdout) == []


@pytest.mark.parametrize(
    ("connected", "claude_md"), [((*KINDS, "cursor"), False), (("copilot", "codex", "claude-code"), True)]
)
def test_a_rule_and_a_prompt_count_once_whichever_agents_are_connected(
    program_named, smlearn, add_rules, folder, connected, claude_md
):
    if claude_md:
        (folder / "CLAUDE.md").write_text("Prices are in euros.\n")
    for name in connected:
        smlearn("connect", name)
    add_rules(RULE)
    running = [name for name in KINDS if name in connected]
    given = {name: program_named(name).turn(f"{TYPED} Tell {name}.").opening.count(RULE) for name in running}
    assert given == dict.fromkeys(running, 1)
    assert len(json.loads(smlearn("messages", "--json").stdout)) == len(running)
