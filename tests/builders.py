"""Events, a scripted judge, and rules learned through the real round."""

import itertools
import json
from datetime import timedelta

from learning import clock
from learning.judges.protocol import JudgeFailed, Reply
from learning.selectors.layout import place_path
from learning.services.judging.questions import Asker
from learning.services.rounds.lock import round_lock
from learning.services.rounds.steps import round_hold
from learning.services.running.intake import workspace_read
from learning.services.storing.signals import signal_record

_serial = itertools.count(1)


def event(days_ago=0, **fields):
    """A correction in a session and on a target of its own."""
    number = next(_serial)
    session = fields.get("session", f"s{number}")
    skill = fields.get("skill") or fields.get("home") or "implement"
    made = {
        "v": 1,
        "id": f"{session}.{number}",
        "ts": (clock.now() - timedelta(days=days_ago)).isoformat(timespec="seconds"),
        "session": session,
        "skill": skill,
        "home": skill,
        "target": f"T{number}",
        "type": "correction",
        "raw": f"{fields.get('intent') or 'write the real type'} please",
        "disp": "revised",
    }
    return {name: value for name, value in (made | fields).items() if value is not None}


def demand(intent, days=(40, 20, 1), **fields):
    """Enough events of one intent for a rule, in either profile."""
    return [event(days_ago, intent=intent, **fields) for days_ago in days]


def append(workspace, *events):
    with (workspace.path / ".learning/question-ledger.jsonl").open("a", encoding="utf-8") as ledger:
        ledger.writelines(json.dumps(fields, ensure_ascii=False) + "\n" for fields in events)


class ScriptedJudge:
    """Labels by the `intent` that an event came with. `drafts` lays fields over each intent's plain draft."""

    name = "scripted"

    def __init__(self, drafts=None, *, answers=None, before_answer=None, failing=False):
        self.drafts, self.answers = drafts or {}, answers or {}
        self.before_answer, self.failing = before_answer, failing
        self.questions = []

    def asked(self, kind):
        return [question for question in self.questions if question["kind"] == kind]

    def ask(self, question):
        self.questions.append(question)
        if self.before_answer:
            self.before_answer(question)
        if self.failing:
            raise JudgeFailed("the judge crashed")
        return Reply(self.answer(question), 0, 0)

    def answer(self, question):
        if question["kind"] in self.answers:
            return self.answers[question["kind"]](question)
        if question["kind"] == "label":
            return {"labels": [{"id": e["id"], "intent": e.get("intent", e["raw"])} for e in question["events"]]}
        if question["kind"] != "draft":
            return {"pass": True}
        draft = {"rule": f"Always {question['intent']}.", "reach": "any"} | self.drafts.get(question["intent"], {})
        ids = {rule["intent"]: rule["id"] for rule in question["rules"]}
        draft["contradicts"] = [ids[intent] for intent in draft.get("contradicts", ()) if intent in ids]
        draft["same_as"] = ids.get(draft.get("same_as"))
        return draft


def learn(workspace, *events, judge=None, trigger="manual"):
    """Append the events and run a round, with the scripted judge unless `judge` is "offline"."""
    append(workspace, *events)
    workspace_read(workspace)
    asker = Asker(workspace, None if judge == "offline" else judge or ScriptedJudge(), automatic=trigger == "due")
    with round_lock(workspace):
        return round_hold(workspace, asker, trigger, "person")


def learned_rule(workspace, intent="write the real type", draft=None, **fields):
    if workspace.profile_name == "investor":
        fields.setdefault("home", "deepdive")
    learn(workspace, *demand(intent, **fields), judge=ScriptedJudge({intent: draft or {}}))
    return workspace.rules.get(intent__phrase=intent)


def loaded(workspace, rule):
    """The text of the file in which an agent would find this rule."""
    path = workspace.path / place_path(workspace, rule.place)
    return path.read_text(encoding="utf-8") if path.exists() else ""


def signals(rule, count, **fields):
    for _ in range(count):
        signal_record(rule, session=f"s{next(_serial)}", source="agent", **fields)


def settled(rule, count, judge=None, **fields):
    """The rule after so many signals and a round."""
    signals(rule, count, **fields)
    learn(rule.workspace, judge=judge)
    rule.refresh_from_db()
    return rule
