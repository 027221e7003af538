"""What a rule's signals say about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Protocol

from learning.profiles.schema import Thresholds
from smlearn_base.words import Words


class SignalFacts(Protocol):
    @property
    def satisfied(self) -> bool | None: ...
    @property
    def recurrence(self) -> bool: ...
    @property
    def ignored(self) -> bool: ...


@dataclass(frozen=True)
class Tally:
    uses: int = 0
    satisfied: int = 0
    recurrences: int = 0
    ignored: int = 0

    @classmethod
    def of(cls, signals: Sequence[SignalFacts]) -> "Tally":
        """A session where `satisfied` is unknown is no use, but its complaints count."""
        return cls(
            uses=sum(signal.satisfied is not None for signal in signals),
            satisfied=sum(signal.satisfied is True for signal in signals),
            recurrences=sum(signal.recurrence for signal in signals),
            ignored=sum(signal.ignored for signal in signals),
        )

    @property
    def words(self) -> Words:
        return Words(
            "uses {uses}, satisfied {satisfied}, asked again {recurrences}, ignored {ignored}",
            uses=self.uses,
            satisfied=self.satisfied,
            recurrences=self.recurrences,
            ignored=self.ignored,
        )


@dataclass(frozen=True)
class Verdict:
    status: str
    reason: Words
    signals: int  # how many of them it rests on; later ones count towards what follows
    tested: bool = True


def trial_verdict(
    status: str, signals: Sequence[SignalFacts], age: timedelta, limits: Thresholds, *, escalates: bool = False
) -> Verdict | None:
    """`signals` are those of the running trial, oldest first. Where rules escalate, only being waved away fails it."""
    whole = Tally.of(signals)
    if (whole.recurrences >= limits.fail_recurrences and not escalates) or whole.ignored >= limits.fail_ignored:
        return _verdict("suspended", Words("It failed its trial"), whole, len(signals))
    if whole.uses >= limits.trial_uses:
        uses = [position for position, signal in enumerate(signals, 1) if signal.satisfied is not None]
        count = len(signals) if whole.uses == limits.trial_uses else uses[limits.trial_uses - 1]
        tally = Tally.of(signals[:count])
        if (
            not tally.recurrences
            and tally.satisfied >= limits.trial_satisfied
            and tally.ignored <= limits.trial_ignored
        ):
            return _verdict("adopted", Words("It passed its trial"), tally, count)
        if status == "trial" or escalates:
            return _verdict("extended", Words("Its trial was not conclusive"), tally, count)
        return _verdict("suspended", Words("It failed its extended trial"), tally, count)
    negative = whole.recurrences or whole.ignored or whole.satisfied < whole.uses
    if age.days >= limits.trial_timeout_days and not negative:
        reason = Words("Nothing spoke against it in {days} days.", days=age.days)
        return Verdict("adopted", reason, len(signals), tested=False)
    return None


def _verdict(status: str, outcome: Words, tally: Tally, signals: int) -> Verdict:
    return Verdict(status, Words("{outcome}: {counts}.", outcome=outcome, counts=tally.words), signals)


def suspension_case(tally: Tally, limits: Thresholds, *, escalates: bool = False) -> Words | None:
    """After adoption a machine only proposes to suspend."""
    if max(tally.ignored, 0 if escalates else tally.recurrences) < limits.adopted_complaints:
        return None
    return Words("It no longer seems to work: {words}.", words=tally.words)


def is_disobeyed(status: str, tally: Tally, limits: Thresholds) -> bool:
    """What would suspend a rule where rules do not escalate."""
    failed_again = status == "extended" and tally.uses >= limits.trial_uses and tally.satisfied < limits.trial_satisfied
    return failed_again or tally.recurrences >= limits.fail_recurrences
