"""Are the rules doing their job, and does the judge still label as it did?"""

import random
from collections import Counter
from typing import Any

from django.db.models import Count, F, Q

from learning import clock
from learning.errors import Refused
from learning.judges.questions import label_payload
from learning.models import Workspace
from learning.selectors.facts import active_rules
from learning.selectors.lists import event_json
from learning.services.questions import Asker
from learning.services.room import cap_room
from learning.services.settings import configured_judge
from learning.services.vocabulary import vocabulary_of

DRIFT_EVENTS = 10
DRIFT_AGREEMENT = 0.8
OLDEST_SAMPLED = 500


def health_report(workspace: Workspace) -> dict[str, Any]:
    limits, now = workspace.profile.thresholds, clock.now()
    current = Q(signals__phase=F("phase"))
    rules = active_rules(workspace).annotate(
        recurrences=Count("signals", filter=current & Q(signals__recurrence=True)),
        ignored=Count("signals", filter=current & Q(signals__ignored=True)),
        unsatisfied=Count("signals", filter=current & Q(signals__satisfied=False)),
    )
    failing, idle = [], []
    for rule in rules:
        named = {"id": rule.code, "text": rule.text, "status": rule.status}
        complaints = {name: getattr(rule, name) for name in ("recurrences", "ignored", "unsatisfied")}
        if rule.recurrences or rule.ignored or rule.unsatisfied > limits.trial_uses - limits.trial_satisfied:
            failing.append(named | complaints)
        days = (now - max(rule.in_force_at, rule.last_used_at or rule.in_force_at)).days
        if days >= (limits.trial_idle_days if rule.on_trial else limits.window_days):
            idle.append(named | {"days": days, "untested": rule.last_used_at is None})
    return {
        "rules": dict(Counter(workspace.rules.values_list("status", flat=True))),
        "failing": failing,
        "idle": idle,
        "room": cap_room(workspace),
        "drift": workspace.drift or None,
    }


def drift_check(workspace: Workspace) -> dict[str, Any]:
    """Has the judge label old events again. Their labels stay as they are."""
    judge = None if workspace.demo else configured_judge()
    if judge is None:
        raise Refused("the drift check needs a configured judge", "漂移检查需要先配置评审模型")
    old = workspace.events.filter(labelled_by="judge", forgotten=False).exclude(intent=None).select_related("intent")
    pool = list(old.order_by("at", "pk")[:OLDEST_SAMPLED])
    if not pool:
        raise Refused("the judge has labelled no event yet", "评审模型还没有标注过事件")
    moment = clock.now().isoformat()
    sample = random.Random(moment[:10]).sample(pool, min(DRIFT_EVENTS, len(pool)))
    # An example that is one of these very sentences would give its answer away.
    sentences = {event.raw for event in sample}
    vocabulary = [
        entry | {"examples": [example for example in entry["examples"] if example not in sentences]}
        for entry in vocabulary_of(workspace)
    ]
    events = [{name: value for name, value in event_json(event).items() if name != "intent"} for event in sample]
    asker = Asker(workspace, judge)
    if not asker.ask("label", label_payload(events, vocabulary, workspace.profile), {"drift": moment}):
        raise Refused(f"the judge did not answer: {asker.failure}", f"评审模型没有回答：{asker.failure}")
    answer = workspace.questions.get(subject__drift=moment).answer or {}
    labels = {label["id"]: label["intent"] for label in answer.get("labels", ())}
    if not labels:
        raise Refused("the judge passed on the question", "评审模型跳过了这个问题")
    agreed = sum(labels.get(event.key) == str(event.intent) for event in sample)
    warning = agreed < DRIFT_AGREEMENT * len(sample)
    workspace.drift = {"at": moment, "checked": len(sample), "agreed": agreed, "warning": warning}
    workspace.save(update_fields=["drift"])
    return workspace.drift
