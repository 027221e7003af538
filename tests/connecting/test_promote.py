"""Git sees nothing until the person promotes a rule, and nobody's SM Learn touches another's."""

import json

import pytest

from learning.agents.delivering.loading import loaded_text
from learning.services.deciding.promoting import promotion_plan, rule_promote
from learning.services.deciding.proposals import proposal_decide
from learning.services.files.sync import workspace_rebuild
from learning.services.running.workspaces import workspace_find
from smlearn_base.errors import Stale
from tests.builders import ScriptedJudge, demand, learn, learned_rule, settled
from tests.connecting.conftest import add_rule, context_of, git, repository
from tests.guarding.steps import NO_PIP

AGENTS = ("claude-code", "codex", "cursor", "copilot")
RULE = "Add packages with uv."


@pytest.fixture
def project(folder, command):
    repository(folder, AGENTS="# Shop\n\n- Prices are in euros.\n")
    for agent in AGENTS:
        command("connect", agent)
    return workspace_find(folder)


def test_a_month_of_learning_changes_nothing_in_git_and_promoting_adds_one_line(project, folder, command, fire):
    rule = settled(learned_rule(project, draft={"rule": RULE}, days=(30, 15, 1)), 5, satisfied=True)
    command("guard", "set", rule.code, "--level", "block", stdin=json.dumps(NO_PIP))
    assert git(folder, "status", "--porcelain") == ""

    assert f"+- {RULE}" in command("promote", rule.code, "--to", "project", "--yes")

    assert (git(folder, "status", "--porcelain"), git(folder, "diff", "--numstat")) == (
        " M AGENTS.md\n?? .smlearn.toml\n",
        "1\t0\tAGENTS.md\n",
    )
    for agent in ("claude-code", "codex"):
        assert (loaded_text(agent, folder) + context_of(fire("SessionStart", agent, session_id=agent))).count(RULE) == 1
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "pip install a"}}
    assert RULE in fire("Stop", **call)["hookSpecificOutput"]["permissionDecisionReason"]


def test_a_rule_for_some_paths_is_written_in_each_agents_form(project, folder, command):
    command("promote", add_rule(project, 1, RULE).code, "--to", "project", "--paths", "api/**/*.py", "--yes")
    written = git(folder, "status", "--porcelain", "-uall").split()[1::2]
    assert {".claude", ".cursor", ".github"} <= {name.partition("/")[0] for name in written}
    assert all(RULE in (folder / name).read_text() for name in written)


def test_a_file_that_changed_since_the_diff_was_shown_is_not_written(project, folder):
    plan = promotion_plan(add_rule(project, 1, RULE), project)
    (folder / "AGENTS.md").write_text("Mine.\n")
    with pytest.raises(Stale):
        rule_promote(plan, seen=plan.digest, actor="person")
    assert (folder / "AGENTS.md").read_text() == "Mine.\n" and project.rules.get().is_active


@pytest.mark.parametrize("words", [[], ["--paths", "../x/**"], ["--skill", "../../x"]])
def test_no_link_or_option_leads_a_write_outside(project, folder, command, words):
    (outside := folder.parent / "outside.md").write_text("Theirs.\n")
    (folder / "AGENTS.md").unlink()
    (folder / "AGENTS.md").symlink_to(outside)
    command("promote", add_rule(project, 1, RULE).code, "--to", "project", "--yes", *words, status=1)
    assert outside.read_text() == "Theirs.\n" and sorted(folder.parent.iterdir()) == [folder, outside]


def test_an_adopted_procedure_is_a_skill_that_agents_load_and_rebuild_brings_it_back(project, folder):
    steps = ["Bump the version in pyproject.toml.", "Run `make dist`.", "Tag the commit."]
    learned = demand("cut a release", home="none", skill="general")
    learn(project, *learned, judge=ScriptedJudge({"cut a release": {"outline": steps}}))
    proposal_decide(project.proposals.get(kind="new-skill"), "adopt", actor="person")
    (skill,) = folder.glob(".claude/skills/*/SKILL.md")
    written = skill.read_text()
    assert written.startswith("---\nname: ") and all(step in written for step in steps)
    assert list(folder.glob(".agents/skills/*/SKILL.md")) and git(folder, "status", "--porcelain") == ""
    skill.unlink()
    workspace_rebuild(project, actor="person")
    assert skill.read_text() == written


def test_two_people_in_one_repository_never_change_each_others_block(folder, command, smlearn, tmp_path, monkeypatch):
    repository(folder, AGENTS="Ours.\n")
    command("connect", "codex", "--tracked")
    mine = add_rule(workspace_find(folder), 1, RULE)
    git(folder, "commit", "-qam", "Share my rules")
    git(tmp_path, "clone", "-q", folder, clone := tmp_path / "colleague")
    my_block = (clone / "AGENTS.md").read_text().removeprefix("Ours.\n").strip()
    assert mine.code in my_block

    with monkeypatch.context() as colleague:
        colleague.setenv("SMLEARN_HOME", str(tmp_path / "their data"))
        smlearn("connect", "codex", cwd=clone)
        assert git(clone, "status", "--porcelain") == ""
        smlearn("connect", "codex", "--tracked", cwd=clone)
        smlearn("teach", "--yes", stdin="- Sort the imports alphabetically", cwd=clone)
    git(clone, "commit", "-qam", "Share mine too")
    theirs = (clone / "AGENTS.md").read_text()
    assert my_block in theirs and "Sort the imports" in theirs

    git(folder, "pull", "-q", clone, "main")
    command("revoke", mine.code)
    command("disconnect", "codex")
    left = (folder / "AGENTS.md").read_text()
    assert RULE not in left and theirs.replace(my_block, "").removeprefix("Ours.\n").strip() in left
