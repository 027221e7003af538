"""Are the rules doing their job?"""

from collections import Counter
from typing import Any

from django.db.models import Count, F, Q

from learning import clock
from learning.models import Workspace
from learning.selectors.facts import active_rules
from learning.selectors.room import cap_room


def health_report(workspace: Workspace) -> dict[str, Any]:
    limits, now = workspace.profile.thresholds, clock.now()
    current = Q(signals__phase=F("phase"))
    rules = active_rules(workspace).annotate(
        recurrences=Count("signals", filter=current & Q(signals__recurrence=True)),
        ignored=Count("signals", filter=current & Q(signals__ignored=True)),
        unsatisfied=Count("signals", filter=current & Q(signals__satisfied=False)),
    )
    failing, idle, can_promote = [], [], workspace.has_files and workspace.profile.layout == "plain"
    for rule in rules:
        named = {"id": rule.code, "text": rule.text, "status": rule.status}
        complaints = {name: getattr(rule, name) for name in ("recurrences", "ignored", "unsatisfied")}
        if rule.recurrences or rule.ignored or rule.unsatisfied > limits.trial_uses - limits.trial_satisfied:
            failing.append(named | complaints)
        days = (now - max(filter(None, (rule.in_force_at, rule.delivered_at, rule.last_used_at)))).days
        if days >= (limits.trial_idle_days if rule.on_trial else limits.window_days):
            idle.append(named | {"days": days, "untested": rule.last_used_at is None})
    return {
        "rules": dict(Counter(workspace.rules.values_list("status", flat=True))),
        "failing": failing,
        "idle": idle,
        "promotable": [
            {"id": rule.code, "text": rule.text}
            for rule in rules
            if can_promote
            and (rule.status, rule.timed_out) == ("adopted", False)
            and rule.layer != "target"
            and rule.last_used_at
        ],
        "room": cap_room(workspace),
        "drift": workspace.drift or None,
    }
