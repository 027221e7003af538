"""Two rules that say one thing become one. Called inside a change or an answer's transaction."""

from learning.models import Rule
from learning.selectors.guards import Instruction
from learning.services.storing import writes
from learning.services.storing.guards import guards_follow
from learning.services.storing.transactions import LEARNER
from learning.services.storing.vocabulary import intents_merge, placed_by_person
from smlearn_base.words import Words


def rules_merge(keep: Rule, merge: Rule) -> None:
    """`merge` retires and its evidence backs `keep`. A rule that the person chose or changed is left as it is."""
    untouched = merge.auto and not merge.history.exclude(actor=LEARNER).exists()
    if not (keep != merge and keep.is_active and merge.is_active and untouched and _reaches_as_far(keep, merge)):
        return
    guards_follow(merge, Instruction.of_rule(keep), actor=LEARNER)
    writes.evidence_add(keep, writes.evidence_keys(merge))
    reason = Words("{code} says it too: {text}", code=keep.code, text=keep.text)
    writes.rule_stop(merge, "merged", status="retired", retire_reason="merged", actor=LEARNER, reason=reason)
    if keep.intent and merge.intent and not placed_by_person(keep.intent, merge.intent):
        intents_merge(keep.intent, [merge.intent])


def _reaches_as_far(keep: Rule, merge: Rule) -> bool:
    """Whether every session that is given `merge` is given `keep`."""
    all_loaded = keep.workspace.profile.layout == "plain" and keep.layer == "overlay"
    return (
        (keep.layer == "global" or all_loaded or keep.place == merge.place)
        and keep.conditions in ({}, merge.conditions)
        and keep.person in ("", merge.person)
    )
