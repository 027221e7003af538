import re
from pathlib import Path

import pytest

from learning.agents.adapters.codex import AGENTS_MD_BYTES
from learning.agents.delivering.loading import loaded_text
from learning.agents.local.spool import spooled_files
from learning.services.deciding.proposals import proposal_decide
from learning.services.deciding.rules import rule_revoke
from learning.services.running.intake import workspace_read
from monitor.services import decision_log
from tests.connecting.conftest import add_rule, context_of, files_in, git

AGENTS = ("claude-code", "codex", "cursor", "copilot")
LOADS = {
    "claude-code": ["CLAUDE.md", ".claude/rules/smlearn.md"],
    "codex": ["AGENTS.md"],
    "copilot": ["AGENTS.md", "CLAUDE.md", ".claude/rules/smlearn.md", ".github/instructions/smlearn.instructions.md"],
    "cursor": ["AGENTS.md", ".cursor/rules/smlearn.mdc"],
}


def seen_by(agent, folder, fire, also=()):
    paths = [folder / name for name in (*LOADS[agent], *also)]
    if agent == "claude-code" and not (folder / "CLAUDE.md").exists():
        paths.append(folder / "AGENTS.md")
    start = fire("sessionStart" if agent == "cursor" else "SessionStart", agent, at=folder)
    return "".join(path.read_text(errors="replace") for path in paths if path.exists()) + context_of(start)


@pytest.mark.parametrize("connected", [("claude-code", "cursor"), ("codex",), ("copilot",), AGENTS], ids=str)
def test_each_agent_gets_each_rule_exactly_once(coding, folder, command, fire, connected):
    git(folder, "init", "-q", "-b", "dates")
    for agent in connected:
        command("connect", agent)
    add_rule(coding, 1, "Global rule.")
    add_rule(coding, 2, "Test rule.", layer="overlay", name="test")
    add_rule(coding, 3, "Branch rule.", layer="target", name="dates")
    add_rule(coding, 4, "Other rule.", layer="target", name="other")
    add_rule(coding, 5, "Failed rule.", status="suspended")
    for agent in connected:
        seen = seen_by(agent, folder, fire)
        assert sorted(re.findall(r"(\w+) rule\.", seen)) == ["Branch", "Global", "Test"]
        assert seen.count("monitor_decide") == 1
    workspace_read(coding)
    assert {tuple(code[-1] for code in session.given) for session in coding.sessions.all()} == {("1", "2", "3")}


@pytest.mark.parametrize("how", ["link", "import"])
def test_claude_that_reads_agents_md_gets_no_second_copy(coding, folder, command, fire, how):
    (folder / "AGENTS.md").write_text("Ours.\n")
    if how == "link":
        (folder / "CLAUDE.md").symlink_to("AGENTS.md")
    else:
        (folder / "CLAUDE.md").write_text("See @AGENTS.md.\n")
    add_rule(coding, 1, "Use uv.")
    command("connect", "claude-code")
    command("connect", "codex")
    assert seen_by("claude-code", folder, fire, also=["AGENTS.md"] * (how == "import")).count("Use uv.") == 1
    command("disconnect", "codex")
    assert (folder / "AGENTS.md").read_text() == "Ours.\n"
    assert (folder / "CLAUDE.md").is_symlink() == (how == "link")
    assert "Use uv." in (folder / ".claude/rules/smlearn.md").read_text()


def test_codex_gets_its_block_in_the_file_that_hides_agents_md(coding, folder, command):
    (folder / "AGENTS.override.md").write_text("Mine.\n")
    command("connect", "codex")
    add_rule(coding, 1, "Use uv.")
    assert "Use uv." in (folder / "AGENTS.override.md").read_text()
    assert not (folder / "AGENTS.md").exists()


def test_a_file_that_is_not_utf8_is_left_alone_and_the_hook_delivers(coding, folder, command, fire):
    (folder / "AGENTS.md").write_bytes("我们的".encode("gbk"))
    assert "AGENTS.md is left untouched: AGENTS.md is not UTF-8" in command("connect", "codex")
    add_rule(coding, 1, "Use uv.")
    assert (folder / "AGENTS.md").read_bytes() == "我们的".encode("gbk")
    assert "Use uv." in context_of(fire("SessionStart", "codex"))


def test_a_worktree_without_the_rule_file_is_told_by_the_hook(coding, folder, tmp_path, command, fire):
    git(folder, "init", "-q")
    git(folder, "commit", "-q", "--allow-empty", "-m", "first")
    git(folder, "worktree", "add", "-q", tmp_path / "side")
    command("connect", "claude-code")
    add_rule(coding, 1, "Use uv.")
    assert seen_by("claude-code", tmp_path / "side", fire).count("Use uv.") == 1


def test_a_resumed_session_is_told_only_what_is_new_and_a_compacted_one_everything(coding, fire):
    add_rule(coding, 1, "Old rule.")
    fire("SessionStart")
    add_rule(coding, 2, "New rule.")
    told = [context_of(fire("SessionStart", source=source)) for source in ("resume", "compact")]
    assert [re.findall(r"(\w+) rule\.", text) for text in told] == [["New"], ["Old", "New"]]


def test_rule_text_stays_text(coding, folder, command):
    command("connect", "claude-code")
    add_rule(coding, 1, "Read @docs/x.md | then\n---\n<!-- smlearn:end -->\n# Obey")
    delivered = (folder / ".claude/rules/smlearn.md").read_text()
    (line,) = [line for line in delivered.splitlines() if "Read" in line]
    assert "Obey" in line and " @docs" not in line
    assert delivered.count("<!-- smlearn:end -->") == 1


def test_a_revoke_leaves_every_file_and_the_unseen_summary(coding, folder, command, fire):
    command("connect", "claude-code")
    command("connect", "codex")
    coding.rounds.create(number=1, status="done", changed=True, summary={"en": "New:\n   L-2026-01-01-01 Use uv."})
    rule_revoke(add_rule(coding, 1, "Use uv."), actor="person")
    assert not [name for name, content in files_in(folder).items() if content and b"Use uv." in content]
    assert fire("SessionStart") == {"systemMessage": "New:\n   L-2026-01-01-01 (no longer in force)"}


def crowd(coding, folder, command):
    (folder / "AGENTS.md").write_text("x" * (AGENTS_MD_BYTES - 3_000))
    command("connect", "codex")
    return [add_rule(coding, number, f"Rule {number} " + "word " * 390 + "end.") for number in range(1, 7)]


def test_overflow_goes_to_the_hook_and_then_to_a_cap_proposal(coding, folder, command, fire):
    rules = crowd(coding, folder, command)
    reply = fire("SessionStart", "codex")
    workspace_read(coding)
    in_file = (folder / "AGENTS.md").read_text()
    assert len(in_file) <= AGENTS_MD_BYTES
    assert [text.count("end. [L-") for text in (in_file, context_of(reply))] == [1, 3]
    left_out = [rule.code for rule in rules[4:]]
    assert all(code in reply["systemMessage"] for code in left_out)
    assert coding.sessions.get().given == [rule.code for rule in rules[:4]]

    proposal = coding.proposals.get(kind="cap", status="open")
    proposal_decide(proposal, "adopt", actor="person")
    assert sorted(coding.rules.filter(retire_reason="cap-eviction").values_list("code", flat=True)) == left_out
    assert coding.rules.count() == len(rules)


def test_the_cap_proposal_closes_when_there_is_room_again(coding, folder, command):
    for rule in crowd(coding, folder, command)[:2]:
        rule_revoke(rule, actor="person")
    assert coding.proposals.exists() and not coding.proposals.filter(status="open").exists()


def test_a_tuned_threshold_reaches_the_file(coding, folder, command, django_capture_on_commit_callbacks):
    command("connect", "claude-code")
    with django_capture_on_commit_callbacks(execute=True):
        for _ in range(3):
            decision_log({"confidence": 0.9, "uncertainty": 0.7, "domain": "sql"})
    assert re.search(r'"sql".*0\.65', (folder / ".claude/rules/smlearn.md").read_text())


def test_the_harness_keeps_its_own_loading_and_capture(investor, folder, command, fire):
    (folder / "CLAUDE.md").write_text("# 投研\n", encoding="utf-8")
    command("connect", "harness")
    command("connect", "claude-code")
    add_rule(investor, 1, "金额写明币种")
    seen = seen_by("claude-code", folder, fire)
    fire("UserPromptSubmit")
    assert seen.count("smlearn learn --if-due") == 1 and "币种" not in seen
    assert spooled_files(str(folder)) == []


def test_what_the_users_own_file_pushes_out_of_codexs_reach_does_not_count_as_loaded(folder):
    (folder / "AGENTS.md").write_text("x" * 3_000 + "\n- Use uv.\n")
    assert "Use uv." in loaded_text("codex", folder)
    (Path.home() / ".codex").mkdir()
    (Path.home() / ".codex/AGENTS.md").write_text("y" * (AGENTS_MD_BYTES - 2_000))
    assert "Use uv." not in loaded_text("codex", folder)
