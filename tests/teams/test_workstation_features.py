"""Guards, the monitor and forgetting, between a workstation and its server."""

import json

from click.testing import CliRunner

from learning.agents.hook import handle
from learning.agents.hooks.payloads import Call
from learning.models import GuardTally
from learning.selectors.guards import Instruction
from learning.services.deciding.guards import guard_set
from learning.services.forgetting.forget import event_forget
from monitor.models import LoggedDecision
from smlearn_base.home import data_home
from smlearn_site.cli import cli
from tests.capturing.samples import places_holding
from tests.guarding.steps import NO_PIP
from tests.teams.desk import PNPM, correction


def test_a_guard_arrives_with_its_rule_and_only_its_counts_go_back(desk, line):
    rule = desk.rule(PNPM, "member-a")
    guard_set(Instruction.of_rule(rule), NO_PIP, actor="member-a", level="block")
    hers, his = desk.station("member-a"), desk.station("member-b")
    hers.sync()
    his.sync()
    call = {
        "hook_event_name": "PreToolUse",
        "session_id": "s",
        "tool_name": "Bash",
        "tool_input": {"command": "pip install quokka"},
    }
    replies = [
        handle(Call(json.dumps(call | {"cwd": str(station.root)}).encode(), "claude-code", ""), str(data_home()))
        for station in (hers, his)
    ]
    assert PNPM in str(replies[0]) and replies[1] == {}

    hers.spool("end", "", guards={rule.guards.get().key: [1, 0, 1]})
    hers.sync()
    assert GuardTally.objects.get().caught == 1 and b"quokka" not in b"".join(line.bodies)


def test_a_workstation_decides_with_the_teams_thresholds_and_logs_there(desk, line):
    station = desk.station("member-a")

    def decide(**state):
        return json.loads(
            CliRunner().invoke(cli, ["--workspace", str(station.root), "monitor", "--json", json.dumps(state)]).stdout
        )

    for _ in range(3):
        decide(confidence=0.9, uncertainty=0.65)
    assert decide(confidence=0.5, uncertainty=0.66)["action"] == "SEEK_HELP"
    assert set(LoggedDecision.objects.values_list("domain__scope", flat=True)) == {desk.workspace.uid}
    line.down = True
    assert "without the team's thresholds" in decide(confidence=0.5, uncertainty=0.66)["warning"]


def test_synced_words_are_forgotten_on_the_server_and_leave_the_workstations_rules(desk, tmp_path):
    station = desk.station("member-a")
    station.append(*(correction("never name a quokka in the logs", days_ago=day) for day in range(3)))
    station.sync()
    desk.round()
    station.sync()
    assert "quokka" in station.rules
    for event in desk.workspace.events.all():
        event_forget(event, actor="member-a")
    station.sync()
    assert places_holding("quokka", tmp_path) == []
