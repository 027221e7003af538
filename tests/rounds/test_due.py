import pytest

from learning.selectors.backlog import round_due
from learning.services.rounds.lock import round_lock
from learning.services.running.intake import workspace_read
from learning.services.running.rounds import round_run, rounds_run_due
from smlearn_base.errors import Busy
from tests.builders import append, demand, event, learn


def due_after(workspace, events):
    append(workspace, *events)
    workspace_read(workspace)
    return round_due(workspace)


def test_a_round_is_due_at_four_sessions(coding):
    assert not due_after(coding, [event() for _ in range(3)])
    assert due_after(coding, [event()])


def test_a_round_is_due_at_fifteen_events(coding):
    assert not due_after(coding, [event(session="s") for _ in range(14)])
    assert due_after(coding, [event(session="s")])


def test_a_standing_instruction_is_put_to_the_person_at_once(coding):
    append(coding, event(raw="From now on use pathlib for paths"))
    rounds_run_due(coding)
    assert coding.proposals.get().kind == "mentor"


def test_a_backlog_drains_fifty_at_a_time(coding):
    append(coding, *(event(session="s") for _ in range(105)))
    assert [round_.audit["events"]["count"] for round_ in rounds_run_due(coding)] == [50, 50, 5]
    assert not round_due(coding)


def test_a_manual_round_has_no_limit(coding):
    append(coding, *(event(session="s") for _ in range(60)))
    assert round_run(coding, actor="person").events.count() == 60


def test_a_late_event_with_an_old_date_is_processed(coding):
    learn(coding, *demand("x", (2, 1)))
    learn(coding, event(30, intent="x"))
    assert coding.rules.get().evidence.count() == 3


def test_one_round_at_a_time(coding, settings):
    if "sqlite" not in settings.DATABASES["default"]["ENGINE"]:
        pytest.skip("a PostgreSQL session may take its own lock again; the team's tests use two processes")
    append(coding, *demand("x", range(5)))
    with round_lock(coding):
        assert rounds_run_due(coding) == []
        with pytest.raises(Busy):
            round_run(coding, trigger="due", actor="person")


def test_a_round_that_fails_commits_nothing(coding, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("learning.services.rounds.steps.audit_write", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            learn(coding, *demand("x"))
    assert (coding.rounds.get().status, coding.rules.count()) == ("failed", 0)
    assert learn(coding).audit["events"]["count"] == 3
    assert coding.rules.count() == 1


def test_the_summary_and_the_audit_tell_what_happened(investor):
    round_ = learn(investor, *demand("x", home="deepdive"), event(intent="y", home="thesis"))
    code = investor.rules.get().code
    assert round_.summary["zh"].splitlines() == [
        "🧠 自主学习（第 1 轮）：处理 4 条事件（4 会话 · 4 标的）→ 聚 2 簇",
        "   自动生效 1 条（试用中）：",
        f"   {code} [deepdive] 偏好：Always x.（证据 3 次·3 标的）",
        '   观察池 1 簇（top1：y 差 2 次提问），说"看观察池"展开',
        '   撤销任一条："撤销 L-xxx" · 审计："看看学了什么"',
    ]
    assert len(round_.summary["en"].splitlines()) == 5
    assert (set(round_.audit["phrases"]), len(round_.audit["rules"][0]["events"])) == ({"x", "y"}, 3)
    assert [room["rules"] for room in round_.audit["room"]] == [0, 1]
    assert not learn(investor).changed
