import pytest

from learning.services.deciding.rules import rule_revoke
from learning.services.files.projection import files_render
from learning.services.running.intake import workspace_read
from learning.services.running.rounds import round_run
from learning.workspace.ledger import LEDGER
from learning.workspace.trial_log import TRIAL_LOG
from tests.files.helpers import append, line, read, replace, said, start_rule


@pytest.fixture
def rule(investor):
    return start_rule(investor)


@pytest.fixture
def log(investor):
    return investor.path / TRIAL_LOG


def row(rule, signals="yes | no | no", day="2026-10-13"):
    return f"| {day} | {rule.code} | sm-thesis | 600001_Acme | 1/5 | {signals} | |\n"


def test_each_row_is_a_use_even_when_two_are_alike(investor, rule, log):
    append(log, row(rule) * 2 + row(rule, "n-a | no | no") + row(rule, "No | 是 | yes (twice)"))
    assert workspace_read(investor) == []
    signals = rule.signals.order_by("pk").values_list("satisfied", "recurrence", "ignored")
    assert list(signals) == [(True, False, False), (True, False, False), (False, True, True)]


def test_a_reformatted_table_counts_no_row_again(investor, rule, log):
    append(log, row(rule))
    workspace_read(investor)
    append(investor.path / LEDGER, line(1, skill="thesis", target="600001_Acme"))
    replace(log, " | ", "   |   ")
    workspace_read(investor)
    assert rule.signals.count() == 1


def test_a_corrected_row_is_still_one_use(investor, rule, log):
    append(log, row(rule))
    workspace_read(investor)
    replace(log, "yes | no | no", "no | no | no")
    workspace_read(investor)
    assert rule.signals.get().satisfied is False


@pytest.mark.parametrize("row_first", [False, True])
def test_a_row_and_its_event_are_one_recurrence(investor, rule, log, row_first):
    event = line(1, skill="thesis", target="600001_Acme Ltd", mrule=rule.code, ts="2026-10-13T12:00")
    writes = [(investor.path / LEDGER, event), (log, row(rule, "no | yes | no"))]
    for path, text in reversed(writes) if row_first else writes:
        append(path, text)
        workspace_read(investor)
    round_run(investor, actor="person")
    assert list(rule.signals.values_list("session", "satisfied", "recurrence")) == [("s1", False, True)]


def test_rows_that_cannot_count_are_reported_once(investor, rule, log):
    unknown = row(rule).replace(rule.code, "L-2026-01-01-01")
    append(log, row(rule, "perhaps | no | no") + row(rule, day="2026-10-01") + unknown)
    warning = said(workspace_read(investor))
    assert all(part in warning for part in ("line 5", "'perhaps'", "line 6", "no rule L-2026-01-01-01"))
    append(log, row(rule))
    assert workspace_read(investor) == []
    assert rule.signals.count() == 1


@pytest.mark.parametrize("cut", [-24, -12, -6, -3, -1])
def test_a_row_caught_half_written_counts_once_and_whole(investor, rule, log, cut):
    whole = row(rule, "yes | no | yes").replace("| |", "| ok |")
    for part in (whole[:cut], whole[cut:]):
        append(log, part)
        assert workspace_read(investor) == []
    assert rule.signals.get().ignored


def test_a_revoke_appends_one_closed_row(investor, rule, log):
    before = read(log)
    rule_revoke(rule, actor="person")
    files_render(investor)
    assert read(log) == f"{before}| 2026-10-13 | {rule.code} | - | - | - | - | - | - | closed |\n"
