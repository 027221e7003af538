"""The two thresholds of a domain: the one that alarms lower, and the one that outcomes certify."""

import re

from django.db import transaction
from django.db.models import Q

from monitor.errors import BadInput
from monitor.models import Domain, ThresholdChange
from monitor.policy import HELP_UNCERTAINTY
from monitor.selectors.outcomes import tally_of
from monitor.services.domains import AUTOMATIC, change_record, domain_lock
from monitor.values import domain_key, domain_name
from smlearn_base.words import Words, quoted

ALARMS_PER_STEP = 3
STEP = 0.05
LOWEST_HELP_THRESHOLD = 0.5
# The file that agents load has a size cap, and rules need the room more.
MOST_DOMAINS_IN_FILE = 5
Kind = ThresholdChange.Kind


def alarm_count(domain: Domain) -> None:
    """Call with the domain locked."""
    domain.alarms_since_step = (domain.alarms_since_step + 1) % ALARMS_PER_STEP
    if not domain.alarms_since_step and domain.help_threshold > LOWEST_HELP_THRESHOLD:
        _step(domain, -STEP, Kind.LOWERED, actor=AUTOMATIC)
    domain.save()


@transaction.atomic
def tuning_undo(change_id: int, *, actor: str, scope: str = "") -> Domain:
    """Take back one lowering, whichever it was. Twice is harmless."""
    change = ThresholdChange.objects.filter(pk=change_id, domain__scope=scope, kind=Kind.LOWERED).first()
    if change is None:
        raise BadInput(Words("no lowering of a threshold has the number {number}", number=change_id))
    domain = domain_lock(scope, change.domain.name)
    if ThresholdChange.objects.filter(pk=change_id, undone=False).update(undone=True):
        _step(domain, STEP, Kind.UNDONE, actor=actor)
        domain.alarms_since_step = 0
        domain.save()
    return domain


def _step(domain: Domain, by: float, kind: ThresholdChange.Kind, *, actor: str) -> None:
    before, domain.help_threshold = domain.help_threshold, round(domain.help_threshold + by, 2)
    change_record(domain, kind, before=before, after=domain.help_threshold, actor=actor)


@transaction.atomic
def certification_start(name: str, *, budget: float, actor: str, scope: str = "") -> Domain:
    """Opt in. The same budget keeps its certificate, so switching off and on is no way to draw again."""
    from monitor.certification import error_budget

    budget = error_budget(budget)
    domain = domain_lock(scope, domain_name(name))
    if domain.certifying and domain.budget == budget:
        return domain
    before = domain.threshold_in_force
    if domain.budget != budget:
        certificate_drop(domain)
    domain.certifying, domain.budget = True, budget
    change_record(domain, Kind.CERTIFYING, before=before, after=domain.threshold_in_force, actor=actor, budget=budget)
    certify_if_due(domain)
    domain.save()
    return domain


@transaction.atomic
def certification_stop(name: str, *, actor: str, scope: str = "") -> Domain:
    domain = Domain.objects.select_for_update().filter(scope=scope, key=domain_key(domain_name(name))).first()
    if domain is None:
        raise BadInput(Words("there is no domain {name}", name=quoted(name)))
    if domain.certifying:
        change_record(domain, Kind.STOPPED, before=domain.threshold_in_force, after=None, actor=actor)
        domain.certifying = False
        domain.save()
    return domain


def certificate_drop(domain: Domain) -> None:
    domain.certified_threshold = domain.certified_coverage = None
    domain.certified_at_outcomes = 0


def certify_if_due(domain: Domain) -> None:
    """Call with the domain locked, and save it afterwards."""
    if not domain.certifying or domain.budget is None:
        return
    from monitor.certification import LEAST_OUTCOMES, certify

    # Every new attempt is another chance for luck to pass a level, so attempts are kept rare.
    if domain.outcomes < max(LEAST_OUTCOMES, 2 * domain.certified_at_outcomes):
        return
    certificate = certify(tally_of(domain.decisions.all()), domain.budget)
    before, after = domain.certified_threshold, certificate.threshold
    domain.certified_threshold, domain.certified_coverage = after, certificate.coverage
    domain.certified_at_outcomes = certificate.n
    kind = Kind.UNCERTIFIABLE if after is None else Kind.CERTIFIED
    change_record(domain, kind, before=before, after=after, actor=AUTOMATIC, budget=domain.budget)


def tuning_lines(scope: str = "", *, language: str = "en") -> list[str]:
    """The thresholds that differ from the table's, in words for the file that agents load."""
    changed = Q(help_threshold__lt=HELP_UNCERTAINTY) | Q(certifying=True, certified_threshold__gt=0)
    domains = list(Domain.objects.filter(changed, scope=scope).order_by("help_threshold", "name"))
    lines = []
    for domain in domains[:MOST_DOMAINS_IN_FILE]:
        # Whoever calls the monitor chooses the name, so it gets no markup and cannot end its own quotes.
        name = re.sub(r"[^\w -]", "_", domain.name)
        doubt = Words("uncertainty is {limit} or more", limit=f"{domain.help_threshold:g}")
        low = Words("confidence is below {limit}", limit=f"{domain.threshold_in_force or 0:g}")
        if not domain.threshold_in_force:
            when = doubt
        else:
            when = Words("{one} or {other}", one=doubt, other=low) if domain.help_threshold < HELP_UNCERTAINTY else low
        lines.append(Words('In the domain "{name}", ask for help when {when}.', name=name, when=when))
    if more := len(domains) - len(lines):
        lines.append(Words("The monitor applies tuned thresholds in {more} more domains.", more=more))
    return [line.in_language(language) for line in lines]
