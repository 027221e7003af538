"""The verdict on an instruction, from what the agent did before it was written and since."""

from dataclasses import dataclass

from learning.engine.effect import share_fell
from smlearn_base.words import Words

FEWEST_OCCASIONS = 10
IGNORED_SESSIONS = 3
IGNORED_ONE_IN = 10
IGNORED_ASKS = 3
VERDICTS = {
    "not-loaded": Words("Not loaded"),
    "stale": Words("Stale"),
    "ignored": Words("Ignored"),
    "works": Words("Works"),
    "kept": Words("Kept"),
    "unknown": Words("Unknown"),
}


@dataclass(frozen=True)
class Counts:
    sessions: int = 0
    occasions: int = 0
    breaches: int = 0
    caught: int = 0
    broken_sessions: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def kept(self) -> int:
        return self.occasions - self.breaches - self.caught

    @property
    def percent_broken(self) -> int:
        return round(100 * self.breaches / self.occasions) if self.occasions else 0


def verdict_of(before: Counts, since: Counts, *, asked: int = 0, loaded: bool = True, stale: bool = False) -> str:
    if not loaded:
        return "not-loaded"
    if stale:
        return "stale"
    broken = since.broken_sessions >= IGNORED_SESSIONS and since.breaches * IGNORED_ONE_IN >= since.occasions
    if broken or asked >= IGNORED_ASKS:
        return "ignored"
    if since.occasions < FEWEST_OCCASIONS:
        return "unknown"
    # A breach that a guard caught is no merit of the sentence.
    fell = share_fell(before.breaches, before.occasions, since.breaches + since.caught, since.occasions)
    return "works" if before.occasions >= FEWEST_OCCASIONS and fell else "kept"
