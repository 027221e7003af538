from learning.services.running.connecting import agent_connect
from learning.services.storing.signals import signal_record
from tests.pages.furniture import CHANGELOG, learn, loaded, url


def test_it_shows_the_exact_line_of_the_file_with_quotations_and_gates(client, coding):
    rule = learn(coding, CHANGELOG)
    agent_connect(coding, "claude-code")
    answer, file = client.get(url(coding, "rule", rule.code)), ".claude/rules/smlearn.md"
    assert answer.context["loading"].line in (coding.path / file).read_text(encoding="utf-8").splitlines()
    assert f"Claude Code loads it from {file}" in answer.text
    assert len(answer.context["card"].quotations) == 3
    assert all(gate["reason"]["en"] in answer.text for gate in rule.gates)
    assert "too early to tell" in answer.text


def test_the_list_and_the_page_show_the_trial_so_far(client, coding):
    rule = learn(coding, CHANGELOG)
    for session in "ab":
        signal_record(rule, session=session, source="agent", satisfied=True)
    for path in (url(coding, "rules"), url(coding, "rule", rule.code)):
        assert "2 of 5 uses" in client.get(path).text


def test_a_new_wording_reaches_the_file(client, coding):
    rule = learn(coding, CHANGELOG)
    client.post(url(coding, "rule-edit", rule.code), {"text": "Add a changelog entry", "was": CHANGELOG})
    assert "Add a changelog entry" in loaded(coding)


def test_an_edit_of_an_older_wording_changes_nothing(client, coding):
    rule = learn(coding, CHANGELOG)
    answer = client.post(url(coding, "rule-edit", rule.code), {"text": "New", "was": "Older"}, follow=True)
    assert "nothing was changed" in answer.text
    assert coding.rules.get().text == CHANGELOG


def test_a_spot_check_is_answered_from_the_overview(client, coding):
    rule = learn(coding, CHANGELOG)
    coding.rules.update(status="adopted", low_confidence=True, spot_check_due=True)
    assert url(coding, "rule-confirm", rule.code) in client.get(url(coding, "overview")).text
    client.post(url(coding, "rule-confirm", rule.code), {"using": "yes"})
    assert not coding.rules.get().low_confidence
