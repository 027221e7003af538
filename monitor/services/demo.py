"""Simulated decisions, so that the demo's charts have something to show."""

from datetime import timedelta
from random import Random
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from monitor.models import Domain, LoggedDecision
from monitor.policy import decide
from monitor.services.decisions import outcomes_changed
from monitor.services.domains import domain_lock
from monitor.services.thresholds import alarm_count, certification_start

DAYS = 56
ACTOR = "simulation"


class Habit(NamedTuple):
    domain: str
    decisions: int
    bravado: float  # how far novelty lifts stated confidence above the real chance


HABITS = (
    Habit("code review (simulated)", 520, 0.08),
    Habit("debugging (simulated)", 300, 0.3),
    Habit("forecasting (simulated)", 180, 0.62),
)


@transaction.atomic
def demo_fill() -> None:
    """Run seeded states through the real decision table and tuning. A second call adds nothing."""
    if Domain.objects.filter(scope="", name=HABITS[0].domain).exists():
        return
    random = Random(0)
    for habit in HABITS:
        domain = domain_lock("", habit.domain)
        logged = LoggedDecision.objects.bulk_create(
            [_simulate(domain, habit, random, DAYS * (1 - n / habit.decisions)) for n in range(habit.decisions)]
        )
        domain.outcomes = sum(one.correct is not None for one in logged)
        outcomes_changed(domain, refit=True)
    certification_start(HABITS[0].domain, budget=0.2, actor=ACTOR, scope="")


def _simulate(domain: Domain, habit: Habit, random: Random, days_ago: float) -> LoggedDecision:
    novelty = random.betavariate(1.3, 1.8)
    chance = random.betavariate(5, 0.6 + 2.6 * novelty)
    numbers = {
        "confidence": min(0.99, chance + habit.bravado * novelty),
        "uncertainty": random.gauss(1.05 - chance, 0.13),
        "novelty": novelty,
        "scope_match": random.betavariate(6, 1.3),
        "necessity": random.betavariate(2, 1),
    }
    state = {name: round(min(1, max(0, value)), 2) for name, value in numbers.items()}
    decision = decide(state, help_threshold=domain.help_threshold)
    if decision.calibration_failure:
        alarm_count(domain)
    at = timezone.now() - timedelta(days=days_ago)
    reported = random.random() < 0.9
    return LoggedDecision(
        domain=domain,
        at=at,
        actor=ACTOR,
        verdict=decision.verdict.value,
        reason=decision.reason,
        correct=random.random() < chance if reported else None,
        outcome_at=at if reported else None,
        **state,
    )
