"""What a guard would have counted in past sessions. They are played through the hooks' own `Watch`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from learning.guards.actions import Action
from learning.guards.expressions import line_found
from learning.guards.paths import path_matches
from learning.guards.watch import Watch

EXAMPLE_CHARACTERS = 200


@dataclass(frozen=True)
class Breach:
    action: Action
    shown: str  # the command, the file with its offending line, or the files edited in the turn


@dataclass
class Findings:
    sessions: int = 0  # those with an occasion
    occasions: int = 0
    found: list[Breach] = field(default_factory=list)

    @property
    def breaches(self) -> int:
        return len(self.found)

    @property
    def interruptions(self) -> float:
        """How often it would have refused something, in the average session in which it applied."""
        return self.breaches / self.sessions if self.sessions else 0.0


def backtest(guard: dict, sessions: Iterable[Sequence[Action]]) -> Findings:
    findings = Findings()
    for actions in sessions:
        watch = Watch([{"key": "", "rule": "", "level": "observe", "guard": guard}], {})
        turn: list[Action] = []
        for action in actions:
            if action.kind == "finish" and action.refused:  # the turn was cut short
                watch.begin_turn()
            elif action.kind == "finish":
                watch.finish()
            else:
                watch.before([action])
                watch.after(action)
            if watch.breached:
                findings.found.append(Breach(action, _shown(action, guard, turn)))
                watch.breached.clear()
            turn = [] if action.kind == "finish" else [*turn, action] if action.kind == "edit" else turn
        if occasions := watch.tallies().get("", [0])[0]:
            findings.sessions += 1
            findings.occasions += occasions
    return findings


def _shown(action: Action, guard: dict, turn: list[Action]) -> str:
    if action.kind == "finish":
        text = ", ".join(dict.fromkeys(one.path for one in turn if path_matches(guard.get("paths", ["*"]), one.path)))
    elif action.kind == "edit":
        line = line_found(guard["matching"], action.text) if "matching" in guard else None
        text = f"{action.path}: {line}" if line else action.path
    else:
        text = action.text
    text = " ".join(text.split())
    return text if len(text) <= EXAMPLE_CHARACTERS else text[: EXAMPLE_CHARACTERS - 1] + "…"
