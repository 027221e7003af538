from tests.pages.furniture import CHANGELOG, ask, url


def test_learn_now_only_queues_and_says_when_no_worker_runs(client, coding):
    ask(coding, CHANGELOG, 3)
    answer = client.post(url(coding, "learn"), follow=True)
    assert coding.rounds.get().status == "queued"
    assert "No worker is running" in answer.text


def test_a_failed_round_shows_its_cause(client, coding):
    round_ = coding.rounds.create(trigger="due", status="failed", error="the disk is full")
    for path in (url(coding, "rounds"), url(coding, "round", round_.pk)):
        assert "the disk is full" in client.get(path).text
