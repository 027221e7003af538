import subprocess

import pytest

from learning.models import Workspace
from tests.teams import conftest as teams
from tests.teams.desk import PNPM, SERVER

desk, line = teams.desk, teams.line


def test_a_linked_folder_gets_the_teams_rules_and_its_revoke_reaches_the_server(desk, folder, command, fire, launched):
    rule = desk.rule(PNPM, "member-a", "member-b")
    assert "as member-a" in command("connect", "claude-code", "--server", SERVER, "--token", desk.token("member-a"))
    assert rule.code in (folder / ".claude/rules/smlearn.md").read_text()
    assert Workspace.objects.count() == 1
    assert "reached the team's server" in command("doctor")

    fire("UserPromptSubmit", prompt=f"revoke {rule.code}")
    command(*launched)
    rule.refresh_from_db()
    assert (rule.status, rule.history.last().actor) == ("retired", "member-a (chat)")
    assert rule.code not in (folder / ".claude/rules/smlearn.md").read_text()


def test_a_member_lists_and_lowers_the_repositorys_guards(desk, folder, command, fire):
    (folder / ".smlearn.toml").write_text(
        '[[guard]]\nid = "no-npm"\ntext = "No."\non = "command"\ncommands = ["npm"]\n'
    )
    for words in ("init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm Guard"):
        subprocess.run(["git", *words.split()], cwd=folder, check=True)
    command("connect", "claude-code", "--server", SERVER, "--token", desk.token("member-a"))

    def refuses():
        return "deny" in str(
            fire("Stop", hook_event_name="PreToolUse", tool_name="Bash", tool_input={"command": "npm i"})
        )

    assert refuses() and "no-npm  block" in command("guard", "list")
    command("guard", "level", "no-npm", "observe")
    assert not refuses() and "no-npm  observe" in command("guard", "list")
    assert "team's server" in command("guard", "level", "L-2026-01-01-01", "off", status=1)


@pytest.mark.parametrize("token", [[], ["--token", "wrong"]])
def test_without_a_good_token_nothing_is_installed(desk, folder, command, token):
    assert "token" in command("connect", "codex", "--server", SERVER, *token, status=1)
    assert not list(folder.iterdir())
