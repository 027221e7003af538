"""How often each guard was kept, broken or caught in one session, and which calls it has refused."""

MOST_REMEMBERED_CALLS = 20
FINISH = 0  # stands for a turn's end among the digests of calls


class Counter:
    """`state` is the session's. Counts are shared; what was refused is remembered for each agent or subagent."""

    def __init__(self, state: dict, agent: str) -> None:
        self.state, self.agent = state, agent

    def tallies(self) -> dict[str, list[int]]:
        """By guard: occasions, breaches that went through, and breaches that were caught.

        Where another guard of the same rule counted some of them too, three more figures say how many.
        """
        return {key: tally if any(tally[3:]) else tally[:3] for key, tally in self.state.get("tallies", {}).items()}

    def has_reminded(self, key: str, call: int) -> bool:
        return call in self._calls("refused", key) or call in self._calls("passed", key)

    def awaits_mending(self, key: str) -> bool:
        return bool(self._calls("refused", key))

    def refusal(self, key: str, call: int, *, twice: bool) -> None:
        """It counts as caught until the same call goes through."""
        if call not in self._calls("refused", key):
            self._keep("refused", key, [*self._calls("refused", key), call])
            self._add(key, [1, 0, 1], [twice, 0, twice])

    def approval(self, key: str, call: int) -> None:
        """The person let the call through at their prompt, so the rule was kept after all."""
        if call in (refused := self._calls("refused", key)):
            self._keep("refused", key, [other for other in refused if other != call])
            self._add(key, [0, 0, -1], [0, 0, -(self.state["tallies"][key][5] > 0)])

    def passage(self, key: str, call: int, occasions: set, breaches: set, counted: set) -> None:
        """`counted` are the occasions that another guard of the rule has counted already."""
        refused = self._calls("refused", key)
        if breaches and call in refused:
            self._keep("refused", key, [other for other in refused if other != call])
            self._keep("passed", key, [*self._calls("passed", key), call])
            twice = bool(occasions & counted) and self.state["tallies"][key][5] > 0
            self._add(key, [0, 1, -1], [0, twice, -twice])
        elif refused and not breaches:
            self._keep("refused", key, [])  # the mended call: the same occasion, and not kept unprompted
        else:
            self._add(key, [len(occasions), len(breaches), 0], [len(occasions & counted), len(breaches & counted), 0])

    def begin_turn(self) -> None:
        self.state.pop("passed", None)
        for calls in self.state.get("refused", {}).values():
            calls[:] = [call for call in calls if call != FINISH]

    def _calls(self, name: str, key: str) -> list[int]:
        return self.state.get(name, {}).get(f"{key} {self.agent}", [])

    def _keep(self, name: str, key: str, calls: list[int]) -> None:
        self.state.setdefault(name, {})[f"{key} {self.agent}"] = calls[-MOST_REMEMBERED_CALLS:]

    def _add(self, key: str, figures: list[int], twice: list[int]) -> None:
        tally = self.state.setdefault("tallies", {}).setdefault(key, [0] * 6)
        tally[:] = [before + more for before, more in zip(tally, figures + twice, strict=True)]
