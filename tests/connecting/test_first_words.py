import json

from learning.agents.local.local_files import leave_notice
from tests.connecting.conftest import add_rule


def test_init_and_connect_point_to_the_checkup(coding, command):
    assert "`smlearn checkup`" in command("init") and "`smlearn checkup`" in command("connect", "claude-code")


def test_the_list_calls_a_rule_ended_as_the_pages_do(coding, command):
    add_rule(coding, 1, "Use uv.")
    coding.rules.update(status="retired", retire_reason="trial-failed")
    assert " ended " in command("rules") and json.loads(command("rules", "--json"))[0]["status"] == "retired"


def test_a_late_result_is_set_apart_from_the_answer_to_a_command(coding, fire):
    leave_notice(coding.root, "It is at block.")
    told = fire("UserPromptSubmit", prompt="remember: use uv")["systemMessage"]
    assert told.startswith("From before this message:\nIt is at block.\n\nSM Learn is checking")
