"""The pieces of a rule's story."""

from learning.engine.verdicts import Tally
from learning.models import Event, Rule, Signal
from learning.models.rules import Learned


def phase_signals(rule: Rule) -> list[Signal]:
    return list(rule.signals.filter(phase=rule.phase).order_by("at", "pk"))


def trial_progress(rule: Rule) -> Tally:
    """The signals of the running trial, or those since adoption."""
    return Tally.of(phase_signals(rule))


def quotations(record: Learned, most: int = 3) -> list[Event]:
    return list(record.evidence.exclude(raw="").order_by("at", "pk")[:most])
