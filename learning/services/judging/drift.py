"""Does the judge answer, and does it still label as it did?"""

import random
from typing import Any

from learning import clock
from learning.judges.questions import label_payload
from learning.models import Workspace
from learning.selectors.lists import event_json
from learning.selectors.settings import configured_judge
from learning.selectors.vocabulary import vocabulary_of
from learning.services.judging.questions import Asker
from smlearn_base.errors import Refused
from smlearn_base.words import Words

DRIFT_EVENTS = 10
DRIFT_AGREEMENT = 0.8
OLDEST_SAMPLED = 500


def drift_check(workspace: Workspace) -> dict[str, Any]:
    """Has the judge label old events again. Their labels stay as they are."""
    judge = None if workspace.demo else configured_judge()
    if judge is None:
        raise Refused("the drift check needs a configured judge")
    old = workspace.events.filter(labelled_by="judge", forgotten=False).exclude(intent=None).select_related("intent")
    pool = list(old.order_by("at", "pk")[:OLDEST_SAMPLED])
    if not pool:
        raise Refused("the judge has labelled no event yet")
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
        raise Refused("the judge did not answer: {failure}", failure=asker.failure)
    answer = workspace.questions.get(subject__drift=moment).answer or {}
    labels = {label["id"]: label["intent"] for label in answer.get("labels", ())}
    if not labels:
        raise Refused("the judge passed on the question")
    agreed = sum(labels.get(event.key) == str(event.intent) for event in sample)
    warning = agreed < DRIFT_AGREEMENT * len(sample)
    workspace.drift = {"at": moment, "checked": len(sample), "agreed": agreed, "warning": warning}
    workspace.save(update_fields=["drift"])
    return workspace.drift


def judge_test(workspace: Workspace) -> Words:
    """One small question that holds nothing of the person's."""
    if not (judge := configured_judge()):
        raise Refused("no judge is set up")
    payload = label_payload(
        [{"id": "test.1", "type": "correction", "raw": "Write dates in ISO form."}], [], workspace.profile
    )
    asker = Asker(workspace, judge)
    answered = asker.ask("label", payload, {"drift": clock.now().isoformat()})
    workspace.questions.filter(kind="label", payload=payload).delete()
    if not answered:
        raise Refused("The judge did not answer: {failure}", failure=asker.failure)
    return Words("The judge ({name}) answers.", name=judge.name)
