"""Outcomes from a file. An import is stored whole or not at all, and can be taken out again."""

import hashlib
from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from monitor.errors import BadInput
from monitor.models import Domain, LoggedDecision, OutcomeImport, ThresholdChange
from monitor.outcome_files import Outcome
from monitor.selectors.outcomes import with_outcomes
from monitor.services.decisions import outcomes_changed, refuse_learner_domain
from monitor.services.domains import change_record, domain_lock
from monitor.services.thresholds import certificate_drop
from monitor.values import domain_key
from monitor.wording import Phrase as _


def outcomes_import(outcomes: Sequence[Outcome], *, name: str, actor: str, scope: str = "") -> OutcomeImport:
    domain_names = sorted(dict.fromkeys(outcome.domain for outcome in outcomes), key=domain_key)
    for domain_name in domain_names:
        refuse_learner_domain(domain_name)
    rows = sorted(repr((*outcome[:3], outcome.at and outcome.at.timestamp())) for outcome in outcomes)
    digest = hashlib.sha256("".join(rows).encode()).hexdigest()
    shown_name = "".join(filter(str.isprintable, name))[-200:]
    now = timezone.now()
    with transaction.atomic():
        imported, created = OutcomeImport.objects.get_or_create(
            scope=scope, digest=digest, defaults={"name": shown_name, "rows": len(outcomes), "actor": actor}
        )
        if not created:
            raise BadInput(_("these outcomes were already imported, from %(name)s", name=imported.name))
        # Always in the same order, so that two imports cannot each hold a domain that the other wants.
        domains = {domain_name: domain_lock(scope, domain_name) for domain_name in domain_names}
        LoggedDecision.objects.bulk_create(
            (
                LoggedDecision(
                    domain_id=domains[outcome.domain].pk,
                    imported_id=imported.pk,
                    at=outcome.at or now,
                    actor=actor,
                    confidence=outcome.confidence,
                    correct=outcome.correct,
                    outcome_at=now,
                )
                for outcome in outcomes
            ),
            batch_size=2000,
        )
        for domain in {domain.pk: domain for domain in domains.values()}.values():
            domain.outcomes = with_outcomes(domain.decisions.all()).count()
            outcomes_changed(domain, refit=True)
    return imported


@transaction.atomic
def import_remove(import_id: int, *, actor: str, scope: str = "") -> None:
    """Take a file's outcomes out, and with them any certificate that they may have earned."""
    imported = OutcomeImport.objects.filter(pk=import_id, scope=scope).first()
    if imported is None:
        raise BadInput(_("no imported file has the number %(number)s", number=import_id))
    touched = Domain.objects.filter(pk__in=imported.decisions.values("domain"))
    domains = list(touched.select_for_update().order_by("key"))
    imported.delete()
    for domain in domains:
        domain.outcomes = with_outcomes(domain.decisions.all()).count()
        if domain.threshold_in_force is not None:
            withdrawn = ThresholdChange.Kind.WITHDRAWN
            change_record(domain, withdrawn, before=domain.threshold_in_force, after=None, actor=actor)
        certificate_drop(domain)
        outcomes_changed(domain, refit=True)
