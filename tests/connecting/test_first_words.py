import json

from tests.connecting.conftest import add_rule


def test_init_and_connect_point_to_the_checkup(coding, command):
    assert "`smlearn checkup`" in command("init") and "`smlearn checkup`" in command("connect", "claude-code")


def test_the_list_calls_a_rule_ended_as_the_pages_do(coding, command):
    add_rule(coding, 1, "Use uv.")
    coding.rules.update(status="retired", retire_reason="trial-failed")
    assert " ended " in command("rules") and json.loads(command("rules", "--json"))[0]["status"] == "retired"
