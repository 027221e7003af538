from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from monitor import BadInput, patterns
from monitor.models import Domain, ThresholdChange
from monitor.services import decision_log, decision_preview, tuning_lines, tuning_undo
from monitor.signals import tuned
from tests.monitoring.samples import CALM, raise_alarms


@pytest.mark.parametrize(("alarms", "threshold"), [(2, 0.7), (3, 0.65), (5, 0.65), (6, 0.6), (12, 0.5), (18, 0.5)])
def test_every_third_alarm_lowers_the_threshold_down_to_a_half(db, alarms, threshold):
    raise_alarms(alarms)
    assert Domain.objects.get().help_threshold == threshold
    assert ThresholdChange.objects.count() == round((0.7 - threshold) / 0.05)


@pytest.mark.parametrize(
    ("domain", "scope", "verdict"),
    [("sql", "", "SEEK_HELP"), (" SQL", "", "SEEK_HELP"), ("css", "", "DEGRADE"), ("sql", "team", "DEGRADE")],
)
def test_a_lowered_threshold_applies_in_its_own_domain_and_scope(db, domain, scope, verdict):
    raise_alarms(3)
    assert decision_log(CALM | {"uncertainty": 0.65, "domain": domain}, scope=scope)["verdict"] == verdict


def test_undo_takes_back_one_step_once(db):
    raise_alarms(6)
    first = ThresholdChange.objects.earliest("pk")
    for _ in range(2):
        assert tuning_undo(first.pk, actor="person").help_threshold == 0.65
    history = ThresholdChange.objects.order_by("pk").values_list("kind", "after", "undone", "actor")
    assert list(history) == [
        ("lowered", 0.65, True, "smlearn"),
        ("lowered", 0.6, False, "smlearn"),
        ("undone", 0.65, False, "person"),
    ]


def test_another_scope_cannot_undo(db):
    raise_alarms(3, scope="ours")
    with pytest.raises(BadInput, match="no lowering"):
        tuning_undo(ThresholdChange.objects.get().pk, actor="person", scope="theirs")


def test_a_preview_raises_no_alarm(db):
    assert decision_preview({"confidence": 0.9, "uncertainty": 0.9})["calibration_failure"]
    assert not Domain.objects.exists()


def test_the_lines_for_agents_follow_scope_and_language(db):
    raise_alarms(3)
    assert tuning_lines() == ['In the domain "sql", ask for help when uncertainty is 0.65 or more.']
    assert tuning_lines(language="zh") == ["在“sql”领域，不确定度达到 0.65 时先求助。"]
    assert tuning_lines("team") == []


def test_a_domains_name_stays_text_in_the_lines(db):
    raise_alarms(3, domain='x" @a/b.md\n<!--|')
    assert tuning_lines()[0].startswith('In the domain "x_ _a_b_md __--_", ask')


def test_the_lines_are_few_however_many_domains_are_tuned(db):
    Domain.objects.bulk_create(Domain(name=n, key=n, help_threshold=0.6) for n in "abcdefgh")
    assert tuning_lines()[5:] == ["The monitor applies tuned thresholds in 3 more domains."]


def test_a_change_is_announced_after_its_commit(db, django_capture_on_commit_callbacks):
    heard = []

    def listen(scope, **_):
        heard.append(scope)

    tuned.connect(listen)
    with django_capture_on_commit_callbacks(execute=True):
        raise_alarms(3, scope="team")
        assert not heard
    tuned.disconnect(listen)
    assert heard == ["team"]


def test_alarms_at_the_same_moment_all_count(transactional_db, home):
    def alarm(_):
        raise_alarms(3)
        connection.close()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(alarm, range(3)))
    assert Domain.objects.get().help_threshold == 0.55
    assert patterns.read(home)["totalOps"] == 9
