import os

import pytest

from learning import clock
from learning.models import Setting
from learning.selectors.instructions.standings import standings_of
from smlearn_base.home import data_home
from smlearn_site.demo import home as demo_home
from smlearn_site.demo.instructions import instructions_simulate
from smlearn_site.demo.workspaces import DEMOS, demo_make


@pytest.mark.parametrize("demo", DEMOS, ids=lambda demo: demo.ledger)
def test_the_demo_shows_a_rules_whole_life_and_ends_today(db, tmp_path, demo):
    workspace = demo_make(demo, tmp_path / "demo")
    assert {"adopted", "suspended", "trial"} <= set(workspace.rules.values_list("status", flat=True))
    assert workspace.proposals.filter(status="open").exists() and workspace.vetoes.filter(kind="blocked").exists()
    latest = workspace.events.latest("at")
    assert latest.day == clock.now().date() and latest.at <= clock.now()
    assert workspace.demo
    if demo.profile == "coding":
        totals = [one.before + one.since for one in standings_of(workspace) if one.level == "remind"]
        assert len(totals) == 2 and all(total.occasions > total.breaches > total.caught > 0 for total in totals)
        instructions_simulate(workspace)
        assert {"not-loaded", "ignored", "works", "kept"} <= {
            one.verdict for one in standings_of(workspace) if one.written
        }
    assert not Setting.objects.filter(key__startswith="judge.").exclude(value="").exists()


def test_the_demo_keeps_away_from_the_users_database(home, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgresql://127.0.0.1/theirs")
    (home / "smlearn.sqlite3").write_text("theirs")
    demo_home.demo_home_enter()
    demo_home.demo_clear()
    assert data_home().parent == home and "DATABASE_URL" not in os.environ
    assert (home / "smlearn.sqlite3").read_text() == "theirs"
