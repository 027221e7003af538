"""One session under its guards: what is refused, and what is counted."""

from zlib import crc32

from learning.guards.actions import Action
from learning.guards.checkouts import Checkouts
from learning.guards.commands import may_hold
from learning.guards.counting import FINISH, Counter
from learning.guards.edits import may_edit, may_read
from learning.guards.evaluator import (
    BREACH,
    UNSEEN,
    Facts,
    concerns,
    note,
    note_turn_end,
    offending_lines,
    reads_text,
    verdict_on,
)
from learning.guards.paths import branch_matches, names_one_of
from learning.guards.steps import Step, line_steps, paths_read, plain_steps

MOST_REMEMBERED = 2_000  # files created, and breaches that are settled

Verdicts = list[tuple[Step, str]]


class Watch:
    """`entries` are the briefing's guards. `state` is plain JSON, empty at first, which the caller keeps."""

    def __init__(self, entries: list[dict], state: dict, checkouts: Checkouts | None = None, agent: str = "") -> None:
        self.entries = [entry for entry in entries if entry["level"] != "off"]
        self.state, self.counter = state, Counter(state, agent)
        self.checkouts = checkouts or Checkouts()
        self.language = "en"
        self.wrappers: tuple[str, ...] = ()
        self.can_ask = False  # the agent has a permission prompt that a hook can call up
        self.asked: dict | None = None  # what `approved` needs, if the last refusal was a question for the person
        self._branches: dict[str, str] = {}  # as a transcript last showed them
        self.branch_of = lambda top: self._branches.get(top, "")
        self.breached: list[tuple[dict, Step]] = []  # what went through, for a replay's list
        guards = [entry["guard"] for entry in self.entries]
        self.follows_edits = any(
            one["on"] != "command" or one.keys() & {"paths", "within", "unless_ran", "unless_edited"} for one in guards
        )
        self._tests_every_line = any(one["on"] == "command" and "commands" not in one for one in guards)
        self._occasions = list({name for one in guards for name in (*one.get("commands", ()), *one.get("instead", ()))})
        self._checks = list({name for one in guards for name in (*one.get("unless_ran", ()), *one.get("after", ()))})
        self.follows_reading = [entry for entry in self.entries if "unless_read" in entry["guard"]]

    def steps(self, action: Action, *, done: bool = False, parsed: bool = False) -> list[Step]:
        """A line is parsed only if a guard may have to do with it."""
        if action.branch:
            self._branches[action.checkout] = action.branch
        if action.kind != "command":
            return plain_steps(action, self.checkouts)
        line, every_line = action.text, self._tests_every_line and not done
        if (
            parsed
            or may_hold(line, self._checks if done else self._occasions)
            or (self.follows_edits and may_edit(line))
            or (done and self.follows_reading and may_read(line))
            or (every_line and ("cd " in line or "-C" in line))
        ):
            return line_steps(action, self.checkouts, self.wrappers)
        return plain_steps(action, self.checkouts) if every_line else []

    def before(self, actions: list[Action], steps: list[Step] | None = None, *, refused: bool = False) -> str:
        """The refusal of one tool call, which may edit several files. Empty lets it through.

        `steps` are the call's, where the caller knows more of them. `refused` says that it is known never to have run.
        """
        steps = [step for action in actions for step in self.steps(action)] if steps is None else steps
        if not (steps and (judged := self._judge(steps))):
            return ""
        call = digest(*(f"{one.checkout} {one.path} {one.text.strip()}" for one in actions)) or 1
        return self._weigh(judged, call, may_refuse=True, refused=refused)

    def after(self, action: Action, steps: list[Step] | None = None) -> None:
        if action.refused or (action.kind == "edit" and action.outcome == "failed"):
            return
        for step in self.steps(action, done=True) if steps is None else steps:
            self._note(step)

    def approved(self, asked: dict) -> None:
        """A call that was put to the person has run."""
        for key in asked["keys"]:
            self.counter.approval(key, asked["call"])
        self._remember("settled", asked["marks"])

    def note_created(self, steps: list[Step]) -> None:
        self._remember("created", [digest(step.checkout, step.path) for step in steps if step.action.created])

    def task_ended(self, task: str, *, failed: bool) -> None:
        for of_checkout in self.state.get("facts", {}).values():
            for facts in of_checkout.values():
                if facts.get("task", [""])[0] == task:
                    facts["ran"] = facts.pop("task")[2 if failed else 1]

    def settle(self, edit: Action) -> None:
        """These lines are not the agent's, so they are never held against it."""
        for entry in self.entries:
            if reads_text(entry["guard"]) and concerns(edit.path, entry["guard"]):
                self._remember("settled", _marks(entry["guard"], Step(edit, edit.checkout, edit.path)))

    def finish(self, found: list[Step] | None = None, *, may_refuse: bool = True, end: Action | None = None) -> str:
        """The refusal of a turn's end, which is given at most once a turn. `found` are edits in the working tree."""
        judged = self._judge(found or [])
        for entry in self.entries:
            if entry["guard"]["on"] == "finish" and (verdicts := self._judge_end(entry, end or Action("finish"))):
                judged.append((entry, verdicts))
        if refusal := self._weigh(judged, FINISH, may_refuse=may_refuse and not self.state.get("held")):
            self.state["held"] = True
        else:
            self.begin_turn()
        return refusal

    def begin_turn(self) -> None:
        self.state.pop("held", None)
        self.state.pop("surveyed", None)
        self.counter.begin_turn()
        for of_checkout in self.state.get("facts", {}).values():
            for entry in self.entries:
                note_turn_end(entry["guard"], of_checkout.get(entry["key"], {}))

    def allow(self, rule: str) -> None:
        self.state["allowed"] = sorted({*self.state.get("allowed", ()), rule})

    def tallies(self) -> dict[str, list[int]]:
        return self.counter.tallies()

    def _note(self, step: Step) -> None:
        for entry in self.follows_reading:
            if any(names_one_of(entry["guard"]["unless_read"], path) for path in paths_read(step, self.checkouts)):
                self.state["read"] = sorted({*self.state.get("read", ()), entry["key"]})
        own_file = self._is_own(step)
        of_checkout = self.state.setdefault("facts", {}).setdefault(step.checkout, {})
        for entry in self.entries:
            note(step, entry["guard"], facts := of_checkout.get(entry["key"], {}), own_file=own_file)
            if facts:
                of_checkout[entry["key"]] = facts
        self.note_created([step] if step.kind == "edit" and step.action.created else [])

    def _judge(self, steps: list[Step]) -> list[tuple[dict, Verdicts]]:
        judged, own = [], [self._is_own(step) for step in steps]
        for entry in self.entries:
            guard, verdicts = entry["guard"], []
            ahead: dict[str, Facts] = {}  # the facts as the line's own edits will leave them
            for step, own_file in zip(steps, own, strict=True):
                if not self._holds(entry, step):
                    continue
                facts = ahead.get(step.checkout) or self.state.get("facts", {}).get(step.checkout, {}).get(
                    entry["key"], {}
                )
                verdict = self._verdict(entry, step, facts, own_file=own_file)
                if verdict and not (step.action.found and (verdict != BREACH or self._is_settled(guard, step))):
                    verdicts.append((step, verdict))
                if step.kind == "edit" and step.number:
                    note(step, guard, facts := dict(facts), own_file=own_file)
                    ahead[step.checkout] = facts | {"edited_by": step.number} if concerns(step.path, guard) else facts
            if verdicts:
                judged.append((entry, verdicts))
        return judged

    def _holds(self, entry: dict, step: Step) -> bool:
        if step.action.id in entry.get("false_alarms", ()):
            self._close_reading(entry)
            return False
        if step.checkout in entry.get("absent_in", ()):
            return False
        branches = entry["guard"].get("branches")
        return not branches or branch_matches(branches, step.branch or self.branch_of(step.checkout))

    def _verdict(self, entry: dict, step: Step, facts: Facts, *, own_file: bool = False) -> str:
        if entry["key"] in self.state.get("read", ()):
            facts = facts | {"read": True}
        return verdict_on(step, entry["guard"], facts, own_file=own_file)

    def _judge_end(self, entry: dict, end: Action) -> Verdicts:
        """In each checkout that was edited. If none was, a check in any of them will do."""
        known = {top: facts.get(entry["key"], {}) for top, facts in self.state.get("facts", {}).items()}
        edited = {top: facts for top, facts in known.items() if facts.get("touched") or facts.get("called")}
        checked = [(top, facts) for top, facts in known.items() if facts.get("ran")][-1:]
        ends = [
            (step, self._verdict(entry, step, facts))
            for top, facts in edited.items() or checked or [(self.checkouts.main, {})]
            if self._holds(entry, step := Step(end, top))
        ]
        return [(step, verdict) for step, verdict in ends if verdict]

    def _weigh(self, judged: list[tuple[dict, Verdicts]], call: int, *, may_refuse: bool, refused: bool = False) -> str:
        refusing = [
            (entry, breaches)
            for entry, verdicts in judged
            if (breaches := _breaches(entry, verdicts)) and (refused or (may_refuse and self._refuses(entry, call)))
        ]
        for number, (entry, _) in enumerate(refusing):
            twice = any(other["rule"] == entry["rule"] for other, _ in refusing[:number])
            self.counter.refusal(entry["key"], call, twice=twice)
        if refused:
            return ""
        if not refusing:
            self._count(judged, call)
            return ""
        from learning.guards.refusals import question_of, refusal_of

        self.state["last_refused"] = sorted({entry["rule"] for entry, _ in refusing})  # what "allow it" answers
        if not (self.can_ask and call != FINISH and all(entry["level"] == "ask" for entry, _ in refusing)):
            return refusal_of(refusing, self.language)  # a call that does not run is no occasion for the other guards
        keys = [entry["key"] for entry, _ in refusing]
        marks = [mark for entry, breaches in refusing for step, _ in breaches for mark in _marks(entry["guard"], step)]
        self.asked = {"call": call, "keys": keys, "marks": marks}
        self._count([one for one in judged if one[0]["key"] not in keys], call)
        return question_of(refusing)

    def _count(self, judged: list[tuple[dict, Verdicts]], call: int) -> None:
        counted: dict[str, set] = {}
        # For a rule, an occasion is counted by the guard that fared worst.
        judged.sort(key=lambda one: (not self.counter.awaits_mending(one[0]["key"]), not _breaches(*one)))
        for entry, verdicts in judged:
            if entry["key"] in self.state.get("weighed", ()):
                continue
            if "unless_read" in entry["guard"]:
                verdicts = (_breaches(entry, verdicts) or verdicts)[:1]
                if _breaches(entry, verdicts) or entry["key"] in self.state.get("read", ()):
                    self._close_reading(entry)
            occasions = {_occasion(step) for step, _ in verdicts}
            broken = {_occasion(step): step for step, _ in _breaches(entry, verdicts)}
            self.counter.passage(entry["key"], call, occasions, set(broken), counted.setdefault(entry["rule"], set()))
            counted[entry["rule"]] |= occasions
            for step in broken.values():
                self.breached.append((entry, step))
                self._remember("settled", _marks(entry["guard"], step))

    def _close_reading(self, entry: dict) -> None:
        """A file is read once a session, so that is kept or broken once, however many edits follow."""
        if "unless_read" in entry["guard"]:
            self.state["weighed"] = sorted({*self.state.get("weighed", ()), entry["key"]})

    def _refuses(self, entry: dict, call: int) -> bool:
        if entry["level"] == "observe" or entry["rule"] in self.state.get("allowed", ()):
            return False
        is_said = entry["key"] in self.state.get("weighed", ()) or self.counter.has_reminded(entry["key"], call)
        return entry["level"] != "remind" or not is_said

    def _is_own(self, step: Step) -> bool:
        created = self.state.get("created", ())
        return step.kind == "edit" and (step.action.created or digest(step.checkout, step.path) in created)

    def _is_settled(self, guard: dict, step: Step) -> bool:
        return set(_marks(guard, step)) <= set(self.state.get("settled", ()))

    def _remember(self, name: str, digests: list[int]) -> None:
        if digests:
            self.state[name] = list(dict.fromkeys([*self.state.get(name, ()), *digests]))[-MOST_REMEMBERED:]


def _breaches(entry: dict, verdicts: Verdicts) -> Verdicts:
    """Only `block` insists on a check whose status showed."""
    return [one for one in verdicts if one[1] == BREACH or (one[1] == UNSEEN and entry["level"] == "block")]


def _occasion(step: Step) -> tuple[str, str]:
    """A line or a turn's end is one occasion, however many of its steps a guard selects."""
    return (step.checkout, step.path) if step.kind == "edit" else ("", "")


def _marks(guard: dict, step: Step) -> list[int]:
    """What makes an edit a breach: its offending lines, or else the file itself."""
    lines = offending_lines(guard, step.action) if step.kind == "edit" else []
    return [digest(step.checkout, step.path, "".join(line.split())) for line in lines]


def digest(*parts: str) -> int:
    """The state holds no command and no file's name, so there is nothing in it to redact or forget."""
    return crc32("\0".join(parts).encode(errors="replace"))
