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
        if share_fell(before_asked, before_sessions, after_asked, after_sessions):
            verdict = "fewer"
        elif share_fell(after_asked, after_sessions, before_asked, before_sessions):
            verdict = "more"
    return Effect(before_asked, before_sessions, after_asked, after_sessions, before, after, verdict)


def share_fell(hits_before: int, before: int, hits_after: int, after: int) -> bool:
    """Newcombe's interval for the difference of the two shares excludes zero."""
    if not (before and after):
        return False
    was, now = hits_before / before, hits_after / after
    return was - now > math.hypot(
        was - wilson_interval(hits_before, before)[0], wilson_interval(hits_after, after)[1] - now
    )
