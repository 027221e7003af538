"""What guards would have counted in past sessions. They are played through the hooks' own `Watch`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from learning.guards.actions import Action
from learning.guards.checkouts import Checkouts
from learning.guards.evaluator import concerns, offending_lines
from learning.guards.steps import Step
from learning.guards.watch import Watch

EXAMPLE_CHARACTERS = 200


@dataclass(frozen=True)
class Breach:
    action: Action
    shown: str  # the command, the file with its offending line, or the files edited in the turn
    key: str = ""  # the guard's
    file: str = ""  # of an edit, since one command may make several


@dataclass
class Findings:
    sessions: int = 0  # those with an occasion
    occasions: int = 0
    caught: int = 0
    found: list[Breach] = field(default_factory=list)

    @property
    def breaches(self) -> int:
        return len(self.found)

    @property
    def interruptions(self) -> float:
        """How often it would have refused something, in the average session in which it applied."""
        return self.breaches / self.sessions if self.sessions else 0.0


def backtest(guards: dict | Sequence[dict], sessions: Iterable[Sequence[Action]]) -> Findings:
    """One guard, or those of one rule, for which an occasion counts once."""
    listed = [guards] if isinstance(guards, dict) else guards
    entries = [{"key": str(number), "rule": "", "guard": guard} for number, guard in enumerate(listed)]
    findings = Findings()
    for actions in sessions:
        tallies, found = played(entries, actions)
        findings.sessions += bool(tallies)
        findings.occasions += sum(tally[0] - sum(tally[3:4]) for tally in tallies.values())
        findings.caught += sum(tally[2] - sum(tally[5:]) for tally in tallies.values())
        findings.found += {(id(one.action), one.file): one for one in found}.values()
    return findings


def played(entries: list[dict], actions: Sequence[Action]) -> tuple[dict[str, list[int]], list[Breach]]:
    """One session's tallies and breaches. An entry has `key`, `rule` and `guard`, and may list `false_alarms`."""
    tops = tuple(dict.fromkeys(action.checkout for action in actions if action.checkout))
    watch = Watch([entry | {"level": "observe"} for entry in entries], {}, Checkouts(tops[0] if tops else "", tops))
    watch.wrappers = tuple(entries[0].get("wrappers", ())) if entries else ()
    found: list[Breach] = []
    edited: list[str] = []
    for action in actions:
        if action.kind == "finish" and action.refused:  # the turn was cut short
            watch.begin_turn()
        elif action.kind == "finish":
            watch.finish(end=action)
        elif action.kind == "tool" and action.path:
            if watch.follows_reading:
                watch.after(action)
        elif not (action.kind == "edit" and action.outcome == "failed"):
            steps = watch.steps(action)
            watch.before([action], steps, refused=action.refused)
            watch.after(action)
            edited += [step.path for step in steps if step.kind == "edit" and not action.refused]
        if watch.breached:
            for entry, step in watch.breached:
                file = step.path if step.kind == "edit" else ""
                found.append(Breach(action, _shown(step, entry["guard"], edited), entry["key"], file))
            watch.breached.clear()
        if action.kind == "finish":
            edited = []
    return watch.tallies(), found


def _shown(step: Step, guard: dict, edited: list[str]) -> str:
    if step.kind == "finish":
        text = ", ".join(dict.fromkeys(path for path in edited if concerns(path, guard)))
        text = " / ".join(guard["after"]) if "after" in guard else text
    elif step.kind == "edit":
        line = "".join(offending_lines(guard, step.action)[:1])
        text = f"{step.path}: {line}" if line else step.path
    else:
        text = step.action.text
    text = " ".join(text.split())
    return text if len(text) <= EXAMPLE_CHARACTERS else text[: EXAMPLE_CHARACTERS - 1] + "…"
