"""Putting a question to the judge, and storing its answer as it comes. No transaction is open while it thinks."""

import hashlib
import json
from collections.abc import Callable
from typing import Any

from learning import clock
from learning.judges.answers import parse_answer
from learning.judges.costs import tokens_in
from learning.judges.protocol import BadAnswer, Judge
from learning.judges.questions import whole_question
from learning.models import JudgeCall, JudgeQuestion, Round, Workspace
from learning.selectors.settings import FAILURES_TO_PAUSE, judge_state
from learning.services.judging.capture import capture_apply
from learning.services.judging.checks import check_apply
from learning.services.judging.drafts import PASSED, draft_apply
from learning.services.judging.guards import guards_apply
from learning.services.judging.labels import labels_apply
from learning.services.judging.placements import placements_apply
from learning.services.judging.scans import scan_apply
from learning.services.storing.transactions import current_round, locked
from learning.services.storing.writes import round_want
from smlearn_base.errors import Refused, Stale
from smlearn_base.words import Words

APPLY: dict[str, Callable[[JudgeQuestion, Any], None]] = {
    "capture": capture_apply,
    "label": labels_apply,
    "draft": draft_apply,
    "check": check_apply,
    "scan": scan_apply,
    "guard": guards_apply,
}


class Asker:
    """With a judge it calls; `collecting`, it leaves each question pending for an agent or a person."""

    def __init__(
        self,
        workspace: Workspace,
        judge: Judge | None,
        *,
        automatic: bool = False,
        collecting: bool = False,
        accounted: bool = True,
    ) -> None:
        self.workspace, self.judge = workspace, judge
        self.automatic, self.collecting = automatic, collecting
        self.accounted = accounted  # false for a judge that is not the user's, such as the demo's recorded one
        self.silent = False
        self.failure = ""
        self.unanswered: set[str] = set()
        self.bad_answers_in_a_row = 0

    @property
    def expects_answers(self) -> bool:
        return self.judge is not None or self.collecting

    @property
    def listening(self) -> bool:
        return self.expects_answers and not self.silent

    def next_for(self, workspace: Workspace) -> "Asker":
        """For what follows a round. A judge that has just failed is not waited for again."""
        asker = Asker(workspace, self.judge, automatic=self.automatic, accounted=self.accounted)
        asker.silent, asker.failure = bool(self.failure), self.failure
        return asker

    def await_answers(self) -> None:
        """Later questions depend on those so far, so whoever collects them gets no more until these are answered."""
        if self.collecting and self.workspace.questions.filter(status="pending").exists():
            self.silent = True

    def tell(self, progress: Words) -> None:
        if round_ := current_round():
            Round.objects.filter(pk=round_.pk).update(progress=progress.as_json())

    def ask(self, kind: str, payload: dict[str, Any], subject: dict[str, Any] | None = None) -> bool:
        """Whether the question is answered, now or earlier, and its answer applied."""
        if not self.listening:
            return False
        content = json.dumps([kind, payload, subject or {}], sort_keys=True).encode()
        question, _ = self.workspace.questions.get_or_create(
            code=f"Q-{hashlib.sha256(content).hexdigest()[:12]}",
            defaults={"kind": kind, "payload": payload, "subject": subject or {}, "round": current_round()},
        )
        if question.status == "answered":
            _store(question, question.answer, question.answered_by)
            return True
        unanswered = self.workspace.questions.filter(pk=question.pk).exclude(status="answered")
        unanswered.update(status="pending")
        if self.judge and question.code not in self.unanswered and not self._call(self.judge, question):
            self.unanswered.add(question.code)
            unanswered.update(error=self.failure)
        return question.status == "answered"

    def _call(self, judge: Judge, question: JudgeQuestion) -> bool:
        if self.accounted and self.automatic and (state := judge_state()):
            if state.resting:
                self.silent, self.failure = True, f"the judge is paused after repeated failures: {state.error}"
                return False
            if not state.automatic_calls_left:
                self.silent = True
                self.failure = "today's automatic calls of the judge are used up (judge.daily_calls)"
                return False
        call = JudgeCall(kind=question.kind, automatic=self.automatic)
        try:
            reply = judge.ask(asked := question_json(question))
            call.estimated = not (reply.input_tokens or reply.output_tokens)
            call.input_tokens = tokens_in(asked) if call.estimated else reply.input_tokens
            call.output_tokens = tokens_in(reply.answer) if call.estimated else reply.output_tokens
            _store(question, reply.answer, judge.name)
            self.bad_answers_in_a_row = 0
        except Refused as refusal:
            self.failure = call.error = str(refusal)
            self.bad_answers_in_a_row += 1
            # One question that it cannot answer must not hold up the others, but a judge that hangs would on each.
            self.silent = not isinstance(refusal, BadAnswer) or self.bad_answers_in_a_row >= FAILURES_TO_PAUSE
        if self.accounted:
            call.save()
        return not call.error


def question_json(question: JudgeQuestion) -> dict[str, Any]:
    return whole_question(question.code, question.kind, question.payload)


def question_answer(question: JudgeQuestion, raw: object, *, actor: str) -> None:
    with locked(question.workspace):
        question.refresh_from_db()
        if question.status == "answered":
            raise Stale("{code} is already answered", code=question.code)
        _store(question, raw, actor)
        round_want(question.workspace)


def _store(question: JudgeQuestion, raw: object, answered_by: str) -> None:
    answer = parse_answer(question.kind, question.payload, raw)
    with locked(question.workspace):
        # `forget` may have erased the question while the judge was thinking.
        if not JudgeQuestion.objects.filter(pk=question.pk, payload=question.payload).exists():
            raise Stale("{code} was withdrawn", code=question.code)
        question.answer = answer.model_dump(mode="json") if answer else PASSED
        question.status, question.error = "answered", ""
        question.answered_by, question.answered_at = answered_by, question.answered_at or clock.now()
        question.save()
        if "placements" in question.subject:
            placements_apply(question, answer)
        elif "drift" not in question.subject:
            APPLY[question.kind](question, answer)
