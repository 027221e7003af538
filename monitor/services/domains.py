"""A domain's row is the lock for everything that is counted or tuned in it."""

from django.db import transaction

from monitor.errors import BadInput
from monitor.models import Domain, ThresholdChange
from monitor.signals import tuned
from monitor.values import domain_key
from smlearn_base.words import Words

MOST_DOMAINS = 500
AUTOMATIC = "smlearn"


def domain_lock(scope: str, name: str, *, inferred: bool = False) -> Domain:
    """Call inside a transaction. The domain is made on first use."""
    domains = Domain.objects.select_for_update()
    # No stated domain's key holds a capital, so an agent that names its own domain "claims/debug" gets another.
    key = f"INFERRED {domain_key(name)}" if inferred else domain_key(name)
    domain, created = domains.get_or_create(scope=scope, key=key, defaults={"name": name, "inferred": inferred})
    if created and not inferred and Domain.objects.filter(scope=scope, inferred=False).count() > MOST_DOMAINS:
        raise BadInput(Words("there can be at most {most} domains; a domain names a kind of task", most=MOST_DOMAINS))
    return domain


def change_record(
    domain: Domain,
    kind: ThresholdChange.Kind,
    *,
    before: float | None,
    after: float | None,
    actor: str,
    budget: float | None = None,
) -> None:
    ThresholdChange.objects.create(domain=domain, kind=kind, before=before, after=after, actor=actor, budget=budget)
    if before != after:
        # Robust, since a file that cannot be written must not cost the agent its decision.
        transaction.on_commit(lambda: tuned.send(Domain, scope=domain.scope), robust=True)
