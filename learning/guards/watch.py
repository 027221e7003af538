"""One session under its guards: what is refused, and how often each guard was kept, broken or caught."""

from zlib import crc32

from learning.guards.actions import Action
from learning.guards.evaluator import BREACH, flags_after, verdict_on

LEVELS = ("off", "observe", "remind", "block")
MOST_CREATED_FILES = 2_000
MOST_REMEMBERED_CALLS = 20
FINISH = 0  # stands for a turn's end among the digests of calls


class Watch:
    """`entries` are the briefing's guards. `state` is plain JSON, empty at first, which the caller keeps."""

    def __init__(self, entries: list[dict], state: dict) -> None:
        self.entries = [entry for entry in entries if entry["level"] != "off"]
        self.state = state
        self.breached: list[Action] = []  # for a backtest's examples

    def before(self, actions: list[Action]) -> str:
        """The refusal of one tool call, which may edit several files. Empty lets it through."""
        digest = _digest("\0".join(f"{one.path}\0{one.text.strip()}" for one in actions)) or 1
        return self._weigh(actions, digest, may_refuse=True)

    def after(self, action: Action) -> None:
        own_file = self._is_own(action)
        for entry in self.entries:
            flags = self._flags(entry)
            if (later := flags_after(action, entry["guard"], flags, own_file=own_file)) != flags:
                self._memory(entry)["flags"] = later
        if action.outcome != "failed" and not action.refused:
            self.note_created([action])

    def note_created(self, actions: list[Action]) -> None:
        if created := [_digest(action.path) for action in actions if action.created]:
            self.state["created"] = [*self.state.get("created", []), *created][-MOST_CREATED_FILES:]

    def finish(self, *, may_refuse: bool = True) -> str:
        """The refusal of a turn's end, which is given at most once a turn."""
        may_refuse = may_refuse and not self.state.get("held")
        if refusal := self._weigh([Action("finish")], FINISH, may_refuse=may_refuse):
            self.state["held"] = True
        else:
            self.begin_turn()
        return refusal

    def begin_turn(self) -> None:
        self.after(Action("finish"))
        self.state.pop("held", None)
        for entry in self.entries:
            memory = self.state.get("guards", {}).get(entry["key"], {})
            if memory.get("passed") or FINISH in memory.get("refused", ()):
                refused = [digest for digest in memory.get("refused", ()) if digest != FINISH]
                self._memory(entry).update(passed=[], refused=refused)

    def allow(self, rule: str) -> None:
        self.state["allowed"] = sorted({*self.state.get("allowed", ()), rule})

    def tallies(self) -> dict[str, list[int]]:
        """Occasions, breaches that went through, and breaches that were caught, by guard, since the session began."""
        return {key: memory["tally"] for key, memory in self.state.get("guards", {}).items() if "tally" in memory}

    def _weigh(self, actions: list[Action], digest: int, *, may_refuse: bool) -> str:
        judged = []
        for entry in self.entries:
            flags = self._flags(entry)
            verdicts = [(one, verdict_on(one, entry["guard"], flags, own_file=self._is_own(one))) for one in actions]
            if occasions := sum(bool(verdict) for _, verdict in verdicts):
                judged.append((entry, occasions, [one for one, verdict in verdicts if verdict == BREACH]))
        refusing = [entry for entry, _, breaches in judged if breaches and may_refuse and self._refuses(entry, digest)]
        for entry, occasions, breaches in judged:
            if entry in refusing:
                self._count_refusal(entry, digest)
            elif not refusing:  # a call that does not run is no occasion for the other guards
                self._count_passage(entry, digest, occasions, breaches)
        return "\n\n".join(dict.fromkeys(entry["refusal"] for entry in refusing))

    def _refuses(self, entry: dict, digest: int) -> bool:
        if entry["level"] == "observe" or entry["rule"] in self.state.get("allowed", ()):
            return False
        memory = self._memory(entry)
        return entry["level"] == "block" or digest not in (*memory.get("refused", ()), *memory.get("passed", ()))

    def _count_refusal(self, entry: dict, digest: int) -> None:
        """It counts as caught until the same call goes through."""
        memory = self._memory(entry)
        if digest not in memory.get("refused", ()):
            memory["refused"] = [*memory.get("refused", ()), digest][-MOST_REMEMBERED_CALLS:]
            _add(memory, occasions=1, caught=1)

    def _count_passage(self, entry: dict, digest: int, occasions: int, breaches: list[Action]) -> None:
        memory = self._memory(entry)
        refused = memory.get("refused", [])
        if breaches and digest in refused:
            refused.remove(digest)
            memory["passed"] = [*memory.get("passed", ()), digest][-MOST_REMEMBERED_CALLS:]
            _add(memory, breaches=1, caught=-1)
        elif refused and not breaches:
            refused.clear()  # the mended call: the same occasion, and not kept unprompted
        else:
            _add(memory, occasions=occasions, breaches=len(breaches))
            self.breached += breaches

    def _is_own(self, action: Action) -> bool:
        return action.kind == "edit" and (action.created or _digest(action.path) in self.state.get("created", ()))

    def _flags(self, entry: dict) -> int:
        return self.state.get("guards", {}).get(entry["key"], {}).get("flags", 0)

    def _memory(self, entry: dict) -> dict:
        return self.state.setdefault("guards", {}).setdefault(entry["key"], {})


def _add(memory: dict, *, occasions: int = 0, breaches: int = 0, caught: int = 0) -> None:
    before = memory.get("tally", (0, 0, 0))
    memory["tally"] = [before[0] + occasions, before[1] + breaches, before[2] + caught]


def _digest(text: str) -> int:
    """The state holds no command and no path, so there is nothing in it to redact or forget."""
    return crc32(text.encode(errors="replace"))
