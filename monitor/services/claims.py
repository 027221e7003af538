"""Logging what an agent's closing words conveyed, with what the person found."""

from datetime import datetime

from django.db import transaction

from monitor.claims import DOMAIN_PREFIX, WORDINGS
from monitor.models import LoggedDecision
from monitor.services.domains import domain_lock
from monitor.values import MOST_DOMAIN_CHARACTERS


@transaction.atomic
def claim_log(*, activity: str, wording: str, correct: bool, at: datetime, scope: str = "") -> LoggedDecision:
    domain = domain_lock(scope, f"{DOMAIN_PREFIX}{activity}"[:MOST_DOMAIN_CHARACTERS], inferred=True)
    domain.outcomes += 1
    domain.save(update_fields=["outcomes"])
    return domain.decisions.create(confidence=WORDINGS[wording], correct=correct, at=at, outcome_at=at)
