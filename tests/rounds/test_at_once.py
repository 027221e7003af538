import threading

import pytest

from learning.judges.protocol import JudgeFailed, Reply, require_wanted
from learning.models import JudgeCall
from learning.services.deciding.settings import setting_set
from learning.services.judging import questions
from learning.services.judging.questions import Asker
from smlearn_base.errors import Refused


class Judge:
    name, parallel = "threaded", 4

    def __init__(self, before_answer):
        self.before_answer, self.asked = before_answer, []

    def ask(self, question):
        self.asked.append(question["number"])
        self.before_answer(question["number"])
        return Reply({"pass": True})


def ask(workspace, judge, count, then=lambda: None):
    asker = Asker(workspace, judge)
    with asker.at_once():
        for number in range(count):
            asker.ask("scan", {"number": number}, {"drift": True})
        then()
    return asker


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize(("setting", "width"), [("", 4), ("2", 2)])
def test_so_many_questions_are_under_way_at_once(coding, setting, width):
    setting_set("judge.parallel", setting)
    together = threading.Barrier(width, timeout=20)
    asker = ask(coding, Judge(lambda _: together.wait()), 8)
    assert (asker.calls, coding.questions.filter(status="answered").count()) == (8, 8)


def test_a_login_gets_its_first_call_alone(coding):
    together, seen = threading.Barrier(4, timeout=20), []
    judge = Judge(lambda number: together.wait() if number else seen.extend(judge.asked))
    judge.first_alone = True
    assert (ask(coding, judge, 5).calls, seen) == (5, [0])


def test_an_outage_is_one_failure_and_ends_the_asking(coding):
    together = threading.Barrier(4, timeout=20)

    def fail(_):
        together.wait()
        raise JudgeFailed("the judge crashed")

    asker = ask(coding, judge := Judge(fail), 9)
    assert (len(judge.asked), JudgeCall.objects.count(), asker.failure) == (4, 1, "the judge crashed")


def test_ctrl_c_keeps_the_answers_that_come_soon_and_ends_the_other_calls(coding, monkeypatch):
    monkeypatch.setattr(questions, "PARTING_SECONDS", 0.5)

    def hang_on_the_last(number):
        while number == 2 and not threading.Event().wait(0.01):
            require_wanted()

    with pytest.raises(KeyboardInterrupt):
        ask(coding, Judge(hang_on_the_last), 3, interrupt)
    ask(coding, again := Judge(lambda _: None), 3)
    assert again.asked == [2]


@pytest.mark.parametrize("value", ["0", "17", "many"])
def test_the_number_is_bounded(db, value):
    with pytest.raises(Refused, match="from 1 to 16"):
        setting_set("judge.parallel", value)
