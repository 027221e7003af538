"""Putting a question to the judge, and storing its answer as it comes. No transaction is open while it thinks."""

import hashlib
import json
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from threading import Event
from typing import Any

from django.db.models import QuerySet

from learning import clock
from learning.judges.answers import parse_answer
from learning.judges.economy import DRAFTS_A_CALL
from learning.judges.protocol import BadAnswer, Judge
from learning.judges.questions import whole_question
from learning.models import JudgeQuestion, Round, Workspace
from learning.selectors.settings import FAILURES_TO_PAUSE, calls_at_once, judge_state
from learning.services.judging.calls import Called, is_model, judge_call
from learning.services.judging.capture import capture_apply
from learning.services.judging.checks import check_apply
from learning.services.judging.comparisons import comparison_apply
from learning.services.judging.drafts import PASSED, draft_apply
from learning.services.judging.guards import guards_apply
from learning.services.judging.labels import labels_apply
from learning.services.judging.placements import placements_apply
from learning.services.judging.scans import scan_apply
from learning.services.storing.transactions import current_round, locked
from learning.services.storing.writes import round_want
from smlearn_base.errors import Refused, Stale
from smlearn_base.words import Words

PARTING_SECONDS = 25  # after Ctrl-C, for the answers that are being paid for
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
        self.refusal: Words | None = None  # the judge's last failure, in both languages
        self.unanswered: set[str] = set()
        self.bad_answers_in_a_row = 0
        self.calls = self.tokens = 0  # spent through this asker
        self.under_way: dict[Future[Called], list[JudgeQuestion]] = {}
        self._drafts_a_call = DRAFTS_A_CALL if is_model(judge) else 1
        self._held: dict[str, list[JudgeQuestion]] = {}  # drafts that wait for company, by their instructions
        self._pool: ThreadPoolExecutor | None = None
        self._meanwhile: Callable[[], None] | None = None
        self._stop = Event()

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

    @contextmanager
    def at_once(self, meanwhile: Callable[[], None] | None = None, *, always: bool = False) -> Iterator[None]:
        """Inside, `ask` may return before the answer is in. `meanwhile` runs after each answer, and may ask too.

        Ctrl-C there waits a little for the calls under way; with `always`, even if the judge takes one at a time.
        """
        if self._pool or not self.judge or self.automatic or not (always or calls_at_once(self.judge) > 1):
            yield
            return
        with ThreadPoolExecutor(calls_at_once(self.judge)) as self._pool:
            self._meanwhile = meanwhile
            try:
                yield
                for drafts in self._held.values():
                    self._await_room()
                    if self.listening:
                        self._put(drafts)
                while self.under_way:
                    self._take_one()
            except KeyboardInterrupt:
                self.silent, self._meanwhile = True, None
                if self.under_way:
                    self.tell(Words("Stopping once the answers that are under way are in. Ctrl-C stops at once."))
                for call in wait(self.under_way, PARTING_SECONDS).done:
                    self._take(self.under_way.pop(call), call.result())
                raise
            finally:
                self._stop.set()
                self._pool, self._meanwhile, self._stop, self.under_way, self._held = None, None, Event(), {}, {}

    def ask(self, kind: str, payload: dict[str, Any], subject: dict[str, Any] | None = None) -> bool:
        """Whether the question is answered, now or earlier, and its answer applied."""
        self._await_room()
        if not self.listening:
            return False
        question, _ = self.workspace.questions.get_or_create(
            code=question_code(kind, payload, subject),
            defaults={"kind": kind, "payload": payload, "subject": subject or {}, "round": current_round()},
        )
        if question.status == "answered":
            _store(question, question.answer, question.answered_by)
            return True
        _unanswered(question).update(status="pending")
        is_taken = any(question in some for some in (*self.under_way.values(), *self._held.values()))
        if not self.judge or question.code in self.unanswered or is_taken:
            return False
        if not self._may_call():
            _unanswered(question).update(error=self.failure)
        elif self._pool and kind == "draft":
            self._held.setdefault(alike := question_json(question)["instructions"], []).append(question)
            if len(self._held[alike]) >= self._drafts_a_call:
                self._put(self._held.pop(alike))
        else:
            self._put([question])
        return question.status == "answered"

    def _put(self, questions: list[JudgeQuestion]) -> None:
        assert self.judge
        asked = [question_json(question) for question in questions]
        call = partial(judge_call, self.judge, asked, automatic=self.automatic, stop=self._stop)
        if self._pool:
            self.under_way[self._pool.submit(call)] = questions
        else:
            self._take(questions, call())

    def _await_room(self) -> None:
        while self.under_way and len(self.under_way) >= self._room():
            self._take_one()

    def _room(self) -> int:
        assert self.judge
        return 1 if getattr(self.judge, "first_alone", False) and not self.calls else calls_at_once(self.judge)

    def _may_call(self) -> bool:
        if self.accounted and self.automatic and (state := judge_state()):
            if state.resting:
                self.silent, self.failure = True, f"the judge is paused after repeated failures: {state.error}"
            elif not state.automatic_calls_left:
                self.silent = True
                self.failure = "today's automatic calls of the judge are used up (judge.daily_calls)"
        return not self.silent

    def _take_one(self) -> None:
        done = wait(self.under_way, return_when=FIRST_COMPLETED).done
        call = next(call for call in self.under_way if call in done)
        self._take(self.under_way[call], call.result())
        del self.under_way[call]  # only now, so that an answer which Ctrl-C cut off is stored after all
        if self._meanwhile and len(self.under_way) < self._room():
            self._meanwhile()

    def _take(self, questions: list[JudgeQuestion], called: Called) -> None:
        refusal = None
        for question, answer in zip(questions, called.answers, strict=True):
            if refused := called.refusal or self._fault_in_storing(question, answer):
                refusal = refused
                self.unanswered.add(question.code)
                _unanswered(question).update(error=str(refused))
        if self.silent and called.refusal:
            return  # one outage fails all the calls that are under way, and is one failure
        if refusal and len(questions) > 1:
            self._drafts_a_call = 1  # it may manage them one by one
        if not refusal:
            self.bad_answers_in_a_row = 0
        elif len(questions) == 1 or not isinstance(refusal, BadAnswer):
            self.failure = called.record.error = str(refusal)
            self.refusal = refusal.words
            self.bad_answers_in_a_row += 1
            # One question that it cannot answer must not hold up the others, but a judge that hangs would on each.
            self.silent |= not isinstance(refusal, BadAnswer) or self.bad_answers_in_a_row >= FAILURES_TO_PAUSE
        self.calls += 1
        self.tokens += called.record.input_tokens + called.record.output_tokens
        if self.accounted:
            called.record.save()

    def _fault_in_storing(self, question: JudgeQuestion, answer: object) -> Refused | None:
        assert self.judge
        try:
            _store(question, answer, self.judge.name)
        except Refused as refusal:
            return refusal
        return None


def question_code(kind: str, payload: dict[str, Any], subject: dict[str, Any] | None) -> str:
    content = json.dumps([kind, payload, subject or {}], sort_keys=True).encode()
    return f"Q-{hashlib.sha256(content).hexdigest()[:12]}"


def _unanswered(question: JudgeQuestion) -> QuerySet[JudgeQuestion]:
    return JudgeQuestion.objects.filter(pk=question.pk).exclude(status="answered")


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
        elif "drafts" in question.subject:
            comparison_apply(question, answer)
        elif "drift" not in question.subject:
            APPLY[question.kind](question, answer)
