"""Outcomes as the metrics want them. numpy is imported late, since every command loads this module."""

from typing import TYPE_CHECKING

from django.db.models import Count, Q, QuerySet

from monitor.models import Domain, LoggedDecision
from monitor.record import BINS, Record, bin_floor
from monitor.values import EDGE_TOLERANCE

if TYPE_CHECKING:
    from monitor.certification import Certificate
    from monitor.tally import Tally


def with_outcomes(decisions: QuerySet[LoggedDecision]) -> QuerySet[LoggedDecision]:
    return decisions.filter(confidence__isnull=False, correct__isnull=False)


def counted(decisions: QuerySet[LoggedDecision], *groups: str) -> QuerySet:
    """Rows of (*groups, confidence, outcomes, correct ones)."""
    levels = with_outcomes(decisions).order_by().values_list(*groups, "confidence")
    return levels.annotate(n=Count("pk"), rights=Count("pk", filter=Q(correct=True)))


def tally_of(decisions: QuerySet[LoggedDecision]) -> "Tally":
    from monitor.tally import Tally

    return Tally.of_counts(counted(decisions))


def record_at(domain: Domain, confidence: float) -> Record:
    """The outcomes in this confidence's bin and above."""
    above = domain.decisions.filter(confidence__gte=bin_floor(confidence) - EDGE_TOLERANCE / BINS)
    return Record(**above.aggregate(n=Count("correct"), rights=Count("pk", filter=Q(correct=True))))


def certificate_of(domain: Domain) -> "Certificate | None":
    if not domain.certifying or domain.budget is None:
        return None
    from monitor.certification import Certificate

    n = domain.certified_at_outcomes or domain.outcomes
    return Certificate(domain.budget, n, domain.certified_threshold, domain.certified_coverage)
