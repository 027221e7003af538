"""Outcomes from a file. An import is stored whole or not at all, and can be taken out again."""

import hashlib
from collections.abc import Sequence
from datetime import UTC
from typing import Any

from django.db import transaction
from django.utils import timezone

from monitor.errors import BadInput
from monitor.models import Domain, LoggedDecision, OutcomeImport, ThresholdChange
from monitor.outcome_files import Outcome
from monitor.overlap import Row, held_already
from monitor.selectors.outcomes import with_outcomes
from monitor.services.decisions import outcomes_changed, refuse_learner_domain
from monitor.services.domains import change_record, domain_lock
from monitor.services.thresholds import certificate_drop
from monitor.values import domain_key
from smlearn_base.words import Words

BATCH = 2000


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
            raise BadInput(Words("these outcomes were already imported, from {name}", name=imported.name))
        # Always in the same order, so that two imports cannot each hold a domain that the other wants.
        domains = {domain_name: domain_lock(scope, domain_name) for domain_name in domain_names}
        logged = [
            LoggedDecision(
                domain_id=domains[outcome.domain].pk,
                imported_id=imported.pk,
                row_key=_row_key(outcome),
                at=outcome.at or now,
                actor=actor,
                confidence=outcome.confidence,
                correct=outcome.correct,
                outcome_at=now,
            )
            for outcome in outcomes
        ]
        known = _known(logged, imported)
        if len(known) == len(logged):
            raise BadInput(Words("all of these outcomes were already imported, from other files"))
        added = [one for place, one in enumerate(logged) if place not in known]
        LoggedDecision.objects.bulk_create(added, batch_size=BATCH)
        imported.rows, imported.listed = len(added), [known.get(place, one.pk) for place, one in enumerate(logged)]
        imported.save()
        for domain in {domain.pk: domain for domain in domains.values()}.values():
            domain.outcomes = with_outcomes(domain.decisions.all()).count()
            outcomes_changed(domain, refit=True)
    return imported


def _row_key(outcome: Outcome) -> str:
    return hashlib.sha256(ascii(outcome.id).encode()).hexdigest()[:16] if outcome.id else ""


def _known(logged: Sequence[LoggedDecision], imported: OutcomeImport) -> dict[int, str]:
    """The positions of the rows that earlier files held, each with the id of the decision stored for it."""
    columns = ("pk", "imported_id", "domain_id", "confidence", "correct", "at", "outcome_at", "row_key")
    alike = LoggedDecision.objects.filter(domain__in={one.domain_id for one in logged}, imported__isnull=False)
    stored = {one.pk: one for one in alike.values_list(*columns, named=True)}
    rows, known = [_row(one) for one in logged], dict[int, str]()
    files = OutcomeImport.objects.filter(scope=imported.scope).exclude(pk=imported.pk).order_by("pk")
    for file_id, listed in files.values_list("pk", "listed") if stored else ():
        ids = [key for key in listed if key in stored] or [k for k, one in stored.items() if one.imported_id == file_id]
        if ids:
            same = held_already(rows, [_row(stored[key]) for key in ids], in_order=bool(listed))
            taken = set(known.values())
            known = {place: ids[other] for place, other in same.items() if ids[other] not in taken} | known
    return known


def _row(logged: Any) -> Row:
    dated = logged.at != logged.outcome_at
    outcome = (logged.domain_id, logged.confidence, logged.correct)
    return Row(outcome, logged.domain_id, logged.at.astimezone(UTC) if dated else None, logged.row_key)


@transaction.atomic
def import_remove(import_id: int, *, actor: str, scope: str = "") -> None:
    """Take a file's outcomes out, and any certificate that they may have earned. Those that another file holds stay."""
    imported = OutcomeImport.objects.filter(pk=import_id, scope=scope).first()
    if imported is None:
        raise BadInput(Words("no imported file has the number {number}", number=import_id))
    touched = Domain.objects.filter(pk__in=imported.decisions.values("domain"))
    domains = list(touched.select_for_update().order_by("key"))
    _hand_on(imported)
    imported.delete()
    for domain in domains:
        domain.outcomes = with_outcomes(domain.decisions.all()).count()
        if domain.threshold_in_force is not None:
            withdrawn = ThresholdChange.Kind.WITHDRAWN
            change_record(domain, withdrawn, before=domain.threshold_in_force, after=None, actor=actor)
        certificate_drop(domain)
        outcomes_changed(domain, refit=True)
        if not (domain.certifying or domain.decisions.exists()):
            domain.delete()


def _hand_on(imported: OutcomeImport) -> None:
    own = set(imported.decisions.values_list("pk", flat=True))
    for other in OutcomeImport.objects.filter(scope=imported.scope).exclude(pk=imported.pk).order_by("pk"):
        if shared := own.intersection(other.listed):
            own -= shared
            ids = list(shared)
            for first in range(0, len(ids), BATCH):
                LoggedDecision.objects.filter(pk__in=ids[first : first + BATCH]).update(imported=other)
            other.rows += len(shared)
            other.save(update_fields=["rows"])
