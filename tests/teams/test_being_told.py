"""What members, owners and workstations are told of each other."""

import pytest
from click.testing import CliRunner
from django.urls import reverse

from learning.agents.local.local_files import read_briefing
from learning.services.deciding.rules import rule_revoke
from learning.services.judging.questions import Asker
from learning.services.rounds.steps import round_hold
from learning.services.storing.messages import messages_store
from smlearn_site.cli import cli
from smlearn_site.team import accounts
from smlearn_site.team.briefings import briefing_for
from tests.builders import ScriptedJudge
from tests.monitoring.test_claims import FAILS, reading_claims, turns
from tests.teams.desk import PNPM, SERVER


def test_a_poor_record_reaches_workstations_and_an_owner_sees_whose_turns_they_were(desk):
    station = desk.station("member-a")
    messages_store(desk.workspace, turns(*[FAILS] * 5), person="member-a")
    judge = ScriptedJudge(answers={"capture": reading_claims})
    round_hold(desk.workspace, Asker(desk.workspace, judge), "manual", "person")
    station.sync()
    assert "verify such work" in str(read_briefing(str(station.root))) + station.rules
    assert "<strong>member-a</strong>" in desk.browser("owner").get(reverse("learning:claims")).text
    assert "<strong>You</strong>" in desk.browser("member-a").get(reverse("learning:claims")).text


@pytest.mark.parametrize("words", [["calibration"], ["monitor", "thresholds"]])
def test_a_workstation_points_to_the_teams_log_and_not_to_its_own(desk, words):
    done = CliRunner().invoke(cli, ["--workspace", str(desk.station("member-a").root), *words])
    assert done.exit_code and f"{SERVER}/monitor/" in done.stderr


@pytest.mark.parametrize("actor", ["owner", "member-a"])
def test_a_member_hears_when_somebody_else_revokes_their_rule(desk, actor):
    rule_revoke(desk.rule(PNPM, "member-a"), actor=actor)
    news = " ".join(briefing_for(desk.user("member-a"), desk.workspace).summaries.values())
    assert ("owner revoked your rule" in news and PNPM in news) == (actor == "owner")


def test_disabling_the_only_owner_is_pointed_out(desk):
    owner = desk.user("owner")
    assert "only owner of desk" in CliRunner().invoke(cli, ["team", "user", "disable", "owner"]).stderr
    desk.user("owner-b")
    assert accounts.ownerless_without(owner) is None


def test_a_rule_whose_sentences_are_private_does_not_say_that_it_has_none(desk):
    rule = desk.rule(PNPM, "member-a")
    desk.workspace.rules.update(person="", text="Install with pnpm.")
    page = desk.browser("member-b").get(reverse("learning:rule", args=[desk.workspace.uid, rule.code])).text
    assert "keep their sentences private" in page and "No quotation is stored" not in page
