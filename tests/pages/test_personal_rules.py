"""A personal rule is a rule like any other on the pages of a project that is given it, and no rule is given twice."""

import re
from html import unescape

import pytest

from learning.selectors.personal import all_personal_rules, rules_in_force
from learning.services.deciding.personal import rule_make_personal, rule_restore_from
from learning.services.deciding.promoting import promotion_plan, rule_promote
from learning.services.deciding.rules import rule_edit, rule_restore
from learning.services.running.workspaces import workspace_register
from smlearn_base.errors import Refused
from smlearn_base.recognising import recognised
from tests.pages.furniture import CHANGELOG, learn, url

HABIT = "Run `make lint` before each commit"


def personal_rule_and_project(coding, tmp_path):
    rule_make_personal(learn(coding, HABIT, home="general"), actor="person")
    (folder := tmp_path / "other").mkdir()
    return all_personal_rules().get(), workspace_register(folder).workspace


def promote(rule, workspace, **where):
    plan = promotion_plan(rule, workspace, **where)
    rule_promote(plan, seen=plan.digest, actor="person")


def test_it_is_listed_found_exported_and_counted(client, coding, tmp_path):
    rule, project = personal_rule_and_project(coding, tmp_path)
    for asked in ({}, {"q": "lint"}, {"layer": "personal"}, {"status": "active"}):
        page = client.get(url(project, "rules"), asked).text
        assert "Run <code>make lint</code>" in page and "No rules yet" not in page
        [exported] = client.get(url(project, "rules-json"), asked).json()
        assert (exported["id"], exported["layer"], len(exported["events"])) == (rule.code, "personal", 3)
    assert not client.get(url(project, "rules"), {"layer": "global"}).context["cards"]
    assert client.get(url(project, "overview")).context["counts"]["active"] == 1


def test_no_link_to_or_from_it_is_dead(client, coding, tmp_path):
    rule, project = personal_rule_and_project(coding, tmp_path)
    client.post(url(project, "revoke-here", rule.code))
    pages = [url(project, route) for route in ("overview", "changes", "vetoes", "obedience")]
    pages += [url(project, "rule", rule.code), url(coding, "rule", rule.code), url(coding, "changes")]
    links = {
        link for page in pages for link in re.findall(r'href="(/w/[^"]*/(?:[LP]-|\d|\?)[^"]*)"', client.get(page).text)
    }
    assert url(project, "promote", rule.code) in links
    assert [link for link in links if client.get(unescape(link)).status_code != 200] == []


@pytest.mark.parametrize("revoke", ["revoke-here", "rule-revoke"])
def test_its_veto_has_a_restore(client, coding, tmp_path, revoke):
    rule, project = personal_rule_and_project(coding, tmp_path)
    client.post(url(project, revoke, rule.code))
    assert not rules_in_force(project) and not client.get(url(project, "rules"), {"status": "active"}).context["cards"]
    restore = url(project, "rule-restore", rule.code)
    assert restore in client.get(url(project, "vetoes")).text
    client.post(restore)
    assert list(rules_in_force(project)) == [rule]


def test_a_promoted_rule_is_not_restored_while_the_project_says_it(coding, tmp_path):
    personal, project = personal_rule_and_project(coding, tmp_path)
    for rule in (personal, own := learn(project, CHANGELOG)):
        promote(rule, project)
        with pytest.raises(Refused, match="told twice"):
            rule_restore_from(rule, project, actor="person")
    [written] = project.path.glob("*.md")
    written.write_text(f"- {CHANGELOG}, please.\n")
    with pytest.raises(Refused, match="told twice"):
        rule_restore(own, actor="person")
    written.write_text("")
    assert rule_restore(own, actor="person").rule.is_active


def test_a_rule_is_not_reworded_into_another(coding, tmp_path):
    _, project = personal_rule_and_project(coding, tmp_path)
    learn(project, CHANGELOG)
    rule = learn(project, "Sort the imports", home="general")
    for text in (HABIT, f"{CHANGELOG.lower()}."):
        with pytest.raises(Refused, match="says that already"):
            rule_edit(rule, text=text, actor="person")


def test_undoing_a_promotion_leaves_no_empty_rule_file(client, coding):
    rule = learn(coding, CHANGELOG)
    plan = promotion_plan(rule, coding, paths=["src/**"])
    client.post(url(coding, "promote-write", rule.code), {"seen": plan.digest, "paths": "src/**"})
    written = coding.path / plan.edits[0].name
    assert written.exists()
    client.post(url(coding, "undo", coding.undos.get().pk))
    assert not written.exists()


@pytest.mark.parametrize(
    ("stored", "kept"),
    [("the judge timed out after 120 seconds", "120"), ("the judge could not be run: there is no program llm", "llm")],
)
def test_a_stored_failure_is_shown_in_chinese(stored, kept):
    assert re.findall(r"\w+", recognised(stored).in_language("zh-hans"), re.ASCII) == [kept]
    assert recognised(stored).en == stored and recognised("Bad gateway").in_language("zh") == "Bad gateway"
