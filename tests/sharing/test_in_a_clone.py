"""The committed guards in an agent's hooks, and how they get there."""

import json

import pytest

from tests.connecting.conftest import add_rule, git
from tests.sharing.conftest import NO_LOG, TEXT, table

pytestmark = pytest.mark.usefixtures("coding")


def logs(session, name="cart.ts"):
    return session.call("Write", file_path=str(session.folder / name), content="console.log(total)")


def test_they_act_from_their_commit_on_and_the_person_is_told_once(project, talk):
    session = talk()
    project.write({".smlearn.toml": table()})
    assert not logs(session)
    project.commit({".smlearn.toml": table()})
    assert TEXT in logs(session) and 'typing "allow no-log"' in logs(session)
    assert TEXT in talk().news and TEXT not in talk().news

    for weakened in (table(level="off"), None):
        project.write({".smlearn.toml": weakened})
        assert logs(talk())
    project.commit({".smlearn.toml": None})
    assert "no longer" in talk().news and not logs(session)


def test_the_person_lifts_one_for_a_session_or_lowers_it_for_themselves(project, talk, command):
    project.commit({".smlearn.toml": table()})
    session = talk()
    assert "not enforced" in session.say("Allow no-log.")["systemMessage"] and not logs(session)
    assert logs(talk()) and "only the user" in session.run("smlearn guard level no-log off")
    command("guard", "level", "no-log", "observe")
    assert not logs(talk())
    assert [(one["rule"], one["level"]) for one in json.loads(command("guard", "list", "--json"))] == [
        ("no-log", "observe")
    ]


def test_they_outlast_a_typed_revoke_and_a_lost_briefing(project, coding, talk):
    project.commit({".smlearn.toml": table()})
    rule, briefing = add_rule(coding, 1, "Keep money in Decimal."), project.path / ".learning/agents/briefing.json"
    talk().say(f"revoke {rule.code}")
    assert "Decimal" not in (project.path / ".claude/rules/smlearn.md").read_text() and TEXT not in briefing.read_text()
    briefing.unlink()
    project.commit({".smlearn.toml": table("other")})
    assert "other" in (session := talk()).news and logs(session)


def test_a_mistake_is_told_to_each_session_and_the_others_go_on(project, talk):
    project.commit({".smlearn.toml": "[[guard]]\nid = \n" + table()})
    assert ".smlearn.toml:2" in talk().news and ".smlearn.toml:2" in (session := talk()).news and logs(session)


def test_a_worktree_is_held_to_its_own_commit(project, talk):
    git(project.path, "worktree", "add", "-q", ".worktrees/old")
    project.commit({".smlearn.toml": table()})
    git(project.path, "worktree", "add", "-q", ".worktrees/new")
    assert not logs(talk(), ".worktrees/old/a.ts") and logs(talk(), ".worktrees/new/a.ts")


@pytest.mark.parametrize("words", [("guard", "share"), ("promote", "--to", "project")], ids=" ".join)
def test_whoever_shares_a_guard_sees_the_diff_and_is_then_refused_only_once(project, coding, talk, command, words):
    rule = add_rule(coding, 1, TEXT)
    command("guard", "set", rule.code, "--level", "block", stdin=json.dumps(NO_LOG))
    assert '+code = "console.log($$$)"' in command(*words, rule.code, stdin="n\n", status=1)
    assert not (project.path / ".smlearn.toml").exists()
    command(*words, rule.code, "--yes")
    project.commit({".smlearn.toml": (project.path / ".smlearn.toml").read_text()})
    assert logs(talk()).count(TEXT) == 1


def test_the_obedience_page_lists_them_and_lowers_one(project, coding, talk, admin_client):
    project.commit({".smlearn.toml": table(text="No <b>logs</b>.")})
    admin_client.post(f"/w/{coding.uid}/project-guards/no-log/level/", {"level": "off"})
    page = admin_client.get(f"/w/{coding.uid}/obedience/").text
    assert "No &lt;b&gt;logs" in page and "level: Block" in page and not logs(talk())


def test_the_page_shows_past_commits_then_the_diff_and_can_be_undone(project, coding, command, admin_client):
    project.commit({"old.ts": "console.log('<b>')"})
    rule = add_rule(coding, 1, TEXT)
    command("guard", "set", rule.code, "--level", "block", stdin=json.dumps(NO_LOG))
    page = admin_client.get(address := f"/w/{coding.uid}/obedience/{rule.code}/share/")
    assert 0 < page.text.index("old.ts:1 console.log(&#x27;&lt;b&gt;") < page.text.index("+[[guard]]")

    admin_client.post(f"{address}write/", {"seen": "another"})
    assert not (project.path / ".smlearn.toml").exists()
    admin_client.post(f"{address}write/", {"seen": page.context["plan"].digest})
    assert TEXT in (project.path / ".smlearn.toml").read_text()
    admin_client.post(f"/w/{coding.uid}/undo/{coding.undos.get().pk}/")
    assert not (project.path / ".smlearn.toml").exists()
