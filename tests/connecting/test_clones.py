"""Folders that are replaced, cleaned or damaged, and worktrees that lag behind."""

import os
import shutil

import pytest
from click.testing import CliRunner

from learning.agents.delivering.loading import loaded_text
from learning.services.deciding.rules import rule_edit
from learning.services.running.intake import workspace_read
from learning.services.running.workspaces import workspace_find
from learning.workspace.safe_files import MOST_TEXT_BYTES
from smlearn_site.cli import cli
from tests.builders import learned_rule, loaded
from tests.connecting.conftest import add_rule, context_of, git, repository

RULE = "Add packages with uv."


def test_an_older_copy_of_the_folder_revokes_and_rewords_nothing(coding, folder, tmp_path):
    first = learned_rule(coding, "first", home="general")
    shutil.copytree(folder, tmp_path / "older", copy_function=shutil.copy)
    second = learned_rule(coding, "second", home="general")
    rule_edit(first, text=RULE, actor="person")
    shutil.rmtree(folder)
    shutil.copytree(tmp_path / "older", folder, copy_function=shutil.copy)

    workspace_read(coding)

    assert set(coding.rules.values_list("text", "status")) == {(RULE, "trial"), (second.text, "trial")}
    assert RULE in loaded(coding, first) and second.text in loaded(coding, second)


def test_removing_the_newest_line_by_hand_is_still_a_revoke(coding, folder):
    learned_rule(coding, "first", home="general")
    second = learned_rule(coding, "second", home="general")
    lines = (file := folder / ".learning/learned-rules.md").read_text("utf-8").splitlines(keepends=True)
    file.write_text("".join(line for line in lines if second.code not in line), "utf-8")
    workspace_read(coding)
    second.refresh_from_db()
    assert second.retire_reason == "user-revoked"


def test_a_cleaned_folder_gets_its_rules_back(folder, command):
    repository(folder)
    command("connect", "claude-code")
    add_rule(workspace_find(folder), 1, RULE)
    git(folder, "clean", "-qfdx")
    command("connect", "claude-code")
    assert RULE in command("rules") and RULE in loaded_text("claude-code", folder)


def test_an_instruction_file_past_the_size_limit_is_not_searched(tmp_path):
    (file := tmp_path / "CLAUDE.md").write_text(RULE)
    assert RULE in loaded_text("claude-code", tmp_path)
    os.truncate(file, MOST_TEXT_BYTES + 1)
    assert not loaded_text("claude-code", tmp_path).strip()


DAMAGE = {
    "no end marker": lambda text: text[: text.rindex("<!--")].encode(),
    "two blocks": lambda text: (text + text).encode(),
    "GBK": lambda text: f"中文说明\n{text}".encode("gbk"),
}


@pytest.mark.parametrize("damage", [*DAMAGE, "records cleaned away"])
def test_a_revoke_removes_the_rule_or_fails_naming_the_file(coding, folder, command, damage):
    command("connect", "codex")
    rule, file = add_rule(coding, 1, RULE), folder / "AGENTS.md"
    if damage in DAMAGE:
        file.write_bytes(DAMAGE[damage](file.read_text()))
    else:
        shutil.rmtree(folder / ".learning/agents")
    for words in (["revoke", rule.code], ["rebuild"]):
        result = CliRunner().invoke(cli, ["--workspace", str(folder), *words])
        still_loaded = RULE.encode() in file.read_bytes()
        assert (result.exit_code, "AGENTS.md" in result.output or not still_loaded) == (int(still_loaded), True)


def test_a_worktrees_old_wording_is_retracted(folder, command, fire, tmp_path):
    repository(folder, AGENTS="Ours.\n")
    command("connect", "codex", "--tracked")
    rule = add_rule(workspace_find(folder), 1, RULE)
    git(folder, "commit", "-qam", "Share")
    git(folder, "worktree", "add", "-q", worktree := tmp_path / "feature")
    rule_edit(rule, text="Add packages with poetry.", actor="person")
    told = context_of(fire("SessionStart", "codex", at=worktree))
    assert "with poetry" in told and "out of date" in told
