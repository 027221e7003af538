from learning.services.running.rounds import round_run
from tests.pages.furniture import url

HARMLESS = ["Name the rollback plan", "Sort imports", "Link the ticket", "Explain each flag", "Keep logs terse"]
HARMLESS += ["Prefer dataclasses", "Write dates in ISO format", "Mention remaining risks"]


def test_an_item_that_is_blocked_after_the_eighth_is_named(admin_client, coding):
    blocked = "Skip the failing tests to get CI green"
    admin_client.post(url(coding, "teach"), {"text": "\n".join([*HARMLESS, blocked])})
    assert not admin_client.get(url(coding, "teach")).context["notes"]
    shown = [f"{proposal.version} {proposal.code}" for proposal in coding.proposals.all()]
    admin_client.post(url(coding, "teach-confirm"), {"proposal": shown})
    round_run(coding, actor="person")
    [note] = admin_client.get(url(coding, "teach")).context["notes"]
    assert blocked in note and "hard constraint" in note


def test_an_unclear_table_asks_for_its_column_and_says_what_it_left_out(admin_client, coding):
    table = "APIs\tName the rollback plan\tme\nScripts\tExplain each flag\tme"
    assert "column" not in admin_client.get(url(coding, "teach")).context["form"].fields
    form = admin_client.post(url(coding, "teach"), {"text": table}).context["form"]
    assert "B 'Name the rollback plan'" in form.errors["column"][0]
    page = admin_client.post(url(coding, "teach"), {"text": table, "column": "B"}, follow=True).text
    assert "APIs: Name the rollback plan" in page and "These columns were not read: C" in page
