"""One call of the judge. It touches no database, so that several can be under way at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event

from learning.judges.costs import tokens_in
from learning.judges.economy import apart, brief, together, with_real_ids
from learning.judges.protocol import Judge, Question, called_off
from learning.models import JudgeCall
from smlearn_base.errors import Refused


@dataclass(frozen=True)
class Called:
    record: JudgeCall  # not saved yet
    answers: Sequence[object]  # one for each question
    refusal: Refused | None = None


def is_model(judge: Judge | None) -> bool:
    """Whether we write its prompt. A program is owed the documented question."""
    return getattr(judge, "is_model", False)


def judge_call(judge: Judge, questions: Sequence[Question], *, automatic: bool, stop: Event) -> Called:
    """Only a model is given several questions, and only drafts."""
    question, ids = brief(questions[0]) if is_model(judge) else (questions[0], {})
    if is_several := len(questions) > 1:
        question = together([brief(one)[0] for one in questions])
    record = JudgeCall(kind=questions[0]["kind"], automatic=automatic)
    token = called_off.set(stop)
    try:
        reply = judge.ask(question)
    except Refused as refusal:
        return Called(record, [None] * len(questions), refusal)
    finally:
        called_off.reset(token)
    record.estimated = not (reply.input_tokens or reply.output_tokens)
    record.input_tokens = tokens_in(question) if record.estimated else reply.input_tokens
    record.output_tokens = tokens_in(reply.answer) if record.estimated else reply.output_tokens
    return Called(record, apart(reply.answer, len(questions)) if is_several else [with_real_ids(reply.answer, ids)])
