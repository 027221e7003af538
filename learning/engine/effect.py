"""The share of sessions in which the person had to ask, before a rule and after it."""

import math
from dataclasses import dataclass

from smlearn_base.shares import wilson_interval
from smlearn_base.words import Words

FEWEST_SESSIONS = 5
VERDICTS = {
    "fewer": Words("You ask less often."),
    "more": Words("You ask more often."),
    "too-early": Words("It is too early to tell."),
}


@dataclass(frozen=True)
class Effect:
    before_asked: int
    before_sessions: int
    after_asked: int
    after_sessions: int
    before_interval: tuple[float, float]
    after_interval: tuple[float, float]
    verdict: str

    @property
    def words(self) -> Words:
        return VERDICTS[self.verdict]


def effect_of(before_asked: int, before_sessions: int, after_asked: int, after_sessions: int) -> Effect:
    before, after = wilson_interval(before_asked, before_sessions), wilson_interval(after_asked, after_sessions)
    verdict = "too-early"
    if min(before_sessions, after_sessions) >= FEWEST_SESSIONS:
        was, now = before_asked / before_sessions, after_asked / after_sessions
        # Newcombe's interval for a difference of two shares must exclude zero.
        if was - now > math.hypot(was - before[0], after[1] - now):
            verdict = "fewer"
        elif now - was > math.hypot(now - after[0], before[1] - was):
            verdict = "more"
    return Effect(before_asked, before_sessions, after_asked, after_sessions, before, after, verdict)
