"""Decisions, and their outcomes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from monitor import patterns
from monitor.errors import BadInput, UnknownDecision
from monitor.models import Domain, LoggedDecision
from monitor.policy import NUMBERS, Decision, State, Verdict, decide, heeding
from monitor.selectors.outcomes import certificate_of, record_at, tally_of
from monitor.services.domains import domain_lock
from monitor.services.thresholds import alarm_count, certify_if_due
from monitor.values import LEARNER_DOMAIN, domain_key, domain_name, truth, unit_number
from smlearn_base.words import Words, quoted

REFIT_AT_GROWTH = 1.05


def decision_log(
    state: Mapping[str, object], *, actor: str = "", scope: str = "", patterns_folder: Path | None = None
) -> dict[str, Any]:
    """Decide with the domain's own thresholds, and keep the decision under an id."""
    parsed = State.parse(state)
    refuse_learner_domain(parsed.domain)
    with transaction.atomic():
        domain = domain_lock(scope, parsed.domain)
        decision = _decide_in(domain, state)
        logged = LoggedDecision.objects.create(
            domain=domain,
            actor=actor,
            verdict=decision.verdict.value,
            slowed=decision.slowed,
            reason=decision.reason,
            requested=parsed.requested,
            **{name: getattr(parsed, name) for name in NUMBERS if name not in parsed.assumed},
        )
        answer = {"id": logged.id, **_answer(decision, domain), "preferences": {}}
        if decision.calibration_failure:
            alarm_count(domain)
    # A team's scope has no folder of its own, and must not share the server's.
    return answer if scope else answer | _remember(decision, patterns_folder)


def decision_preview(state: Mapping[str, object], *, scope: str = "", language: str = "en") -> dict[str, Any]:
    """What would be decided. Nothing is stored, and no alarm is counted."""
    name = State.parse(state).domain
    domain = Domain.objects.filter(scope=scope, key=domain_key(name)).first() or Domain(scope=scope, name=name)
    decision = _decide_in(domain, state)
    return _answer(decision, domain) | {"reason": decision.words.in_language(language)}


@transaction.atomic
def confidence_log(*, domain: str, confidence: float, scope: str = "") -> str:
    """Keep a confidence that needs no verdict, such as a draft's. Returns the id to report its outcome by."""
    stated = unit_number("confidence", confidence)
    return LoggedDecision.objects.create(domain=domain_lock(scope, domain_name(domain)), confidence=stated).id


@transaction.atomic
def outcome_report(decision_id: str, *, correct: bool, scope: str | None = None) -> None:
    """Say how a decision turned out; a later report replaces an earlier one. Without a scope, any is searched."""
    correct = truth("correct", correct)
    stated = LoggedDecision.objects.filter(domain__inferred=False)
    decisions = stated if scope is None else stated.filter(domain__scope=scope)
    logged = decisions.filter(pk=decision_id).first() if str(decision_id).isprintable() else None
    if logged is None:
        raise UnknownDecision(Words("no decision has the id {id}", id=quoted(decision_id)))
    domain = domain_lock(logged.domain.scope, logged.domain.name)
    logged.refresh_from_db()
    if logged.correct == correct:
        return
    replaced = logged.correct is not None
    logged.correct, logged.outcome_at = correct, timezone.now()
    logged.save()
    if logged.confidence is not None:
        domain.outcomes += not replaced
        outcomes_changed(domain, refit=replaced)


@transaction.atomic
def outcome_withdraw(decision_id: str) -> None:
    """Take an outcome back, as when the person undoes what gave it."""
    decided = LoggedDecision.objects.filter(pk=decision_id, correct__isnull=False, confidence__isnull=False)
    if logged := decided.first():
        domain = domain_lock(logged.domain.scope, logged.domain.name)
        domain.outcomes -= decided.update(correct=None, outcome_at=None)
        outcomes_changed(domain, refit=True)


def outcomes_changed(domain: Domain, *, refit: bool) -> None:
    """Bring the map and the certificate up to date. Call with the domain locked."""
    from monitor import recalibration

    if domain.outcomes < recalibration.LEAST_OUTCOMES:
        domain.recalibration, domain.recalibrated_at_outcomes = [], 0
    elif refit or domain.outcomes >= REFIT_AT_GROWTH * domain.recalibrated_at_outcomes:
        domain.recalibration = recalibration.fit_if_it_helps(tally_of(domain.decisions.all()))
        domain.recalibrated_at_outcomes = domain.outcomes
    certify_if_due(domain)
    domain.save()


def refuse_learner_domain(name: str) -> None:
    if domain_key(name) == LEARNER_DOMAIN:
        raise BadInput(Words("the domain {name} is kept for the learner's own drafts; choose another", name=name))


def _decide_in(domain: Domain, state: Mapping[str, object]) -> Decision:
    decision = decide(state, help_threshold=domain.help_threshold, certified_threshold=domain.threshold_in_force)
    if decision.verdict is Verdict.PROCEED and domain.outcomes and "confidence" not in decision.state.assumed:
        return heeding(decision, record_at(domain, decision.state.confidence))
    return decision


def _answer(decision: Decision, domain: Domain) -> dict[str, Any]:
    recalibrated = None
    if domain.recalibration and "confidence" not in decision.state.assumed:
        from monitor.recalibration import recalibrate

        recalibrated = round(recalibrate(domain.recalibration, decision.state.confidence), 4)
    certificate = certificate_of(domain)
    return decision.as_json() | {
        "recalibrated_confidence": recalibrated,
        "help_threshold": domain.help_threshold,
        "certified_threshold": domain.threshold_in_force,
        "certificate": str(certificate.promise) if certificate else None,
    }


def _remember(decision: Decision, folder: Path | None) -> dict[str, Any]:
    """Count the decision in learned_patterns.json and fetch the preferences. A damaged file only warns."""
    own = Path(settings.HOME)
    alarm = decision.calibration_failure
    try:
        recorded = patterns.record(
            folder or own,
            decision.verdict.value,
            error=f"overconfidence in {decision.state.domain}" if alarm else "",
            note=decision.reason if alarm else "",
        )
        return {"preferences": (patterns.read(own)["preferences"] if folder else {}) | recorded["preferences"]}
    except (BadInput, OSError) as error:
        return {"warning": str(error)}
