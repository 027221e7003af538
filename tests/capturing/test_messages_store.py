from datetime import timedelta

from learning import clock
from learning.selectors.backlog import capture_waiting
from learning.services.running.rounds import round_run
from learning.services.storing.messages import messages_expire, messages_store
from tests.capturing.samples import (
    API_KEY,
    BEARER,
    KEY_BODY,
    PASSWORD,
    PRIVATE_KEY,
    judged,
    on_three_days,
    places_holding,
    typed,
)

FOUR_DEMANDS = ["不要用感叹号", "单位统一用亿元", "图表必须编号", "别再引用论坛帖子"]


def raws(workspace):
    return list(workspace.events.order_by("pk").values_list("raw", flat=True))


def test_a_demand_becomes_a_provisional_event_of_its_session(coding):
    assert messages_store(coding, [typed("never use pip", target="feature")], historical=True, person="ann") == 1
    event = coding.events.get()
    assert (event.screened, event.historical, event.target, event.person) == (True, True, "feature", "ann")
    assert event.message.state == "screened"


def test_storing_again_adds_nothing(coding):
    messages = [typed("never use pip"), typed("add a button")]
    assert messages_store(coding, messages * 2) == 2
    assert messages_store(coding, messages) == 0


def test_a_message_sent_twice_is_one_event_and_one_question(coding):
    assert messages_store(coding, [typed("never use pip"), typed("never use  pip")]) == 2
    assert (coding.events.count(), capture_waiting(coding)) == (1, 1)


def test_the_same_words_in_another_session_are_another_event(coding):
    messages_store(coding, [typed("never use pip"), typed("never use pip", session="s2")])
    assert coding.events.count() == 2


def test_a_message_seen_by_hook_and_transcript_counts_once(coding):
    transcript = [typed("never use pip"), typed("add a button"), typed("never use pip")]
    messages_store(coding, [typed("never use pip", id="hook-1")])
    assert messages_store(coding, transcript, historical=True) == 2
    assert messages_store(coding, transcript, historical=True) == 0
    assert messages_store(coding, [typed("add a button", id="hook-2")]) == 0
    assert coding.events.count() == 1


def test_a_forks_copy_of_a_message_that_the_hook_saw_counts_once(coding):
    messages_store(coding, [typed("never use pip", id="hook-1")])
    assert messages_store(coding, [typed("never use pip", session="fork")], historical=True) == 0
    assert messages_store(coding, [typed("never use pip", session="earlier", days_ago=1)], historical=True) == 1


def test_text_that_nobody_typed_is_not_stored(coding):
    assert messages_store(coding, [typed("Stop hook feedback:\nAlways update the changelog.")]) == 0


def test_junk_by_volume_teaches_nothing_and_costs_no_call(coding):
    junk = [("continue", "commit and push", "yes")[n % 3] for n in range(600)]
    messages_store(coding, [typed(text, session=f"s{n % 200}", days_ago=n % 20) for n, text in enumerate(junk)])
    assert judged(coding, {}).questions == []
    round_run(coding, actor="person")
    assert not (coding.events.exists() or coding.rules.exists() or coding.proposals.exists())


def test_three_corrections_in_another_script_make_one_suggestion_and_no_rule(coding):
    messages_store(
        coding, on_three_days("必ずテストを先に書いてね", "必ずテストを先に書いてよ", "必ずテストを先に書いて")
    )
    round_run(coding, actor="person")
    proposal = coding.proposals.get()
    assert (proposal.kind, proposal.evidence.count(), coding.rules.count()) == ("suggestion", 3, 0)


def test_secrets_reach_no_row_file_log_or_question(coding, folder, caplog):
    text = f"Always use {API_KEY} and Bearer {BEARER} at https://me:{PASSWORD}@db.test\n{PRIVATE_KEY}\nNever log keys."
    messages_store(coding, [typed(text, context=text)])
    echoed = {coding.messages.get().text: [{"type": "correction", "raw": "Never log keys."}]}
    questions = judged(coding, echoed).questions
    round_run(coding, actor="person")
    assert raws(coding) == ["Never log keys."]
    for secret in (API_KEY, BEARER, PASSWORD, KEY_BODY):
        assert places_holding(secret, folder) == []
        assert secret not in str(questions) + caplog.text


def test_talk_of_positions_is_not_kept(investor, folder):
    messages_store(investor, [typed("不对，我的仓位是三成")])
    assert (places_holding("三成", folder), capture_waiting(investor), raws(investor)) == ([], 0, [])


def test_a_bare_pronoun_is_counted_as_skipped(coding):
    messages_store(coding, [typed("don't do that")])
    assert (coding.skipped, raws(coding), capture_waiting(coding)) == (1, [], 1)


def test_the_quota_keeps_three_and_counts_the_rest(investor):
    for text in FOUR_DEMANDS:
        messages_store(investor, [typed(text)])
    assert (raws(investor), investor.dropped) == (FOUR_DEMANDS[:3], 1)


def test_over_quota_one_question_is_kept_first(investor):
    messages_store(investor, map(typed, [*FOUR_DEMANDS, "毛利率为什么下滑？"]))
    assert raws(investor) == [*FOUR_DEMANDS[:2], "毛利率为什么下滑？"]


def test_over_quota_what_completes_a_watched_group_is_kept(investor):
    messages_store(investor, on_three_days("别再引用论坛的帖子", "别再引用论坛帖子了"))
    round_run(investor, actor="person")
    for text in FOUR_DEMANDS:
        messages_store(investor, [typed(text, session="later")])
    assert raws(investor)[2:] == FOUR_DEMANDS


def test_nothing_passes_the_quotas_most(investor):
    messages_store(investor, [typed(f"以后都写第{n}节") for n in range(7)])
    assert (investor.events.count(), investor.dropped) == (5, 2)


def test_coding_has_no_quota(coding):
    messages_store(coding, map(typed, FOUR_DEMANDS))
    assert raws(coding) == FOUR_DEMANDS


def test_a_session_stays_on_the_company_that_it_named(investor, folder):
    for name in ("QZLM_Quazlume", "VRTX_Vortane"):
        (folder / "coverage" / name).mkdir(parents=True)
    for text in ("看一下 quazlume", "毛利率为什么下滑？", "再看 VRTX"):
        messages_store(investor, [typed(text, target="main")])
    targets = investor.messages.order_by("pk").values_list("target", flat=True)
    assert list(targets) == ["QZLM_Quazlume", "QZLM_Quazlume", "VRTX_Vortane"]


def test_messages_last_ninety_days_from_their_reading(coding, folder):
    old = typed("add a purple button", days_ago=400, context="a purple plan")
    with clock.pinned(old.at):
        messages_store(coding, [old], historical=True)
    judged(coding, {})
    with clock.pinned(clock.now() + timedelta(days=88)):
        messages_expire(coding)
    assert places_holding("purple", folder) == ["Message", "JudgeQuestion"]
    with clock.pinned(clock.now() + timedelta(days=91)):
        messages_expire(coding)
    assert messages_store(coding, [old], historical=True) == 0
    assert places_holding("purple", folder) == []
