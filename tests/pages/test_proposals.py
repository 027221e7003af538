import pytest

from learning.services.changes import changing
from tests.pages.furniture import CHANGELOG, learn, propose, url


@pytest.mark.parametrize("kind", ["amendment", "mentor"])
def test_a_proposal_that_would_replace_a_rule_shows_both(client, coding, kind):
    propose(coding, "Leave the changelog to releases", kind, against=learn(coding, CHANGELOG))
    page = client.get(url(coding, "proposals")).text
    assert page.index("Old rule") < page.index(CHANGELOG) < page.index("New rule") < page.index("to releases")


def test_findings_are_disclosed(client, coding):
    findings = {
        "veto": {"id": "L-2020-01-02-01", "kind": "revoked", "at": "2020-01-05T12:00:00+00:00", "text": "Earlier"},
        "retire": [{"id": learn(coding, CHANGELOG).code, "reason": {"en": "It is idle.", "zh": "闲置。"}}],
        "norm_conflict": "Keep it short",
    }
    propose(coding, "Name the risks", "returned", findings=findings)
    page = client.get(url(coding, "proposals")).text
    assert all(part in page for part in ("L-2020-01-02-01", "Earlier", CHANGELOG, "It is idle.", "Keep it short"))


def test_adopting_all_leaves_out_an_item_that_changed_since_it_was_shown(client, coding):
    same, changed = propose(coding, "Name the risks", "mentor"), propose(coding, "Use more emoji", "mentor")
    shown = [f"{proposal.version} {proposal.code}" for proposal in (same, changed)]
    with changing(coding):
        coding.proposals.filter(pk=changed.pk).update(version=changed.version + 1)
    answer = client.post(url(coding, "teach-confirm"), {"proposal": shown}, follow=True)
    assert "has changed since" in answer.text
    assert coding.rules.get().text == "Name the risks"
