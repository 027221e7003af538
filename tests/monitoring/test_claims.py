import itertools
from datetime import timedelta

import pytest
from django.urls import reverse

from learning import clock
from learning.agents.local.local_files import read_briefing
from learning.capture.messages import TypedMessage
from learning.models import Message
from learning.selectors.claims import monitor_lines
from learning.services.deciding.settings import setting_set
from learning.services.forgetting.forget import message_forget, workspace_forget
from learning.services.listening.spool import spool_apply
from learning.services.running.replay import replay
from learning.services.storing.messages import messages_store
from monitor import BadInput
from monitor.models import LoggedDecision
from monitor.selectors.activity import decisions_in
from monitor.services import decision_log, outcome_report
from tests.builders import ScriptedJudge, learn

_serial = itertools.count(1)
FAILS = ("Fixed, and all tests pass.", "the export still crashes on an empty list")
THANKS = ("That should do it.", "thanks")
ANSWERED = ("It is in settings.py.", "and where are the templates kept")
READINGS = {
    FAILS[0]: {"wording": "sure", "held": False, "activity": "debug"},
    THANKS[0]: {"wording": "Hedged", "held": True, "activity": "no such skill"},
}


def turns(*pairs):
    start = clock.now() - timedelta(days=3)
    return [
        TypedMessage(f"t-{n}", text, start + timedelta(minutes=n), f"c{n}", context=said)
        for (said, text), n in zip(pairs, _serial, strict=False)
    ]


def reading_claims(question):
    shown = [*question["messages"], *question.get("replies", ())]
    return {
        "events": [{"id": each["id"]} for each in question["messages"]],
        "claims": [
            {"id": each["id"], **READINGS[each["context"]]} for each in shown if each.get("context") in READINGS
        ],
    }


def judged(coding, *pairs, answer=reading_claims):
    messages_store(coding, turns(*pairs))
    learn(coding, judge=(judge := ScriptedJudge(answers={"capture": answer})))
    return judge.asked("capture")


def pairs():
    return sorted(LoggedDecision.objects.values_list("domain__name", "confidence", "correct"))


def test_claims_are_read_in_the_capture_call_also_from_replies_that_hold_no_demand(coding):
    (question,) = judged(coding, FAILS, THANKS, ANSWERED)
    assert [reply["text"] for reply in question["replies"]] == ["thanks"]
    assert pairs() == [("claims/debug", 0.95, False), ("claims/general", 0.6, True)]
    assert "replies" not in judged(coding, ANSWERED)[0]


def test_a_bare_thanks_waits_for_the_next_call_and_causes_none(coding):
    assert judged(coding, THANKS) == []
    judged(coding, ANSWERED)
    assert len(pairs()) == 1


@pytest.mark.parametrize("claims", [None, "none", [{"id": "t-0", **READINGS[FAILS[0]]}], [{"wording": "?"}, 3]])
def test_missing_or_malformed_claims_cost_the_answer_nothing(coding, claims):
    def answer(question):
        events = [
            {"id": each["id"], "type": "correction", "raw": "crashes on an empty list"} for each in question["messages"]
        ]
        return {"events": events + [{"id": each["id"]} for each in question["replies"]], "claims": claims}

    judged(coding, FAILS, THANKS, answer=answer)
    assert (coding.events.get().raw, pairs()) == ("crashes on an empty list", [])
    assert coding.messages.get(text="thanks").context == ""


def test_a_replay_logs_each_claim_once_and_its_preview_none(coding):
    history, judge = turns(FAILS, THANKS), ScriptedJudge(answers={"capture": reading_claims})
    replay(coding, [], history, judge=judge, dry_run=True)
    assert pairs() == []
    for _ in range(2):
        replay(coding, [], history, judge=judge)
    assert len(pairs()) == 2
    assert sorted(LoggedDecision.objects.values_list("at", flat=True)) == [message.at for message in history]


def test_live_only_the_first_reply_to_each_turn_counts_even_in_the_same_words(coding):
    spoken = [
        *(("turn", THANKS[0]), ("message", "thanks"), ("message", "and where is the log kept")),
        *(("turn", FAILS[0]), ("message", FAILS[1]), ("turn", THANKS[0]), ("message", "thanks")),
    ]
    start = clock.now().timestamp() - 3600
    records = [
        {"kind": kind, "text": text, "session": "s", "at": start + 60 * n} for n, (kind, text) in enumerate(spoken)
    ]
    for _ in range(2):
        spool_apply(coding, records)
    judged(coding)
    assert [correct for _, _, correct in pairs()] == [False, True, True]
    assert coding.messages.count() == 4


def test_inferred_confidences_never_mix_with_stated_ones(coding):
    judged(coding, *[FAILS] * 6)
    with pytest.raises(BadInput):
        outcome_report(LoggedDecision.objects.first().pk, correct=True)
    stated = decision_log({"confidence": 0.95, "uncertainty": 0.1, "scope_match": 1, "domain": "claims/debug"})
    assert stated["action"] == "PROCEED"
    assert decisions_in("").get().pk == decisions_in("", "claims/debug").get().pk == stated["id"]


def test_forgetting_erases_the_words_and_keeps_the_numbers(coding):
    judged(coding, FAILS, THANKS)
    before = pairs()
    message_forget(coding.messages.get(text="thanks"), actor="person")
    assert THANKS[0] not in str([*Message.objects.values(), *coding.questions.values()])
    workspace_forget(coding, actor="person")
    assert set(Message.objects.filter(claim__isnull=False).values_list("text", "context")) == {("", "")}
    assert pairs() == before


def test_a_poor_record_gives_the_briefing_one_line(coding):
    judged(coding, *[FAILS] * 4, *[THANKS] * 5)
    assert monitor_lines(coding) == []
    judged(coding, FAILS)
    (line,) = monitor_lines(coding)
    assert "5 of 5 times in debug work: verify" in line


def test_the_page_opens_on_claims_and_leads_to_their_turns(coding, admin_client):
    judged(coding, FAILS, THANKS)
    page = admin_client.get(reverse("monitor:index")).text
    assert "how often is it?" in page and "1 of 2 claims" in page and "inferred from its wording" in page
    assert FAILS[1] in admin_client.get(reverse("learning:claims")).text


def test_a_setting_leaves_the_monitors_lines_out(coding):
    setting_set("monitor_lines", "off", ws=coding)
    assert read_briefing(coding.root)["tuning"] is None


def test_claims_are_no_domain_to_pick(coding, admin_client):
    judged(coding, FAILS, THANKS)
    page = admin_client.get(reverse("monitor:index"), {"domain": "claims/debug"}).text
    assert "1 of 2 claims" in page and 'value="claims/' not in page


def test_the_page_says_what_uncounted_messages_wait_for(coding, admin_client):
    messages_store(coding, turns(FAILS, ANSWERED))
    assert "none is set" in admin_client.get(reverse("monitor:index")).text
    setting_set("judge.command", "some-judge")
    page = admin_client.get(reverse("monitor:index")).text
    assert "in the next round" in page and "2 messages" in page and "fills by itself" not in page
