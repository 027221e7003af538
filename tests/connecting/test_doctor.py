import json

from django.db import OperationalError

from learning.agents.connecting.program import program_words


def test_a_connected_workspace_passes(command, fire):
    command("connect", "claude-code")
    fire("SessionStart")
    checks = json.loads(command("doctor", "--json"))
    assert [check["text"][:8] for check in checks if check["level"] != "ok"] == ["no judge"]


def test_a_folder_that_is_no_workspace_fails_and_stays_empty(command, folder):
    assert "no registered workspace" in command("doctor", status=1)
    assert not list(folder.iterdir())


def test_a_stale_path_is_named_and_connect_mends_it(command, folder, tmp_path):
    command("connect", "cursor")
    gone = (tmp_path / "old/bin/smlearn").as_posix()
    for path in (folder / ".cursor").glob("*.json"):
        path.write_text(path.read_text().replace(program_words()[0], gone))
    assert command("doctor", status=1).count(f"{gone}, which is no longer there") == 2
    command("connect", "cursor")
    assert gone not in command("doctor") + (folder / ".cursor/hooks.json").read_text()


def test_a_hooks_fault_is_shown(command, feed):
    command("connect", "codex")
    feed(b"")
    assert "stdin was empty" in command("doctor")


def test_hooks_that_are_switched_off_fail(command, folder):
    command("connect", "claude-code")
    path = folder / ".claude/settings.local.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"disableAllHooks": True}))
    assert "disableAllHooks" in command("doctor", status=1)


def test_a_locked_database_is_named_and_the_files_are_still_checked(command, monkeypatch):
    def locked(workspace):
        raise OperationalError("database is locked")

    command("connect", "codex")
    monkeypatch.setattr("learning.services.running.doctor.locked", locked)
    said = command("doctor", status=1)
    assert "database is locked" in said and "hooks are installed" in said
