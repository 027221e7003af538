from dataclasses import replace

from learning.judges.questions import CAPTURE_MESSAGES
from learning.selectors.backlog import capture_waiting
from learning.services.judging.capture import capture_ask
from learning.services.judging.questions import Asker, question_answer
from learning.services.running.rounds import round_run
from learning.services.storing.messages import messages_store
from tests.capturing.samples import API_KEY, judged, on_three_days, typed

PIP = ("never use pip here", "never use pip in here", "never use pip here please")


def correction(raw, **fields):
    return {"type": "correction", "raw": raw, **fields}


def orders(count):
    return [typed(f"add button number {n}") for n in range(count)]


def test_the_judge_finds_what_the_screen_cannot(coding):
    messages_store(coding, [typed("open a draft PR", context="The branch is ready.")])
    reader = judged(coding, {"open a draft PR": [correction("Open PRs as drafts", home="Commits")]})
    event = coding.events.get()
    assert reader.questions[0]["messages"][0]["context"] == "The branch is ready."
    assert (event.raw, event.home, event.sub, event.screened) == ("open a draft PR", "commit", "other", False)
    assert event.norm == "Open PRs as drafts", "a quotation stays the person's own words"
    assert capture_waiting(coding) == 0


def test_messages_go_in_batches_up_to_the_limit(coding):
    messages_store(coding, orders(CAPTURE_MESSAGES + 10))
    reader = judged(coding, {}, most=CAPTURE_MESSAGES + 4)
    assert [len(question["messages"]) for question in reader.questions] == [CAPTURE_MESSAGES, 4]
    assert capture_waiting(coding) == 6


def test_asking_stops_at_the_first_unanswered_question(coding):
    messages_store(coding, orders(CAPTURE_MESSAGES + 1))
    capture_ask(coding, Asker(coding, None, collecting=True), most=None)
    assert (coding.questions.count(), capture_waiting(coding)) == (1, CAPTURE_MESSAGES + 1)


def test_a_message_left_out_of_the_answer_goes_on_waiting(coding):
    first, second = orders(2)
    messages_store(coding, [first, second])
    capture_ask(coding, Asker(coding, None, collecting=True), most=None)
    question_answer(coding.questions.get(), {"events": [{"id": first.id, "type": None}]}, actor="agent")
    assert coding.messages.get(state="new").key == second.id


def test_on_a_pass_the_screens_event_stands(coding):
    messages_store(coding, [typed(PIP[0])])
    judged(coding, None)
    assert (coding.events.get().screened, capture_waiting(coding)) == (True, 0)


def test_the_judges_event_takes_the_place_of_the_screens_in_a_proposal(coding):
    messages_store(coding, on_three_days(*PIP))
    round_run(coding, actor="person")
    judged(coding, {text: [correction("Install with uv")] for text in PIP})
    evidence = coding.proposals.get().evidence.values_list("norm", "screened", "processed")
    assert list(evidence) == [("Install with uv", False, False)] * 3
    assert coding.events.count() == 3


def test_an_event_that_the_judge_rejects_goes_with_its_phrase(coding):
    messages_store(coding, [typed(PIP[0])])
    round_run(coding, actor="person")
    judged(coding, {})
    assert not (coding.events.exists() or coding.intents.exists())


def test_a_rejected_event_stays_while_a_proposal_rests_on_it(coding):
    messages_store(coding, on_three_days(*PIP))
    round_run(coding, actor="person")
    judged(coding, {})
    assert coding.proposals.get().evidence.count() == 3


def test_one_message_may_hold_several_demands(coding):
    messages_store(coding, [typed(PIP[0])])
    judged(coding, {PIP[0]: [correction("Use uv"), correction("Pin versions"), correction("Use uv")]})
    assert sorted(coding.events.values_list("norm", flat=True)) == ["Pin versions", "Use uv"]


def test_an_unresolved_pronoun_is_skipped(coding):
    messages_store(coding, [typed("the other way round")])
    judged(coding, {"the other way round": [{"unresolved": True}]})
    coding.refresh_from_db()
    assert (coding.skipped, coding.events.count()) == (1, 0)


def test_the_judges_sentence_is_redacted_and_defaults_to_the_message(coding):
    messages_store(coding, [typed("one way"), typed("another way")])
    judged(coding, {"one way": [correction(f"Use {API_KEY}")], "another way": [{"type": "question"}]})
    assert sorted(coding.events.values_list("raw", "norm")) == [("another way", ""), ("one way", "Use [secret]")]


def test_the_quota_binds_the_judge_but_not_batch_skills(investor):
    messages_store(investor, [typed("看看这些")])
    homes = ["thesis"] * 4 + ["batch-refresh"] * 2
    judged(investor, {"看看这些": [correction(f"要求{n}", home=home) for n, home in enumerate(homes)]})
    investor.refresh_from_db()
    assert (investor.events.count(), investor.dropped) == (5, 1)


def test_a_demand_among_the_short_replies_is_recorded(coding):
    reply = replace(typed("commit and push", context="All done."), follows_turn=True)
    messages_store(coding, [*orders(1), reply])
    capture_ask(coding, Asker(coding, None, collecting=True), most=None)
    question = coding.questions.get()
    assert [each["id"] for each in question.payload["replies"]] == [reply.id]
    question_answer(question, {"events": [{"id": reply.id, **correction("commit and push")}]}, actor="person")
    assert coding.events.get().message.key == reply.id
