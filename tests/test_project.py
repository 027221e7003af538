import re
from pathlib import Path

import pytest
from django.core.management import call_command

from scripts.command_reference import PAGE, reference

ROOT = Path(__file__).resolve().parents[1]


def test_the_command_reference_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run python scripts/command_reference.py"


def test_every_change_of_a_model_has_its_migration(db, capsys):
    call_command("makemigrations", check=True, dry_run=True)
    assert "No changes detected" in capsys.readouterr().out


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]), ids=lambda page: page.name)
def test_links_in_the_manual_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


def test_the_help_leads_with_what_most_people_need_and_lists_each_command_once():
    from click.testing import CliRunner

    from smlearn_site.cli import COMMANDS, cli

    help_ = CliRunner().invoke(cli, ["--help"]).stdout.partition("Start here:")[2]
    listed = [line.split()[0] for line in help_.splitlines() if line.startswith("  ") and line[2] != " "]
    assert listed[0] == "checkup" and sorted(listed) == sorted(name for names in COMMANDS.values() for name in names)
