"""A workspace is often a repository that others commit to, and whose branches are older than a revoke."""

from learning.agents.local.spool import spool_write, spooled_files
from learning.services.deciding.rules import rule_revoke
from learning.services.files.projection import files_render
from learning.services.running.intake import workspace_read
from tests.connecting.conftest import add_rule, context_of, git

COLLEAGUES = "Ours.\n\n<!-- smlearn:begin -->\n- Use uv. [L-2025-01-01-01]\n<!-- smlearn:end -->\n"


def test_a_command_that_came_with_a_pull_is_not_obeyed(coding, folder):
    git(folder, "init", "-q")
    rule = add_rule(coding, 1, "Use uv.")
    spool_write(str(folder), {"kind": "command", "session": "s", "command": "revoke", "text": rule.code})
    git(folder, "add", "-f", ".learning/spool")
    spool_write(str(folder), {"kind": "message", "session": "s", "text": "always sort the imports"})
    (warning,) = workspace_read(coding)
    rule.refresh_from_db()
    assert "removed unread" in warning.en and rule.is_active
    assert coding.messages.count() == 1 and not spooled_files(str(folder))


def test_a_colleagues_block_is_left_alone(coding, folder, command):
    (folder / "AGENTS.md").write_text(COLLEAGUES)
    files_render(coding)
    command("connect", "claude-code")
    command("disconnect", "claude-code")
    assert (folder / "AGENTS.md").read_text() == COLLEAGUES


def test_an_old_branchs_copy_of_a_revoked_rule_is_countermanded(coding, folder, command, fire):
    command("connect", "codex")
    rule = add_rule(coding, 1, "Use uv.")
    on_old_branch = (folder / "AGENTS.md").read_text()
    rule_revoke(rule, actor="person")
    assert context_of(fire("SessionStart", "codex")) == ""
    (folder / "AGENTS.md").write_text(on_old_branch)
    assert f"not to be followed: {rule.code}" in context_of(fire("SessionStart", "codex"))


def test_below_the_top_of_a_repository_connect_names_what_git_should_ignore(folder, command):
    git(folder.parent, "init", "-q")
    assert "have git ignore them: .claude/settings.local.json" in command("connect", "claude-code")
