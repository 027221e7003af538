import json

import pytest

from learning.services.files import workspace_files
from learning.services.files.sync import workspace_rebuild
from learning.services.running import rounds
from learning.services.running.intake import workspace_read
from learning.workspace.learn_state import STATE
from tests.files.helpers import read, said


@pytest.fixture
def file(taken_over):
    return taken_over.path / STATE


def state(file):
    return json.loads(read(file))


def postamble(file):
    before = state(file)
    raised = {"sessions": before["sessions"] + 1, "events": before["events"] + 2, "dropped": before["dropped"] + 1}
    file.write_text(json.dumps(before | raised | {"their_key": 1}))


def counters(file):
    return [state(file)[key] for key in ("sessions", "events", "skipped", "dropped")]


def test_a_round_exports_the_cursor_and_clears_the_counters(taken_over, file):
    before = state(file)
    rounds.round_run(taken_over, actor="person")
    assert counters(file) == [0, 0, 0, 0]
    assert (state(file)["cursor"], state(file)["learn_count"]) == ("101231d7.2", 6)
    assert state(file)["ts"] != before["ts"]


def test_counts_added_during_a_round_are_left_for_the_next(taken_over, file, monkeypatch):
    def meanwhile(_workspace):
        postamble(file)
        workspace_read(taken_over)

    monkeypatch.setattr("learning.services.rounds.steps.messages_expire", meanwhile)
    rounds.round_run(taken_over, actor="person")
    assert (counters(file), state(file)["their_key"]) == ([1, 2, 0, 1], 1)
    workspace_read(taken_over)
    workspace_read(taken_over)
    assert (taken_over.skipped, taken_over.dropped) == (0, 1)


def test_counts_added_while_the_file_is_written_are_not_lost(taken_over, file, monkeypatch):
    write, pending = workspace_files.write_atomic, [file]

    def overtaken(path, text, **options):
        if path in pending:
            postamble(pending.pop())
        return write(path, text, **options)

    monkeypatch.setattr(workspace_files, "write_atomic", overtaken)
    rounds.round_run(taken_over, actor="person")
    assert (counters(file), state(file)["learn_count"]) == ([1, 2, 0, 1], 6)


def test_a_state_that_does_not_parse_is_kept_until_a_rebuild(taken_over, file):
    file.write_text('{"sessions": 4,')
    assert "learn-state.json" in said(workspace_read(taken_over))
    rounds.round_run(taken_over, actor="person")
    assert read(file) == '{"sessions": 4,'
    workspace_rebuild(taken_over, actor="person")
    assert state(file)["learn_count"] == 6
