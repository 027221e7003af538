"""Is it working? How often the person had to ask, per session, before a rule and since."""

from datetime import timedelta

from django.db.models import Count, Q

from learning.engine.effect import Effect, effect_of
from learning.models import Rule
from learning.selectors.personal import sessions_of


def rule_effect(rule: Rule) -> Effect:
    workspace = rule.workspace
    start = rule.created_at - timedelta(days=workspace.profile.thresholds.window_days)
    sessions = sessions_of(workspace).filter(started_at__gte=start)
    if rule.layer == "target":
        on_target = workspace.events.filter(at__gte=start, target=rule.place_name)
        sessions = sessions.filter(key__in=on_target.values("session"))
    if rule.person:
        sessions = sessions.filter(person=rule.person)
    asked = Q(key__in=rule.evidence.exclude(src="mentor").values("session"))
    asked |= Q(key__in=rule.signals.filter(recurrence=True).values("session"))

    before = Q(started_at__lte=rule.created_at)
    # Imported and replayed sessions never had the rule, whatever their dates.
    after = Q(started_at__gt=rule.created_at, historical=False)
    # Until a round has read a session, nothing that was asked in it can show.
    after &= Q(counted=True) & ~Q(key__in=workspace.events.filter(processed=False).values("session"))
    if not rule.is_active and rule.decided_at:
        after &= Q(started_at__lte=rule.decided_at)
    sides = {"before": Count("pk", filter=before), "after": Count("pk", filter=after)}
    asking, every = sessions.filter(asked).aggregate(**sides), sessions.aggregate(**sides)
    return effect_of(asking["before"], every["before"], asking["after"], every["after"])
