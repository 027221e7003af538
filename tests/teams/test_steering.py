"""Steering from the chat on a workstation, with the rights that its person has on the pages."""

import pytest

from learning.selectors.guards import Instruction
from learning.services.deciding.guards import guard_set
from smlearn_site.team import workstation
from tests.connecting.conftest import context_of, feed, fire, launched  # noqa: F401
from tests.guarding.steps import NO_PIP
from tests.teams.desk import PNPM


@pytest.fixture
def rule(desk):
    rule = desk.rule(PNPM, "member-a")
    guard_set(Instruction.of_rule(rule), NO_PIP, actor="member-a")
    return rule


def test_a_member_blocks_their_rule_by_its_words_and_hears_what_it_caught(desk, rule, fire):  # noqa: F811
    station = desk.station("member-a")
    station.sync()
    fire("UserPromptSubmit", at=station.root, prompt="enforce the rule about pnpm")
    station.sync()
    assert rule.guards.get().level == "block" and PNPM in station.notices

    station.spool("end", "", guards={rule.guards.get().key: [1, 0, 1]})
    station.sync()
    assert "caught 1 slip" in fire("SessionStart", at=station.root)["systemMessage"]
    assert "refused 1 time" in context_of(fire("UserPromptSubmit", at=station.root, prompt="show what you learned"))
    assert "only the user" in workstation.chat(station.root, f"revoke {rule.code}", "mcp-1")
    assert desk.workspace.rules.get().is_active


def test_a_colleague_can_neither_name_that_rule_nor_set_its_level(desk, rule, fire):  # noqa: F811
    station = desk.station("member-b")
    station.sync()
    told = fire("UserPromptSubmit", at=station.root, prompt="enforce the rule about pnpm")["systemMessage"]
    assert "no such rule" in told
    assert desk.command("member-b", "off", rule.code) == f"there is no {rule.code} here"
    assert "for an owner" in desk.command("member-b", "off", "N-0A1B2C")
    assert rule.guards.get().level == "observe"
