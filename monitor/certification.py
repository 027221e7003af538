"""The lowest confidence at which the share of errors is within a budget, with a guarantee that allows for chance."""

from dataclasses import dataclass

from monitor.errors import BadInput
from monitor.tally import Tally
from monitor.values import unit_number
from smlearn_base.words import Words

LEVELS = (0.99, 0.95, 0.9, 0.85, 0.8, 0.7, 0.6, 0.5, 0.0)
DELTA = 0.1
LEAST_OUTCOMES = 50


@dataclass(frozen=True)
class Cut:
    """What a threshold lets through."""

    level: float
    n: int
    wrong: int
    coverage: float

    @property
    def risk(self) -> float:
        return self.wrong / self.n if self.n else 0.0


@dataclass(frozen=True)
class Certificate:
    budget: float
    n: int
    threshold: float | None = None
    coverage: float | None = None

    @property
    def promise(self) -> Words:
        budget = f"{100 * self.budget:g}%"
        if self.n < LEAST_OUTCOMES:
            return Words("A certified threshold needs {least} outcomes; there are {n}.", least=LEAST_OUTCOMES, n=self.n)
        if self.threshold is None:
            return Words(
                "No threshold can be certified: {n} outcomes do not show that errors stay within {budget} at any "
                "level of confidence. The decision table alone applies.",
                n=self.n,
                budget=budget,
            )
        return Words(
            "Of tasks with confidence {threshold} or more, at most {budget} go wrong in the long run. That lets "
            "through {coverage} of tasks. It rests on {n} outcomes and can fail by chance, at most 1 time in 10. "
            "It assumes that outcomes are independent, that failures are reported as readily as successes, and that "
            "future tasks and the model are like the past ones.",
            threshold=f"{self.threshold:g}",
            budget=budget,
            coverage=f"{self.coverage:.0%}",
            n=self.n,
        )


def cut_at(tally: Tally, level: float) -> Cut:
    through = tally.levels >= level
    n = int(tally.counts[through].sum())
    return Cut(level, n, int(tally.wrongs[through].sum()), n / tally.n)


def error_budget(value: object) -> float:
    budget = unit_number("budget", value)
    if budget in (0, 1):
        raise BadInput(Words("an error budget lies between 0 and 1, such as 0.1"))
    return budget


def certify(tally: Tally, budget: float) -> Certificate:
    budget = error_budget(budget)
    if tally.n < LEAST_OUTCOMES:
        return Certificate(budget, tally.n)
    # The binomial distribution function, without the second that scipy.stats takes to import.
    from scipy.special import bdtr

    certificate = Certificate(budget, tally.n)
    allowance = 0.0
    for level in LEVELS:
        cut = cut_at(tally, level)
        allowance += DELTA / len(LEVELS)
        if cut.n and bdtr(cut.wrong, cut.n, budget) <= allowance:
            certificate = Certificate(budget, tally.n, level, cut.coverage)
        else:
            allowance = 0.0
    return certificate
