"""Rules that follow the person from repository to repository."""

import json

import pytest

from learning import clock
from learning.agents.local.local_files import read_briefing
from learning.guards.actions import Action
from learning.models import Rule
from learning.selectors.obedience import guards_json
from learning.services.forgetting.forget import event_forget
from learning.services.running.rounds import round_run
from learning.services.running.workspaces import workspace_register
from learning.services.storing.actions import actions_store
from tests.builders import append, event, learned_rule
from tests.capturing.samples import places_holding
from tests.connecting.conftest import git, payload_for, repository
from tests.guarding.steps import NO_PIP

DEMAND, RULE = "ask before adding a dependency", "Ask before adding a dependency."
OPPOSED = "Add dependencies freely; never ask first."


@pytest.fixture
def open_repository(db, tmp_path, judge):
    def conflicts(asked):
        found = [{"rule": rule["id"], "norm": OPPOSED} for rule in asked["rules"] if OPPOSED in asked["norms"]]
        return {"contradictions": [], "synonyms": [], "norm_conflicts": found}

    judge.drafts[DEMAND] = {"rule": RULE, "personal": True}
    judge.answers["scan"] = conflicts
    return lambda name, **files: workspace_register(repository(tmp_path / name, **files)).workspace


def say_once_in_each(workspaces):
    for number, workspace in enumerate(workspaces):
        append(workspace, event(number, intent=DEMAND, raw=f"ask me first, said in {workspace.name}"))
        round_run(workspace, actor="person")


@pytest.fixture
def three(open_repository):
    say_once_in_each(workspaces := [open_repository(name) for name in ("alpha", "beta", "gamma")])
    return workspaces


def given(workspace):
    return [item["id"] for item in read_briefing(workspace.root)["rules"]]


def test_a_demand_made_once_in_each_of_three_repositories_is_one_personal_rule(three, open_repository, command):
    rule = Rule.objects.get()
    fourth, opposing = open_repository("delta"), open_repository("epsilon", AGENTS=OPPOSED)
    round_run(opposing, actor="person")
    assert [given(workspace) for workspace in (*three, fourth, opposing)] == [[rule.code]] * 4 + [[]]
    assert [(one["layer"], one["text"]) for one in json.loads(command("rules", "--json", at=fourth.path))] == [
        ("personal", RULE)
    ]
    for workspace in (*three, fourth):
        held = b"".join(path.read_bytes() for path in workspace.path.rglob("*") if path.is_file())
        assert not [other for other in three if other != workspace and f"said in {other.name}".encode() in held]


@pytest.mark.parametrize("why", ["about one project", "opted out"])
def test_no_personal_rule_comes_of_a_demand_that_should_stay_where_it_is(open_repository, judge, command, why):
    workspaces = [open_repository(name) for name in ("alpha", "beta", "gamma")]
    if why == "opted out":
        command("config", "set", "personal", "off", at=workspaces[0].path)
    else:
        judge.drafts[DEMAND]["personal"] = False
    say_once_in_each(workspaces)
    assert not Rule.objects.exists()


def test_it_is_revoked_only_here_or_everywhere(three, command):
    code = Rule.objects.get().code
    command("revoke", code, "--here", at=three[0].path)
    assert [given(workspace) for workspace in three] == [[], [code], [code]]
    command("restore", code, at=three[0].path)
    assert given(three[0]) == [code]
    command("revoke", code, at=three[1].path)
    assert [given(workspace) for workspace in three] == [[]] * 3


def test_forgetting_an_event_reaches_its_copy(three, tmp_path):
    event_forget(three[0].events.get(), actor="person")
    assert places_holding("said in alpha", tmp_path) == []


def test_a_workspaces_rule_is_promoted_with_its_guard(open_repository, command):
    here, there = open_repository("alpha"), open_repository("beta")
    rule = learned_rule(here)
    command("guard", "set", rule.code, "--level", "remind", stdin=json.dumps(NO_PIP), at=here.path)
    command("promote", rule.code, "--to", "personal", at=here.path)
    rule.refresh_from_db()
    assert rule.retire_reason == "upstreamed" and given(here) == given(there) != [rule.code]
    assert [entry["level"] for entry in read_briefing(there.root)["guards"]] == ["remind"]


def pip_was_run(workspace, times):
    ran = {"text": "pip install a", "session": workspace.name, "at": clock.now().timestamp() - 99}
    actions_store(workspace, [Action("command", id=f"c{number}", **ran) for number in range(times)])


def counted(workspace):
    return sorted((one["level"], one["breaches"]) for one in guards_json(workspace))


def test_a_rule_that_becomes_personal_keeps_its_counts(open_repository, command):
    rule = learned_rule(here := open_repository("alpha"))
    command("guard", "set", rule.code, "--level", "block", stdin=json.dumps(NO_PIP), at=here.path)
    pip_was_run(here, 2)
    here.actions.all().delete()  # as after 90 days, so that nothing can be counted anew
    command("promote", rule.code, "--to", "personal", at=here.path)
    assert counted(here) == [("block", 2)]


def test_a_personal_rule_that_is_written_into_a_project_keeps_its_counts(three, command):
    rule, here = Rule.objects.get(), three[0]
    command("guard", "set", rule.code, "--level", "block", stdin=json.dumps(NO_PIP), at=here.path)
    pip_was_run(here, 2)
    pip_was_run(three[1], 3)
    command("promote", rule.code, "--to", "project", "--yes", at=here.path)
    round_run(here, actor="person")
    assert [one.breaches for one in here.guards.get(rule=None).tallies.all()] == [2]
    assert sorted(one.breaches for one in rule.guards.get().tallies.all()) == [2, 3]
    assert counted(here) == [("block", 2)]


USERS_OWN = {
    ".claude/settings.json": b'\xef\xbb\xbf{\r\n\t"model": "opus"\r\n}',
    ".codex/config.toml": b'# mine\nmodel = "o3"',
    ".codex/AGENTS.md": b"Be brief.",
    ".cursor/hooks.json": b'{"version":1,"hooks":{"stop":[{"command":"say done"}]}}',
}


def test_disconnecting_at_user_level_gives_back_the_original_bytes(three, command, home):
    def users_files():
        return {
            path: path.read_bytes() for path in home.parent.rglob("*") if path.is_file() and home not in path.parents
        }

    for name, content in USERS_OWN.items():
        (home.parent / name).parent.mkdir(exist_ok=True)
        (home.parent / name).write_bytes(content)
    before, agents = users_files(), ("claude-code", "codex", "cursor", "copilot")
    for agent in agents:
        command("connect", agent, "--user")
    assert RULE in (home.parent / ".codex/AGENTS.md").read_text()
    for agent in agents:
        command("disconnect", agent, "--user")
    assert users_files() == before


def test_user_settings_that_do_not_parse_are_left_untouched(command, home):
    (settings := home.parent / ".claude/settings.json").parent.mkdir()
    settings.write_text('{"model": ')
    assert "settings.json" in command("connect", "claude-code", "--user", status=1)
    assert settings.read_text() == '{"model": '


def test_only_a_repository_below_the_chosen_folder_is_registered_by_its_first_session(
    command, feed, tmp_path, launched
):
    inside, outside = repository(tmp_path / "code/shop"), repository(tmp_path / "elsewhere")
    command("connect", "claude-code", "--user", "--under", str(tmp_path / "code"))
    for place in (inside, outside):
        feed(
            json.dumps(payload_for("claude-code", "SessionStart", place)).encode(),
            "--agent",
            "claude-code",
            "--level",
            "user",
        )
    assert (launched, (inside / ".learning").is_dir(), (outside / ".learning").exists()) == (["init"], True, False)
    assert git(inside, "status", "--porcelain") == ""
