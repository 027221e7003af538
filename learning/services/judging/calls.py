"""One call of the judge. It touches no database, so that several can be under way at once."""

from dataclasses import dataclass
from threading import Event

from learning.judges.costs import tokens_in
from learning.judges.protocol import Judge, Question, called_off
from learning.models import JudgeCall
from smlearn_base.errors import Refused


@dataclass(frozen=True)
class Called:
    record: JudgeCall  # not saved yet
    answer: object = None
    refusal: Refused | None = None


def judge_call(judge: Judge, question: Question, *, automatic: bool, stop: Event) -> Called:
    record = JudgeCall(kind=question["kind"], automatic=automatic)
    token = called_off.set(stop)
    try:
        reply = judge.ask(question)
    except Refused as refusal:
        return Called(record, refusal=refusal)
    finally:
        called_off.reset(token)
    record.estimated = not (reply.input_tokens or reply.output_tokens)
    record.input_tokens = tokens_in(question) if record.estimated else reply.input_tokens
    record.output_tokens = tokens_in(reply.answer) if record.estimated else reply.output_tokens
    return Called(record, reply.answer)
